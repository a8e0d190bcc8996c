package fleet

import (
	"slices"
	"strings"
	"time"

	"github.com/macwarden/macwarden/internal/duration"
)

// The names of our lifecycle hooks.
const (
	LaunchHook    = "macwarden-launch"
	TerminateHook = "macwarden-terminate"
)

// A Group is an Auto Scaling group.
type Group struct {
	Name string
	Size
	Template TemplateRef
	// Types are those of a mixed instances policy, which override the
	// template's; AnyType is set if it picks them by their attributes.
	Types   []string
	AnyType bool
	// Overrides are set if each names a type, the same image or none, and nothing else.
	Overrides []LaunchOverride
	// Unsupported says what about the group macwarden cannot refresh, and how to change that.
	Unsupported  string
	Zones        []string
	Subnets      []string
	Suspended    []string
	TargetGroups []string
	ProtectsNew  bool
	// TerminationPolicies choose whom a scale-in ends, and Role is the service-linked role that it acts as.
	TerminationPolicies []string
	Role                string
	Tags                Tags
	Members             []Member
	// Asked is when the read began. Under throttling, that can be long before anything is decided from it.
	Asked time.Time
}

// MayPredate reports whether the read may show the group as it was before a change that had been made by then (I3).
func (g Group) MayPredate(change time.Time) bool { return g.Asked.Sub(change) <= StaleFor }

// Size is a group's three numbers.
type Size struct {
	Min     int `json:"min"`
	Desired int `json:"desired"`
	Max     int `json:"max"`
}

// A Member is an instance as its group sees it.
type Member struct {
	ID   InstanceID
	Zone string
	// State is its lifecycle state.
	State     string
	Unhealthy bool
	Protected bool
	// Template is the version that it was launched from, whatever it runs now (S4).
	Template TemplateRef
}

// The lifecycle states in which a hook holds a member.
const (
	PendingWait       = "Pending:Wait"
	TerminatingWait   = "Terminating:Wait"
	ReplacingRootWait = "ReplacingRootVolume:Wait"
)

// Hook names the one of our hooks that may be holding the member, if any. The
// terminate hook also comes before a native refresh replaces its root (G5).
func (m Member) Hook() string {
	switch m.State {
	case PendingWait:
		return LaunchHook
	case TerminatingWait, ReplacingRootWait:
		return TerminateHook
	}
	return ""
}

// ReplacingRoot reports whether a native refresh is replacing the member's root volume (G5).
func (m Member) ReplacingRoot() bool {
	return strings.HasPrefix(m.State, "ReplacingRootVolume") || m.State == "RootVolumeReplaced"
}

// InService reports whether the group has the member in service.
func (m Member) InService() bool { return m.State == "InService" }

// Standby reports whether the member is in Standby, or on its way there.
func (m Member) Standby() bool { return strings.HasSuffix(m.State, "Standby") }

// Counts reports whether the member is part of the group's capacity.
func (m Member) Counts() bool {
	return m.InService() || m.ReplacingRoot() || strings.HasPrefix(m.State, "Pending")
}

// Present reports whether the member is not on its way out.
func (m Member) Present() bool { return m.Counts() || m.Standby() }

// Member finds a member.
func (g Group) Member(id InstanceID) (Member, bool) {
	if i := slices.IndexFunc(g.Members, func(m Member) bool { return m.ID == id }); i >= 0 {
		return g.Members[i], true
	}
	return Member{}, false
}

// Capacity counts the members that are in service or on their way there.
func (g Group) Capacity() int {
	n := 0
	for _, member := range g.Members {
		if member.Counts() {
			n++
		}
	}
	return n
}

// Refusal is the error for a group that is Unsupported.
func (g Group) Refusal() *Error {
	return Errorf(InvalidInput, "The group %q cannot be refreshed: %s.", g.Name, g.Unsupported)
}

// RefreshesItself reports whether the group asks to be refreshed unasked.
func (g Group) RefreshesItself() bool { return g.Tags.Managed() && g.Tags[TagRefresh] == "auto" }

// LeftSuspended reports whether the group has a process suspended that it cannot do its work without.
func (g Group) LeftSuspended() bool {
	return slices.ContainsFunc(g.Suspended, func(process string) bool {
		return slices.Contains([]string{"Launch", "Terminate", "HealthCheck", ReplaceUnhealthy}, process) && !g.SuspendedForResets(process)
	})
}

// ReplaceUnhealthy is the process that would end a member while it reboots (G7).
const ReplaceUnhealthy = "ReplaceUnhealthy"

// SuspendedForResets reports whether it is the stack that has a process suspended, and that will resume it.
func (g Group) SuspendedForResets(process string) bool {
	return process == ReplaceUnhealthy && g.Tags.Has(TagResetting)
}

// SuspendedByOwner reports whether a process is suspended, and not for resets.
func (g Group) SuspendedByOwner(process string) bool {
	return slices.Contains(g.Suspended, process) && !g.SuspendedForResets(process)
}

// HasTerminationFunction reports whether a Lambda function chooses whom a scale-in ends (G17).
func (g Group) HasTerminationFunction() bool {
	return len(g.TerminationPolicies) > 0 && strings.HasPrefix(g.TerminationPolicies[0], "arn:")
}

// MaxLifetime is how old a member may get; 0 if there is no limit, or one below a day.
func (g Group) MaxLifetime() time.Duration {
	lifetime, err := duration.Parse(g.Tags[TagMaxLifetime])
	if err != nil || lifetime < 24*time.Hour {
		return 0
	}
	return lifetime
}

// MemberIDs lists the members that are not on their way out.
func (g Group) MemberIDs() []InstanceID {
	var ids []InstanceID
	for _, member := range g.Members {
		if member.Present() {
			ids = append(ids, member.ID)
		}
	}
	return ids
}
