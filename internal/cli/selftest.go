package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/macwarden/macwarden/internal/cli/report"
	"github.com/macwarden/macwarden/internal/client"
	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/selftest"
	"github.com/macwarden/macwarden/internal/version"
)

func (a *app) selftestCommand() *cobra.Command {
	var request selftest.Request
	var wait durationFlag
	timeout := durationFlag{value: fleet.LocalTiming.Timeout}
	command := &cobra.Command{
		Use:   "selftest",
		Short: "Try what macwarden assumes about AWS, on one host",
		Long: "Selftest launches a Mac of its own on an empty host, tries the facts that macwarden assumes, times a boot,\n" +
			"a swap and a scrub, and cleans up. Its report names no account or resource, so it can go into a bug.\n" +
			"After a kill, run it again and it goes on where it was.",
		Example: "  macwarden selftest --host h-0123456789abcdef0 > report.md\n  macwarden selftest --max-new-hosts 1 --type mac2.metal",
		Args:    noArguments,
		RunE: func(command *cobra.Command, _ []string) error {
			request.Timeout, request.WaitForCapacity = timeout.value.D(), wait.value
			return a.selftest(command.Context(), request)
		},
	}
	flags := command.Flags()
	flags.StringVar((*string)(&request.Host), "host", "", "an empty Mac host to use")
	flags.IntVar(&request.MaxNewHosts, "max-new-hosts", 0, "1 to allocate a host instead, which is billed for 24 hours")
	flags.StringVar(&request.Type, "type", "", "the type of the host to allocate")
	flags.StringVar(&request.Subnet, "subnet", "", "where its instances go (default: the zone's default subnet)")
	flags.StringArrayVar(&request.Images, "image", nil, "an image to use: ami-… or resolve:ssm:NAME; give two (default: two of Amazon's)")
	flags.BoolVar(&request.CleanUp, "clean-up", false, "give up an unfinished self-test, and remove what it created")
	flags.Var(&timeout, "timeout", "longest time to wait for a scrub")
	addCapacityWait(flags, &wait)
	return command
}

func (a *app) selftest(ctx context.Context, request selftest.Request) error {
	if err := request.Validate(); err != nil {
		return err
	}
	c, err := a.Connect(ctx)
	if err != nil {
		return err
	}
	test, err := selftest.Open(ctx, c, request)
	if err != nil {
		return client.Explain(err).AndUnchanged()
	}
	defer test.Close()
	report.SelftestPlan(a.Stderr, test, c.Prices().Host(ctx, test.Type))
	if err := a.confirm(ctx); err != nil {
		return err
	}
	learnt, err := test.Run(ctx)
	document := struct {
		Version string `json:"version"`
		selftest.Report
	}{version.String(), learnt}
	return cmp.Or(err, answer(a, document, func(screen report.Screen) { report.Selftest(screen, version.String(), learnt) }))
}
