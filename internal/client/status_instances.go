package client

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/operation"
	"github.com/macwarden/macwarden/internal/fleet/relaunch"
	"github.com/macwarden/macwarden/internal/fleet/rollout/asg"
	"github.com/macwarden/macwarden/internal/fleet/rollout/standalone"
)

// An InstanceRow is a Mac in a Status.
type InstanceRow struct {
	ID     fleet.InstanceID    `json:"instanceId"`
	Name   string              `json:"name"`
	Group  string              `json:"groupName,omitempty"`
	State  fleet.InstanceState `json:"state"`
	Health fleet.Health        `json:"health,omitempty"`
	Type   string              `json:"instanceType"`
	Image  fleet.ImageID       `json:"imageId"`
	MacOS  string              `json:"macOS,omitempty"`
	// Outdated is set if it differs from its group's template, or a running rollout has yet to change it.
	Outdated  bool              `json:"outdated"`
	Host      fleet.HostID      `json:"hostId,omitempty"`
	Parked    bool              `json:"parked,omitempty"`
	Activity  Activity          `json:"activity"`
	Operation fleet.OperationID `json:"operationId,omitempty"`
}

// An ImageRow is an image that Macs run, or that a group is to.
type ImageRow struct {
	ID    fleet.ImageID `json:"imageId"`
	Name  string        `json:"name,omitempty"`
	MacOS string        `json:"macOS,omitempty"`
	// Gone is set if it has been deregistered.
	Gone      bool `json:"gone,omitempty"`
	Instances int  `json:"instances"`
}

// An Activity is what is happening to a Mac, in a word.
type Activity string

// The activities that front ends tell apart. The others are the states of an instance.
const (
	Serving Activity = "serving"
	Failing Activity = "failing"
	Parked  Activity = "parked"
)

var activityOfPhase = map[operation.Phase]Activity{
	operation.PhaseDrain: "draining", operation.PhaseDeregister: "draining", operation.PhaseUndrain: "undraining", operation.PhaseSwap: "swapping",
	operation.PhaseStop: "stopping", operation.PhaseTerminate: "leaving", operation.PhaseAllocate: "needs host", operation.PhaseFindHost: "needs host",
	operation.PhaseLaunch: "booting", operation.PhaseAttach: "booting", operation.PhaseStart: "booting", operation.PhaseReboot: "booting", operation.PhaseHealth: "booting",
}

var activityOfHealth = map[fleet.Health]Activity{fleet.Passing: Serving, fleet.Impaired: Failing, fleet.Initializing: "booting", fleet.Modifying: "modifying"}

// readMacs reads those that were named, then those on the hosts or in the groups that were, or else all.
func (r *statusReader) readMacs(ctx context.Context) error {
	for _, id := range r.Of.Instances {
		instance, err := r.Client.Checks.Instance(ctx, id)
		if r.macs = append(r.macs, instance); err != nil {
			return err
		}
	}
	if len(r.Of.Instances) > 0 && len(r.Of.Hosts)+len(r.Of.Groups) == 0 {
		return nil
	}
	all, err := r.Client.Cloud.Macs(ctx)
	if err != nil {
		return err
	}
	// These may be of any type.
	busy, err := r.Client.Cloud.InstancesTagged(ctx, fleet.TagOperation)
	for _, instance := range slices.Concat(all, slices.DeleteFunc(busy, func(i fleet.Instance) bool { return fleet.IsMac(i.Type) || i.State == fleet.Terminated })) {
		wanted := r.Of.Everything() || slices.Contains(r.Of.Groups, instance.Group()) || instance.State != fleet.Stopped && slices.Contains(r.Of.Hosts, instance.Placement.Host)
		if wanted && !slices.Contains(r.Of.Instances, instance.ID) {
			r.macs = append(r.macs, instance)
		}
	}
	return err
}

func (r *statusReader) addInstances(ctx context.Context) error {
	var ids []fleet.InstanceID
	for _, mac := range r.macs {
		ids = append(ids, mac.ID)
	}
	health, err := r.Client.Cloud.Health(ctx, ids...)
	if err := r.unlessDenied(err); err != nil {
		return err
	}
	due, serving := map[fleet.InstanceID]bool{}, map[string]int{}
	for _, op := range r.running {
		if rollout, byTag := op.(*standalone.Operation); byTag {
			for _, id := range rollout.Standalone.Due() {
				due[id] = true
			}
		}
	}
	for _, mac := range r.macs {
		member := r.members[mac.ID]
		row := InstanceRow{
			ID: mac.ID, Name: mac.Tags["Name"], Group: mac.Group(), State: mac.State, Health: health[mac.ID], Type: mac.Type, Image: mac.Image, MacOS: mac.Tags[fleet.TagMacOS],
			Outdated: member.outdated || due[mac.ID], Host: mac.Placement.Host, Parked: mac.Tags.Has(fleet.TagParked), Operation: cmp.Or(mac.Tags.Operation(), member.operation),
		}
		if row.Activity = r.activityOf(row, member); row.Activity == Serving {
			serving[row.Group]++
		}
		r.Instances = append(r.Instances, row)
	}
	for i, group := range r.Groups {
		r.Groups[i].InService = serving[group.Name]
	}
	// Those in no group come last, and of Macs with no name, the older id first.
	slices.SortFunc(r.Instances[len(r.Of.Instances):], func(a, b InstanceRow) int {
		return cmp.Or(cmp.Compare(min(1, len(b.Group)), min(1, len(a.Group))), cmp.Compare(a.Group, b.Group), compareNames(a.Name, b.Name), cmp.Compare(a.ID, b.ID))
	})
	return nil
}

// compareNames puts mac-2 before mac-10.
func compareNames(a, b string) int {
	const digits = "0123456789"
	return cmp.Or(cmp.Compare(strings.TrimRight(a, digits), strings.TrimRight(b, digits)), cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
}

func (r *statusReader) activityOf(row InstanceRow, member memberFacts) Activity {
	var changing Activity
	switch op := r.running[row.Operation].(type) {
	case *relaunch.Operation:
		changing = activityOfPhase[op.Phase]
	case *asg.Operation:
		if task := op.Refresh.Tasks[row.ID]; task != nil {
			changing = activityOfPhase[task.Job.Phase()]
		}
	case nil:
		if row.Operation != "" && row.State.Up() {
			// Its record is on another machine.
			changing = "changing"
		}
	}
	switch {
	case changing != "":
		return changing
	case row.Parked:
		return Parked
	case row.State.Ending() || member.ID != "" && !member.Present():
		return "leaving"
	case member.Standby():
		return "standby"
	case row.State == fleet.Pending || member.ID != "" && !member.InService():
		return "booting"
	case row.State == fleet.Running && row.Health != "":
		return activityOfHealth[row.Health]
	}
	return Activity(row.State)
}

// addImages also gives each Mac its macOS version: the image's, unless its disk was updated in place and says so in a tag.
func (r *statusReader) addImages(ctx context.Context) error {
	counts := map[fleet.ImageID]int{}
	for _, group := range r.Groups {
		counts[group.Image] = 0
	}
	for _, instance := range r.Instances {
		counts[instance.Image]++
	}
	delete(counts, "")
	versions := map[fleet.ImageID]string{}
	for _, id := range slices.Sorted(maps.Keys(counts)) {
		image, err := r.Client.Cloud.Image(ctx, id)
		row := ImageRow{ID: id, Instances: counts[id], Gone: image == nil && err == nil}
		if err := r.unlessDenied(err); err != nil {
			return err
		}
		if image != nil {
			row.Name, row.MacOS = image.Name, image.MacOS()
		}
		r.Images, versions[id] = append(r.Images, row), row.MacOS
	}
	for i, instance := range r.Instances {
		r.Instances[i].MacOS = fleet.NewestVersion([]string{instance.MacOS, versions[instance.Image]})
	}
	return nil
}
