package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/macwarden/macwarden/internal/cli/report"
	"github.com/macwarden/macwarden/internal/client"
	"github.com/macwarden/macwarden/internal/fleet"
)

func (a *app) releaseCommand() *cobra.Command {
	var (
		flags   operationFlags
		patient bool
	)
	command := &cobra.Command{
		Use:   "release HOST…",
		Short: "Release hosts that no Mac, group or operation needs",
		Args:  arguments("one or more host ids", 1, -1),
		RunE: func(command *cobra.Command, args []string) error {
			ctx, hosts := command.Context(), fleet.HostList{HostIDs: fleet.IDs[fleet.HostID](args)}
			if err := cmp.Or(hosts.Validate(), flags.timing().Validate()); err != nil {
				return err
			}
			s, err := a.Connect(ctx)
			if err != nil {
				return err
			}
			request := client.Release{Hosts: hosts.All(), Wait: patient, Timing: flags.timing()}
			err = s.CheckRelease(ctx, request, func(ctx context.Context) error {
				a.Stderr.Say(report.Strong, "Release %s. The zone may have none to sell when you next want one.", fleet.List(request.Hosts))
				return a.confirm(ctx)
			})
			if err != nil {
				return err
			}
			released, err := s.Release(ctx, request)
			document := struct {
				Released []fleet.HostID `json:"releasedHostIds"`
				Error    *fleet.Error   `json:"error,omitempty"`
			}{Released: append([]fleet.HostID{}, released...), Error: explain(err)}
			return cmp.Or(err, answer(a, document, func(screen report.Screen) {
				for _, id := range released {
					screen.Say(report.Plain, "%s is released.", id)
				}
			}))
		},
	}
	flags.addWaits(command.Flags())
	command.Flags().BoolVar(&patient, "when-allowed", false, "wait out the first 24 hours, and any scrub")
	return command
}
