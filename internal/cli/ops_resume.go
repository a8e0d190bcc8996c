package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/macwarden/macwarden/internal/cli/report"
	"github.com/macwarden/macwarden/internal/client"
	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/operation"
)

func (a *app) opsResumeCommand() *cobra.Command {
	var (
		flags operationFlags
		hosts hostFlags
	)
	command := &cobra.Command{
		Use:   "resume OPERATION",
		Short: "Finish an operation that was interrupted or stopped short",
		Args:  arguments("one operation id", 1, 1),
		RunE: func(command *cobra.Command, args []string) error {
			ctx := command.Context()
			if err := cmp.Or(hosts.list().Validate(), fleet.Change{MaxNewHosts: hosts.maxNewHosts}.Validate(fleet.MaxNewHosts), flags.timing().Validate()); err != nil {
				return err
			}
			record, err := a.Find(ctx, fleet.OperationID(args[0]))
			if err != nil {
				return err
			}
			if summary := record.Summary(); summary.Status == operation.StatusSucceeded && !summary.Resumable {
				return a.conclude(record.Operation, nil)
			}
			c, err := record.Connect(ctx)
			if err != nil {
				return err
			}
			redirect := client.Redirect{Hosts: hosts.list().All(), MaxNewHosts: hosts.maxNewHosts, Confirm: func(ctx context.Context, instanceType string) error {
				a.Stderr.Say(report.Caution, "Up to %s will be allocated, billed for at least 24 hours.", fleet.Count(hosts.maxNewHosts, "new "+instanceType+" host"))
				return a.confirm(ctx)
			}}
			return a.conclude(record.Resume(ctx, c, redirect, a.options(c, &flags)))
		},
	}
	hosts.add(command.Flags(), &flags)
	flags.add(command.Flags())
	return command
}
