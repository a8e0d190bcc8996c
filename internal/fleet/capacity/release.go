package capacity

import (
	"fmt"
	"slices"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/advice"
)

// Demand is what is counting on hosts, apart from the operations' own claims.
type Demand struct {
	// Stopped are the stopped and stopping instances that need a host.
	Stopped []fleet.Instance
	// Leaving are the instances that are on their way off their hosts.
	Leaving []fleet.InstanceID
	// Short gives, for each host that a group below its desired size could use, that group.
	Short map[fleet.HostID]string
	// Warm is how many hosts each pool keeps, however idle.
	Warm map[string]int
}

// A HoldKind tells apart the holds that time can lift.
type HoldKind string

// The kinds of hold that can be waited out.
const (
	Occupied  HoldKind = "occupied"
	FirstDay  HoldKind = "first day"
	Scrubbing HoldKind = "scrubbing"
	Refused   HoldKind = "refused"
)

// A Hold is a reason not to release a host.
type Hold struct {
	Kind   HoldKind
	Code   fleet.Code
	Reason string
	Remedy advice.Text
	// Passing is set if time alone will lift it; Until says when, if that is known.
	Passing bool
	Until   time.Time
	// Doubtful is set if AWS may allow the release all the same.
	Doubtful bool
}

// ReleaseHold says why a host cannot be released now, or nil if it can (H10).
func ReleaseHold(host fleet.HostView, all fleet.Hosts, demand Demand, now time.Time) *Hold {
	if hold := countedOn(host, all, demand); hold != nil {
		return hold
	}
	switch {
	case len(host.Instances) > 0:
		leaving := !slices.ContainsFunc(host.Instances, func(id fleet.InstanceID) bool { return !slices.Contains(demand.Leaving, id) })
		reason := "it is occupied by %s. Park or terminate that first"
		if leaving {
			reason = "it is occupied by %s, which is shutting down"
		}
		return &Hold{Kind: Occupied, Code: fleet.Busy, Passing: leaving, Reason: fmt.Sprintf(reason, fleet.List(host.Instances))}
	case now.Before(host.ReleasableAt()) && host.Readiness != fleet.Broken:
		return &Hold{Kind: FirstDay, Code: fleet.Busy, Passing: true, Until: host.ReleasableAt(),
			Reason: fmt.Sprintf("AWS keeps a Mac host for 24 hours. It can be released from %s, in %s", fleet.Moment(host.ReleasableAt()), fleet.Span(host.ReleasableAt().Sub(now)))}
	case host.Readiness == fleet.Scrubbing:
		return &Hold{Kind: Scrubbing, Code: fleet.Busy, Passing: true, Doubtful: true, Reason: "it is being scrubbed, which is not billed. It can be released when that ends, which can take up to 4.5 hours"}
	}
	return nil
}

// Keeps reports whether a host would be held even if it were empty and old enough.
func (d Demand) Keeps(host fleet.HostView, all fleet.Hosts) bool {
	return countedOn(host, all, d) != nil
}

func countedOn(host fleet.HostView, all fleet.Hosts, demand Demand) *Hold {
	if operation := host.Operation(); operation != "" {
		return &Hold{Code: fleet.Busy, Reason: fmt.Sprintf("operation %s is counting on it", fleet.ShellWord(string(operation)))}
	}
	if host.Readiness.Lost() {
		return nil
	}
	for _, instance := range demand.Stopped {
		if !instance.Tags.Has(fleet.TagParked) && dependsOn(instance, host, all) {
			return &Hold{Code: fleet.Busy, Reason: fmt.Sprintf("the stopped instance %s needs it to start", instance.ID), Remedy: advice.New("To give that up, run: %s", advice.On(advice.Park, instance.ID))}
		}
	}
	if group, ok := demand.Short[host.ID]; ok {
		return &Hold{Code: fleet.Busy, Reason: fmt.Sprintf("the group %q is counting on it, being below its desired size or in a refresh", group)}
	}
	pool := host.Pool()
	peers := all.Where(func(h fleet.HostView) bool { return h.Pool() == pool && !h.Readiness.Lost() })
	if warm := demand.Warm[pool]; warm > 0 && len(peers) <= warm {
		return &Hold{Code: fleet.Protected, Reason: fmt.Sprintf("pool %q keeps at least %s warm. Lower pools.%s.warm in macwarden.yaml to let it go", pool, fleet.Count(warm, "host"), pool)}
	}
	return nil
}

// dependsOn reports whether a stopped instance would start on the host: its
// own, or one of its pool once its own is gone.
func dependsOn(instance fleet.Instance, host fleet.HostView, all fleet.Hosts) bool {
	if instance.Placement.Host == host.ID {
		return true
	}
	if own, listed := all.Find(instance.Placement.Host); listed && !own.Readiness.Lost() {
		return false
	}
	return fleet.InstanceHosts{Spec: fleet.Spec{Instance: instance}, Hosts: all}.UsualHosts(instance.Type).Allows(host.Host)
}
