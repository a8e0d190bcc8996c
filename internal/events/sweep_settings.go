package events

import (
	"context"
	"fmt"

	"github.com/macwarden/macwarden/internal/cloud/deployed"
	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/steps/settings"
)

// sweepSettings deletes applied settings that a deployment has superseded. Left in the
// table, they would come back with a later deployment of the settings that they stood in for.
func (w *Warden) sweepSettings(ctx context.Context) error {
	applied, state, err := w.Settings.Applied(ctx)
	switch {
	case state == settings.Damaged:
		return w.Tell(ctx, "settings/damaged", "the settings are damaged",
			"The settings in the stack's table cannot be read, so the stack only observes, and buys no host for a pool.", "To put that right: macwarden config apply")
	case state != settings.Superseded:
		return err
	}
	// The functions are updated before the stack's parameter is, and go back if the deployment fails.
	published, err := deployed.Find(ctx, w.Cloud)
	if err != nil || published == nil || published.Config.Runtime().Digest() == applied.Over {
		return err
	}
	if err := w.Tell(ctx, "settings/"+applied.At.String(), "a deployment has changed the settings",
		fmt.Sprintf("The stack was deployed with new values for observeOnly, pools, capacity, prices, refreshWindow or rootRetention. All six are now as deployed, and no longer as they were applied on %s.", fleet.Moment(applied.At)),
		"To see them: macwarden config show"); err != nil {
		return err
	}
	return w.Settings.Remove(ctx)
}
