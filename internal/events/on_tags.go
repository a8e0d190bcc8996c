package events

import (
	"context"
	"strings"

	"github.com/macwarden/macwarden/internal/fleet"
)

// tagsChanged takes an instance into care, lets it go, or resets it.
func (w *Warden) tagsChanged(ctx context.Context, e event) error {
	if len(e.Resources) == 0 {
		return malformedf("the tag change names no resource")
	}
	_, id, isInstance := strings.Cut(e.Resources[0], ":instance/")
	if !isInstance || fleet.InstanceID(id).Validate() != nil {
		return errIgnored
	}
	return w.reconcileInstance(ctx, fleet.InstanceID(id))
}
