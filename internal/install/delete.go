package install

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/macwarden/macwarden/internal/cloud/formation"
	"github.com/macwarden/macwarden/internal/deploy/wiring"
	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/advice"
	"github.com/macwarden/macwarden/internal/store"
)

// A Deletion is a stack that is to go, and what stays.
type Deletion struct {
	Stack  string `json:"stackName"`
	Region string `json:"region"`
	// Table is empty if the stack never came to have one.
	Table string `json:"keptTable,omitempty"`
	// Marked are the hosts that the stack would have released, and that are now billed until someone does.
	Marked []fleet.HostID `json:"unreleasedHostIds,omitempty"`
}

// Delete deletes the stack, unless something depends on it. The table stays.
func (i *Installer) Delete(ctx context.Context, confirm func(context.Context, Deletion) error) (d Deletion, err error) {
	p, err := i.atRest(ctx, "destroy macwarden", "destroy")
	if err != nil {
		return d, err
	}
	if p.stack == nil {
		return d, fleet.NotInRegion("macwarden stack", i.account.Region)
	}
	if d = (Deletion{Stack: p.stack.Name, Region: i.account.Region}); p.client != nil {
		d.Table = p.client.Stack.Table
		hosts, err := p.client.Watcher.View(ctx, 0)
		if err != nil {
			return d, err
		}
		d.Marked = hosts.Where(func(h fleet.HostView) bool { return h.MarkedForRelease() && h.Readiness != fleet.Released }).IDs()
	}
	if err := p.unneeded(ctx); err != nil {
		return d, err
	}
	if err := confirm(ctx, d); err != nil {
		return d, err
	}
	if p.client != nil {
		unpause, err := i.pause(ctx, p.client.Store)
		if err != nil {
			return d, err
		}
		defer unpause()
		// Something may have begun while the question was open.
		if err := p.unneeded(ctx); err != nil {
			return d, err
		}
	}
	return d, i.remove(ctx, p.stack.ID)
}

// unneeded refuses a stack that is running operations, or whose hooks or termination policy a group has.
func (p present) unneeded(ctx context.Context) error {
	running, err := p.running(ctx)
	if err != nil || p.client == nil {
		return err
	}
	if len(running) > 0 {
		return busy(running, "Deleting it would stop them half-way.")
	}
	groups, err := p.client.Cloud.Groups(ctx, true)
	var hooked []string
	for _, group := range groups {
		if slices.Contains(group.TerminationPolicies, p.client.Stack.FunctionARN(wiring.TerminationPolicy)) {
			return fleet.Errorf(fleet.Busy, "The group %q asks the stack which Mac to end, and could no longer scale in.", group.Name).
				Try("First take follow out of its capacity policy, apply the configuration, and wait a minute.").AndUnchanged()
		}
		hooks, readErr := p.client.Cloud.Hooks(ctx, group.Name)
		if err = errors.Join(err, readErr); hooks[fleet.LaunchHook]+hooks[fleet.TerminateHook] > 0 {
			hooked = append(hooked, group.Name)
		}
	}
	if err != nil || len(hooked) == 0 {
		return err
	}
	return fleet.Errorf(fleet.Busy, "Nothing would answer macwarden's lifecycle hooks on %s, so each launch and termination there would hang.", fleet.List(hooked)).
		Try("First remove them from each group: %s", advice.On(advice.RemoveHooks, hooked[0])).AndUnchanged()
}

// pause keeps the stack from beginning work while it is being deleted.
func (i *Installer) pause(ctx context.Context, records *store.Store) (undo func(), err error) {
	pause, err := records.Switches.Get(ctx, store.PauseSwitch)
	if err != nil || pause.Exists() {
		return func() {}, err
	}
	return func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 3*poll)
		defer cancel()
		if err := records.Switches.Remove(ctx, store.PauseSwitch); err != nil {
			i.env.Warn(fmt.Sprintf("The stack was paused for its deletion, and still is: %s.", err))
		}
	}, records.Switches.Set(ctx, store.PauseSwitch, i.clock.Now(), time.Time{})
}

func (i *Installer) remove(ctx context.Context, stackID string) error {
	last, err := i.lastEvent(ctx, stackID)
	if err == nil {
		err = i.formation.Delete(ctx, stackID)
	}
	if err != nil {
		return err
	}
	result, err := i.follow(ctx, stackID, last, 0)
	if err != nil || result.status == formation.Deleted {
		return err
	}
	return fleet.Errorf(fleet.Failed, "%s.", result.cause).Then("The stack is left as %s. Remove the cause, and then run: %s", result.status, advice.DeleteStack)
}
