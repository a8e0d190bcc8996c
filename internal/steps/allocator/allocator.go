// Package allocator buys and releases every host that macwarden does. It writes
// each intent in the ledger before it calls AWS.
package allocator

import (
	"context"
	"errors"
	"time"

	"github.com/macwarden/macwarden/internal/clock"
	"github.com/macwarden/macwarden/internal/cloud"
	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/action"
	"github.com/macwarden/macwarden/internal/fleet/capacity"
	"github.com/macwarden/macwarden/internal/steps/allow"
	"github.com/macwarden/macwarden/internal/steps/settings"
	"github.com/macwarden/macwarden/internal/steps/watch"
	"github.com/macwarden/macwarden/internal/store"
)

// keepRefused is how long the ledger keeps an order that bought nothing. A wait for capacity places one every few minutes.
const keepRefused = 7 * 24 * time.Hour

// An Allocator buys and releases the hosts of one account.
type Allocator struct {
	Cloud    *cloud.Account
	Store    *store.Store
	Clock    clock.Clock
	Watcher  *watch.Watcher
	Allow    *allow.List
	Settings *settings.Source
}

// Buy fills an order for one host, or takes it up where an earlier try left it.
func (a *Allocator) Buy(ctx context.Context, order capacity.Order) (outcome action.Outcome, err error) {
	var beyondConsent *fleet.Error
	row, err := a.Store.Ledger.Update(ctx, order.ID, func(row *store.Row[capacity.Entry]) bool {
		if !row.Exists() {
			row.Value, beyondConsent = order.Open(a.Clock.Now())
		}
		return !row.Exists() && beyondConsent == nil
	})
	if beyondConsent != nil {
		return outcome, beyondConsent
	}
	entry := &row.Value
	for token, source, due := entry.Next(); due && err == nil; token, source, due = entry.Next() {
		entry.Host, err = a.Cloud.AllocateHost(ctx, token, source, entry.Model)
		if refusal, refused := cloud.AsRefusal(err); refused {
			entry.Refusals = append(entry.Refusals, *refusal)
			if _, _, more := entry.Next(); !more {
				row.Expires = a.Clock.Now().Add(keepRefused)
			}
		} else if entry.Done = a.Clock.Now(); err != nil {
			return outcome, err
		}
		// Whoever came between has placed the same order, with the same token.
		if err = a.Store.Ledger.Put(ctx, &row); errors.Is(err, store.ErrConflict) {
			row, err = a.Store.Ledger.Get(ctx, order.ID)
		}
	}
	outcome = action.Outcome{ID: string(entry.Host), Refusals: entry.Refusals}
	if n := len(entry.Refusals); entry.Host == "" && n > 0 {
		outcome.Refusal = &entry.Refusals[n-1]
	}
	return outcome, err
}
