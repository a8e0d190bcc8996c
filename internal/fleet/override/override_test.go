package override_test

import (
	"testing"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/action"
	"github.com/macwarden/macwarden/internal/fleet/override"
)

var now = time.Date(2026, 1, 5, 9, 0, 0, 0, time.UTC)

func size(least, desired, most int) fleet.Size {
	return fleet.Size{Min: least, Desired: desired, Max: most}
}

func TestASizeThatIsNeitherOursNorStaleBecomesTheOwners(t *testing.T) {
	for name, c := range map[string]struct {
		seen    fleet.Size
		after   time.Duration
		settled bool
		owner   fleet.Size
	}{
		"ours":                       {size(0, 6, 8), time.Second, true, size(0, 4, 8)},
		"a read from before":         {size(0, 4, 8), time.Second, false, size(0, 4, 8)},
		"scaled in":                  {size(0, 2, 8), time.Second, true, size(0, 2, 8)},
		"set back, long afterwards":  {size(0, 4, 8), time.Minute, true, size(0, 4, 8)},
		"a maximum below the wanted": {size(0, 3, 3), time.Minute, true, size(0, 3, 3)},
		"a new minimum":              {size(5, 6, 8), time.Minute, true, size(5, 5, 8)},
	} {
		group := override.Group{Owner: size(0, 4, 8), Set: size(0, 4, 8)}
		group.Resize("ci", size(0, 6, 8), now, nil).Then(action.Outcome{})
		group.Reconcile(fleet.Group{Size: group.Set, Asked: now}, now)
		if settled := group.Reconcile(fleet.Group{Size: c.seen, Asked: now.Add(c.after)}, now.Add(c.after)); settled != c.settled || group.Owner != c.owner {
			t.Errorf("%s: settled is %t, and the owner's size %v", name, settled, group.Owner)
		}
	}
}

func TestThrottlingDoesNotMakeAStaleSizeTheOwners(t *testing.T) {
	group := override.Group{Owner: size(0, 4, 8), Set: size(0, 5, 8)}
	group.Resize("ci", size(0, 6, 8), now, nil).Then(action.Outcome{})
	// First the change is held back for a minute, and then the calls that follow a read of the group.
	made := now.Add(time.Minute)
	for _, decided := range []time.Time{made, made.Add(time.Minute)} {
		if group.Reconcile(fleet.Group{Size: size(0, 5, 8), Asked: made}, decided) || group.Owner != size(0, 4, 8) {
			t.Errorf("%v after the change, the owner's size is %v", decided.Sub(made), group.Owner)
		}
	}
}

func TestAResizeSendsOnlyWhatChangesAndIsForgottenIfRefused(t *testing.T) {
	group, refusals := override.Group{Set: size(0, 4, 8)}, 0
	decision := group.Resize("ci", size(0, 5, 8), now, func(*fleet.Refusal) { refusals++ })
	if call := decision.Do.(action.ResizeGroup); call.Min != nil || call.Max != nil || *call.Desired != 5 {
		t.Errorf("sent %+v", call)
	}
	if decision.Then(action.Outcome{Refusal: &fleet.Refusal{}}); group.Set != size(0, 4, 8) || refusals != 1 {
		t.Errorf("the size is taken to be %v after %d refusals", group.Set, refusals)
	}
}

func TestOnlyWhatWeSwitchedOffIsSwitchedOnAgain(t *testing.T) {
	allocate, release := fleet.HostManagement{AutoAllocate: true}, fleet.HostManagement{AutoRelease: true}
	for _, c := range [][3]fleet.HostManagement{{allocate, {}, allocate}, {{}, release, release}, {allocate, release, {AutoAllocate: true, AutoRelease: true}}, {}} {
		if got := (override.ResourceGroup{Owners: c[0]}).Restored(c[1]); got != c[2] {
			t.Errorf("from %+v, now %+v: got %+v", c[0], c[1], got)
		}
	}
}
