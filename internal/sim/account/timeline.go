package account

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A Phase is what a host, an instance or a group is doing.
type Phase string

// The phases of a host. One that the scenario holds in a state has that as its phase.
const (
	Free      Phase = "free"
	Occupied  Phase = "occupied"
	Scrubbing Phase = "scrubbing"
	Settling  Phase = "settling"
	Pending   Phase = "pending"
	Failed    Phase = "failed"
	Released  Phase = "released"
)

// The phases of an instance.
const (
	Booting     Phase = "booting"
	Serving     Phase = "serving"
	Draining    Phase = "draining"
	Swapping    Phase = "swapping"
	Impaired    Phase = "impaired"
	Stopping    Phase = "stopping"
	Stopped     Phase = "stopped"
	Terminating Phase = "terminating"
	Terminated  Phase = "terminated"
)

// The phases of a group.
const (
	Sized      Phase = "sized"
	Refreshing Phase = "native-refresh"
)

// An Entry is the moment at which something entered a phase.
type Entry struct {
	// Seconds count from the start of the simulation.
	Seconds int `json:"seconds"`
	// Resource is a host's id, an instance's id or a group's name.
	Resource string `json:"resource"`
	Phase    Phase  `json:"phase"`
	// Host is where an instance is, or last was.
	Host   string `json:"host,omitempty"`
	Detail string `json:"detail,omitempty"`
	// InService is the number of instances in service from then on.
	InService int `json:"inService"`
}

// A Timeline is everything that happened, in order, from the first state on.
type Timeline []Entry

// String gives a line for each entry. Times are cut to the minute, so that a
// golden file outlives a change in the number of calls.
func (t Timeline) String() string {
	var out strings.Builder
	for _, e := range t {
		line := fmt.Sprintf("%3d:%02d  %-19s  %-11s  %s", e.Seconds/3600, e.Seconds/60%60, e.Resource, e.Phase, e.Detail)
		out.WriteString(strings.TrimRight(line, " ") + "\n")
	}
	return out.String()
}

// Timeline returns what has happened so far.
func (a *Account) Timeline() Timeline { return slices.Clone(a.timeline) }

func (a *Account) record(entry Entry) {
	if !a.building {
		entry.Seconds, entry.InService = int(a.time.Now().Sub(a.start).Seconds()), a.totals.inService
		a.timeline = append(a.timeline, entry)
	}
}

func (a *Account) recordHost(h *host) {
	if phase := h.phase(); phase != h.recorded && !a.building {
		entry := Entry{Resource: h.id, Phase: phase}
		if h.recorded == "" {
			entry.Detail = h.instanceType + " in " + h.zone.name
		}
		h.recorded = phase
		a.record(entry)
	}
}

func (a *Account) recordInstance(i *instance, phase Phase) {
	if i.phase == phase {
		return
	}
	i.phase = phase
	entry := Entry{Resource: i.id, Phase: phase}
	if i.host != nil {
		entry.Host = i.host.id
	}
	if phase == Booting || phase == Serving {
		entry.Detail = i.bootImage() + " on " + cmp.Or(entry.Host, i.instanceType)
	}
	a.record(entry)
}

// Totals are what the account counted, whoever caused it.
type Totals struct {
	MinInService   int `json:"minInService"`
	Launched       int `json:"launched"`
	Terminated     int `json:"terminated"`
	Swapped        int `json:"swapped"`
	HostsAllocated int `json:"hostsAllocated"`
	HostsReleased  int `json:"hostsReleased"`
	FailedLaunches int `json:"failedLaunches"`
	// Rebalanced counts the launches that a group made to even out its zones (G8).
	Rebalanced int `json:"rebalanced"`
	// OnImage and OnType count the instances that are in service now.
	OnImage map[string]int       `json:"onImage"`
	OnType  map[string]int       `json:"onType"`
	Groups  map[string]GroupSize `json:"groups"`
	// BilledHostHours leave out the time in pending.
	BilledHostHours float64   `json:"billedHostHours"`
	Jobs            JobTotals `json:"jobs"`

	inService int
}

// A GroupSize is an Auto Scaling group's three numbers.
type GroupSize struct {
	Min     int32 `json:"min"`
	Desired int32 `json:"desired"`
	Max     int32 `json:"max"`
}

// Totals returns the counts so far.
func (a *Account) Totals() Totals {
	totals := a.totals
	totals.BilledHostHours, totals.Jobs = a.billedHostHours(), a.jobTotals()
	totals.OnImage, totals.OnType, totals.Groups = map[string]int{}, map[string]int{}, map[string]GroupSize{}
	for _, i := range a.instances {
		if i.inService {
			totals.OnImage[i.bootImage()]++
			totals.OnType[i.instanceType]++
		}
	}
	for _, g := range a.groups {
		totals.Groups[g.id] = g.size
	}
	return totals
}
