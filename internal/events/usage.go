package events

import (
	"context"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/usage"
)

// noteUsage adds the last minute to the history that cost reads.
func (w *Warden) noteUsage(ctx context.Context, groups []fleet.Group, hosts fleet.Hosts, unneeded []fleet.HostID) error {
	now := w.Clock.Now().UTC()
	row, err := w.Store.Usage.Get(ctx, now.Format(time.DateOnly))
	if err != nil {
		return err
	}
	row.Value.Note(hosts, groups, unneeded, now)
	row.Expires = now.Add(usage.Kept)
	return ignoreConflict(w.Store.Usage.Put(ctx, &row))
}
