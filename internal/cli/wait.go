package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/macwarden/macwarden/internal/cli/report"
	"github.com/macwarden/macwarden/internal/client"
	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/wait"
	"github.com/macwarden/macwarden/internal/store"
)

func (a *app) waitCommand() *cobra.Command {
	var (
		flags         operationFlags
		unlessRunning bool
		request       wait.Request
	)
	command := &cobra.Command{
		Use:     "wait HOST…",
		Short:   "Return once every host is ready for a launch",
		Example: "  macwarden wait h-0123456789abcdef0 && terraform apply",
		Args:    arguments("one or more host ids", 1, -1),
		RunE: func(command *cobra.Command, args []string) error {
			request.HostIDs = fleet.IDs[fleet.HostID](args)
			draft, err := wait.New(request, flags.timing())
			if err != nil {
				return err
			}
			// A wait changes nothing, so it needs no record that outlives it, and no folder to write in.
			a.State = func() (store.Local, string, error) { return store.NewMemory(), "", nil }
			s, err := a.Connect(command.Context())
			if err != nil {
				return err
			}
			if unlessRunning {
				if answered, err := a.answerIfRunning(command.Context(), s, request.HostIDs); answered || err != nil {
					return err
				}
			}
			return a.conclude(s.Start(command.Context(), draft, a.options(s, &flags)))
		},
	}
	flags.addWaits(command.Flags())
	command.Flags().BoolVar(&request.Any, "any", false, "return once one of them is ready")
	command.Flags().BoolVar(&unlessRunning, "unless-running", false, "return at once if an instance is running on each of them")
	return command
}

// answerIfRunning reports the hosts if each has an instance that is staying, so that no launch is due.
func (a *app) answerIfRunning(ctx context.Context, s *client.Client, ids []fleet.HostID) (answered bool, err error) {
	var found struct {
		Hosts []fleet.HostStatus `json:"hosts"`
	}
	if found.Hosts, err = s.InUse(ctx, ids); found.Hosts == nil {
		return false, err
	}
	return true, answer(a, found, func(screen report.Screen) {
		screen.Say(report.Plain, "An instance is running on %s, so there is nothing to wait for.", fleet.List(ids))
	})
}
