package fleet

import (
	"slices"
	"time"
)

// A WaitRequest asks to be told when hosts are ready.
type WaitRequest struct {
	HostList
	// Any is satisfied by one of them.
	Any bool `json:"any,omitempty"`
}

// Validate checks the form of each field.
func (r WaitRequest) Validate() error {
	if len(r.All()) == 0 {
		return Errorf(InvalidInput, `No host is named: give {"hostId":"h-…"}.`)
	}
	return r.HostList.Validate()
}

// A Wait is the part of a record that is about waiting for hosts.
type Wait struct {
	Request WaitRequest `json:"request"`
	// FreeSince holds when each host was first seen free, without a break since.
	FreeSince map[HostID]time.Time `json:"freeSince,omitempty"`
	// Hosts is what was last seen.
	Hosts []HostStatus `json:"hosts,omitempty"`
}

// A HostStatus is a host as status and wait report it.
type HostStatus struct {
	ID           HostID       `json:"hostId"`
	State        string       `json:"state"`
	Readiness    Readiness    `json:"readiness"`
	Type         string       `json:"instanceType"`
	Zone         string       `json:"zone"`
	Instances    []InstanceID `json:"instanceIds"`
	ReleasableAt time.Time    `json:"releasableAt"`
}

// Status is the host as it is reported.
func (h HostView) Status() HostStatus {
	status := HostStatus{
		ID: h.ID, State: h.State, Readiness: h.Readiness, Type: h.Type, Zone: h.Zone,
		Instances: append([]InstanceID{}, h.Instances...), ReleasableAt: h.ReleasableAt(),
	}
	if status.Type == "" {
		status.Type = h.Family
	}
	return status
}

// AdvanceWait decides whether a wait is over. Unlike a launch, which can be
// tried again, it cannot test a host, so it holds even one that is ready at
// first sight until that has lasted (H4, H5).
func AdvanceWait(op *Operation, all Hosts, now time.Time) (Decision, *Error) {
	wait, ids := op.Wait, op.Wait.Request.All()
	hosts := all.Where(func(h HostView) bool { return slices.Contains(ids, h.ID) })
	wake := wait.hold(hosts, op.Timing, now)
	for _, host := range hosts {
		if !slices.ContainsFunc(wait.Hosts, func(s HostStatus) bool { return s.ID == host.ID && s.Readiness == host.Readiness }) {
			op.Record(Entry{At: now, Phase: op.Phase, Host: host.ID, Readiness: host.Readiness, Text: Hosts{host}.Describe("is") + "."})
		}
	}
	wait.Hosts = nil
	for _, host := range hosts {
		wait.Hosts = append(wait.Hosts, host.Status())
	}

	needed := len(ids)
	if wait.Request.Any {
		needed = 1
	}
	lost := hosts.That(Broken, Released)
	missing := slices.DeleteFunc(slices.Clone(ids), func(id HostID) bool { return slices.Contains(hosts.IDs(), id) })
	deadline := op.Started.Add(op.Timing.Timeout.D())
	switch {
	case len(missing) > 0 && now.Sub(op.Started) < newHostGrace:
		return Decision{Wake: now.Add(op.Timing.soon())}, nil
	case len(missing) > 0:
		return Decision{}, Errorf(NotFound, "There is no host %s in %s. Check --region and --profile.", List(missing), op.Region)
	case len(hosts.That(Ready)) >= needed:
		return Decision{}, nil
	case len(ids)-len(lost) < needed:
		return Decision{}, Errorf(HostFailed, "%s, and will never be ready. Use another host.", lost.Describe("is"))
	case op.WindDown != nil:
		return Decision{}, op.WindDown
	case !now.Before(deadline):
		late := hosts.Where(func(h HostView) bool { return h.Readiness != Ready })
		return Decision{}, Errorf(HostTimeout, "%s after %s. Nothing was changed; wait again, or for longer with --timeout.", late.Describe("was still"), op.Timing.Timeout)
	case !wake.IsZero():
		return Decision{Wake: earlier(wake, deadline)}, nil
	}
	waiter := Waiter{Operation: op.ID, Choice: HostChoice{Listed: ids}, IgnoreClaims: true}
	return Decision{Await: waiter.Knowing(hosts), Wake: earlier(deadline, now.Add(longestSleep))}, nil
}

// newHostGrace is how long a host that was just allocated may go unlisted (I3).
const newHostGrace = 6 * time.Second

// hold turns hosts that have not been free for long enough into settling ones,
// and returns when to look at those again.
func (w *Wait) hold(hosts Hosts, timing Timing, now time.Time) (wake time.Time) {
	since := map[HostID]time.Time{}
	for i, host := range hosts {
		if host.Readiness != Ready && host.Readiness != Settling {
			continue
		}
		since[host.ID] = now
		if known, ok := w.FreeSince[host.ID]; ok {
			since[host.ID] = known
		} else if !host.LeftPending.IsZero() {
			since[host.ID] = host.LeftPending
		}
		hosts[i].Readiness = Ready
		if settled := since[host.ID].Add(timing.Settle.D()); now.Before(settled) {
			hosts[i].Readiness = Settling
			if wake.IsZero() {
				wake = now.Add(timing.Poll.D())
			}
			wake = earlier(wake, settled)
		}
	}
	w.FreeSince = since
	return wake
}
