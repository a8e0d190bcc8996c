package events

import (
	"context"
	"fmt"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/steps/roots"
)

// sweepRoots deletes the kept roots of managed Macs that have outlived rootRetention. It looks once an hour.
func (w *Warden) sweepRoots(ctx context.Context) error {
	const key = "roots/swept"
	configured, err := w.Settings.Config(ctx)
	retention, now := configured.KeepRootsFor(), w.Clock.Now()
	if err != nil || retention == 0 {
		return err
	}
	if last, err := w.Store.Notices.Get(ctx, key); err != nil || now.Sub(last.Value) < time.Hour {
		return err
	}
	kept, err := roots.List(ctx, w.Cloud, w.Store)
	if err != nil {
		return err
	}
	for _, root := range kept {
		if root.Managed && root.NeededBy == "" && root.OlderThan(retention, now) {
			if err := w.deleteRoot(ctx, root, configured.RootRetention); err != nil {
				return err
			}
		}
	}
	return w.Store.Notices.Set(ctx, key, now, now.Add(remind))
}

func (w *Warden) deleteRoot(ctx context.Context, root roots.Root, retention string) error {
	id := string(root.ID)
	if held, err := w.held(ctx, "root/"+id, fmt.Sprintf("delete %s, the root of %s that has been kept for over %s", id, root.From, retention)); err != nil || held {
		return err
	}
	err := roots.Delete(ctx, w.Cloud, root)
	if refused, isRefusal := fleet.AsError(err); isRefusal {
		return w.Tell(ctx, "root/"+id, id+" is still billed", refused.Message+" It is tried again each hour.")
	}
	if err == nil {
		w.Log.Info("deleted a kept root", "volumeId", id, "instanceId", root.From)
	}
	return err
}
