package client

import (
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/macwarden/macwarden/internal/cloud"
	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/operation"
	"github.com/macwarden/macwarden/internal/steps/roots"
	"github.com/macwarden/macwarden/internal/store"
)

// A Status is the fleet at a glance: its groups, its Macs, their hosts, and what is billed while it does nothing.
type Status struct {
	Hosts  []HostRow  `json:"hosts"`
	Groups []GroupRow `json:"groups"`
	// Instances begin with those that were asked for by id. The rest are in order of group and name.
	Instances []InstanceRow `json:"instances"`
	Images    []ImageRow    `json:"images"`
	// Operations are those that are running, as far as this engine has their records.
	Operations []View       `json:"operations"`
	KeptRoots  []roots.Root `json:"keptRoots"`
	Paused     bool         `json:"paused,omitempty"`
	// Unread says what the caller may not read, and is therefore missing.
	Unread []string `json:"unread,omitempty"`

	Now    time.Time `json:"-"`
	Region string    `json:"-"`
	Of     Subject   `json:"-"`
}

// A Subject is what a Status is about. Its zero value is everything.
type Subject struct {
	Hosts     []fleet.HostID
	Instances []fleet.InstanceID
	Groups    []string
}

// Everything reports whether nothing was named.
func (s Subject) Everything() bool { return len(s.Hosts)+len(s.Instances)+len(s.Groups) == 0 }

// A HostRow is a host in a Status.
type HostRow struct {
	fleet.HostStatus
	Allocated time.Time         `json:"allocatedAt"`
	Pool      string            `json:"pool,omitempty"`
	Operation fleet.OperationID `json:"operationId,omitempty"`
	// Idle hosts are billed, and run nothing.
	Idle       bool    `json:"idle"`
	CostPerDay float64 `json:"idleUsdPerDay,omitempty"`
	// FailedImages did not boot on it, although they do elsewhere.
	FailedImages []fleet.ImageID `json:"failedImageIds,omitempty"`
	// CannotBoot is the newest macOS for its hardware, if its firmware is too old for that (H14).
	CannotBoot string `json:"cannotBootMacOS,omitempty"`
}

// Status reads the whole fleet, or some of its groups, Macs and hosts.
func (c *Client) Status(ctx context.Context, of Subject) (*Status, error) {
	status := &Status{Hosts: []HostRow{}, Groups: []GroupRow{}, Instances: []InstanceRow{}, Images: []ImageRow{}, Operations: []View{}, Now: c.Clock.Now(), Region: c.Cloud.Region, Of: of}
	r := &statusReader{Client: c, Status: status, running: map[fleet.OperationID]operation.Operation{}}
	for _, read := range []func(context.Context) error{r.readHosts, r.readMacs, r.readOperations, r.readGroups, r.addInstances, r.addImages, r.addHosts, r.addRoots} {
		if err := read(ctx); err != nil {
			return nil, err
		}
	}
	pause, err := c.Store.Switches.Get(ctx, store.PauseSwitch)
	status.Paused = pause.Exists()
	return status, err
}

// A statusReader holds what one part of a Status has read for the next.
type statusReader struct {
	Client *Client
	*Status
	hosts   fleet.Hosts
	macs    []fleet.Instance
	running map[fleet.OperationID]operation.Operation
	// members holds what is known of each from its group.
	members map[fleet.InstanceID]memberFacts
}

// unlessDenied lets a Status do without a part that the caller may not read.
func (r *statusReader) unlessDenied(err error) error {
	if refusal, refused := cloud.AsRefusal(err); refused && refusal.Kind == fleet.Forbidden {
		if !slices.Contains(r.Unread, refusal.Call) {
			r.Unread = append(r.Unread, refusal.Call)
		}
		return nil
	}
	return err
}

func (r *statusReader) readHosts(ctx context.Context) (err error) {
	if r.hosts, err = r.Client.Watcher.View(ctx, fleet.StackTiming.Settle.D()); err != nil {
		return err
	}
	for _, id := range r.Of.Hosts {
		if _, listed := r.hosts.Find(id); !listed {
			return fleet.NotInRegion("host "+string(id), r.Region)
		}
	}
	return nil
}

// readOperations finds the running ones by their locks.
func (r *statusReader) readOperations(ctx context.Context) error {
	locks, err := r.Client.Store.Locks.List(ctx)
	for _, lock := range locks {
		if kind := lock.Value.Kind; kind == operation.KindWait || kind == operation.KindLifecycle {
			continue
		}
		op, err := r.Client.Store.Operation(ctx, lock.Value.Operation)
		if err != nil && !errors.As(err, new(*store.Unreadable)) {
			return err
		}
		if op == nil || !op.Head().Running() || op.Head().Region != r.Region {
			continue
		}
		record := &Record{op, r.Client.records(), r.Client.env}
		if r.Client.StateFolder != "" {
			record.client = nil
		}
		view, err := record.View(ctx)
		if err != nil {
			return err
		}
		if r.running[view.ID] = op; r.Of.Everything() || slices.Contains(r.Of.Groups, view.Target) || slices.Contains(r.Of.Instances, fleet.InstanceID(view.Target)) {
			r.Operations = append(r.Operations, view)
		}
	}
	return err
}

func (r *statusReader) addRoots(ctx context.Context) (err error) {
	var choice RootChoice
	for _, instance := range r.Instances {
		choice.Instances = append(choice.Instances, instance.ID)
	}
	switch r.KeptRoots = []roots.Root{}; {
	case r.Of.Everything():
		r.KeptRoots, _, err = r.Client.Roots(ctx, RootChoice{})
	case len(choice.Instances) > 0:
		r.KeptRoots, _, err = r.Client.Roots(ctx, choice)
	}
	return err
}

func cents(usd float64) float64 { return math.Round(usd*100) / 100 }
