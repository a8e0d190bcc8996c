package client

import (
	"cmp"
	"context"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/operation"
	"github.com/macwarden/macwarden/internal/fleet/relaunch"
	"github.com/macwarden/macwarden/internal/store"
)

// TerminateMac drains a Mac and terminates it, so that nothing brings it back. It can be called again after any failure.
// The Operation that it leaves is one that had terminated the Mac already, and kept its volumes and interfaces.
func (c *Client) TerminateMac(ctx context.Context, name string, last fleet.InstanceID, options Options) (Applied, error) {
	mac, err := c.FindMac(ctx, name, last)
	a := &applier{Client: c, Applied: Applied{Mac: mac}, name: name, options: options}
	for err == nil && (a.Returning || a.Operation != nil && a.Operation.Running()) {
		err = a.endEarlierWork(ctx)
	}
	switch {
	case err != nil:
	case a.Elsewhere != "":
		err = a.ReplacedElsewhere()
	case a.Instance.ID != "":
		err = a.terminate(ctx)
	case a.Operation != nil:
		// The stack would try a recovery again once a host is ready.
		_, err = (&Record{a.Operation, a.records(), a.env}).Cancel(ctx, false, options)
	}
	return a.Applied, err
}

// endEarlierWork sees a termination through, and calls off all else.
func (a *applier) endEarlierWork(ctx context.Context) error {
	if a.Returning {
		_, err := a.Store.Recoveries.Update(ctx, string(a.Last), func(row *store.Row[relaunch.RecoveryState]) bool {
			row.Value.Disarm(a.Clock.Now())
			return row.Exists()
		})
		if err != nil {
			return err
		}
		return a.lookAfter(ctx)
	}
	record := &Record{a.Operation, a.records(), a.env}
	if a.Operation.Kind == operation.KindTerminate {
		ended, err := record.seeThrough(ctx, a.options)
		return a.note(ctx, ended, err)
	}
	ended, err := record.Cancel(ctx, false, a.options)
	if err != nil {
		return err
	}
	// That it ends as cancelled is no failure.
	a.Last = cmp.Or(ended.Summary().Instance, a.Last)
	return a.lookAfter(ctx)
}

func (a *applier) terminate(ctx context.Context) error {
	draft, err := relaunch.New(operation.KindTerminate, relaunch.Request{Instance: a.Instance.ID}, fleet.LocalTiming)
	if err != nil {
		return err
	}
	op, err := a.Start(ctx, draft, a.options)
	return a.note(ctx, op, err)
}
