package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/store"
)

func (a *app) waitCommand() *cobra.Command {
	var (
		flags   operationFlags
		request fleet.WaitRequest
	)
	command := &cobra.Command{
		Use:     "wait HOST…",
		Short:   "Return once every host is ready for a launch",
		Example: "  macwarden wait h-0123456789abcdef0 && terraform apply",
		Args:    arguments("one or more host ids", 1, -1),
		RunE: func(command *cobra.Command, args []string) error {
			request.HostIDs = fleet.IDs[fleet.HostID](args)
			draft, err := fleet.NewWait(request, flags.timing())
			if err != nil {
				return err
			}
			// A wait changes nothing, so it needs no record that outlives it, and no folder to write in.
			a.State = func() (State, string, error) { return store.NewMemory(), "", nil }
			s, err := a.connect(command.Context())
			if err != nil {
				return err
			}
			return a.conclude(a.operate(command.Context(), s, draft, &flags, func(ctx context.Context, s *session, _ *fleet.Operation) error {
				// An endpoint or credentials that do not work fail now, rather than pause the wait.
				_, err := s.ViewHosts(ctx, 0)
				return err
			}))
		},
	}
	flags.addWaits(command.Flags())
	command.Flags().BoolVar(&request.Any, "any", false, "return once one of them is ready")
	return command
}
