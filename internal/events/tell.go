package events

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/macwarden/macwarden/internal/cloud/deployed"
)

// remind is how long people are spared a message that they have already had.
const remind = 24 * time.Hour

// Tell sends people a message, unless they had the one with this key within a day.
func (w *Warden) Tell(ctx context.Context, key, subject string, lines ...string) error {
	return w.send(ctx, key, deployed.Notice{Title: subject, Lines: lines})
}

func (w *Warden) send(ctx context.Context, key string, notice deployed.Notice) error {
	now := w.Clock.Now()
	told, err := w.Store.Notices.Get(ctx, key)
	if err != nil || told.Exists() && now.Sub(told.Value) < remind {
		return err
	}
	w.Log.Info(notice.Title, "message", strings.Join(slices.Concat(notice.Lines, notice.NextSteps), "\n"))
	if err := w.bestEffort(w.Stack.Notify(ctx, notice)); err != nil {
		return err
	}
	return w.Store.Notices.Set(ctx, key, now, now.Add(2*remind))
}
