package cli

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/macwarden/macwarden/internal/cli/report"
	"github.com/macwarden/macwarden/internal/client"
	"github.com/macwarden/macwarden/internal/store"
)

func (a *app) pauseCommand(pause bool) *cobra.Command {
	use, short, done := "unpause", "Let the deployed stack begin work by itself again", "The stack works by itself again, beginning with what it had put off."
	if pause {
		use, short = "pause", "Keep the deployed stack from beginning any work by itself"
		done = "The stack begins nothing by itself until: macwarden unpause\nWhat is already running goes on; see it with: macwarden ops list"
	}
	return &cobra.Command{Use: use, Short: short, Args: noArguments, RunE: func(command *cobra.Command, _ []string) error {
		ctx := command.Context()
		s, err := a.On(client.AWS).Connect(ctx)
		switch {
		case err != nil:
		case pause:
			err = s.Store.Switches.Set(ctx, store.PauseSwitch, a.Clock.Now(), time.Time{})
		default:
			err = s.Store.Switches.Remove(ctx, store.PauseSwitch)
		}
		if err != nil {
			return err
		}
		return answer(a, struct {
			Paused bool `json:"paused"`
		}{pause}, func(screen report.Screen) { screen.Say(report.Plain, "%s", done) })
	}}
}
