package capacity_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/capacity"
)

var now = time.Date(2026, 1, 5, 9, 0, 0, 0, time.UTC)

var soldOut, overQuota = fleet.Refusal{Kind: fleet.SoldOut}, fleet.Refusal{Kind: fleet.OverQuota}

func TestAnOrderMovesOnOnlyFromAZoneThatIsSoldOut(t *testing.T) {
	order := capacity.Order{ID: "order", Sources: capacity.Sources("mac2.metal", []string{"a", "b"})}
	for name, c := range map[string]struct {
		entry capacity.Entry
		want  string
	}{
		"new, or unanswered": {capacity.Entry{}, "order a"},
		"sold out once":      {capacity.Entry{Refusals: []fleet.Refusal{soldOut}}, "order-1 b"},
		"sold out twice":     {capacity.Entry{Refusals: []fleet.Refusal{soldOut, soldOut}}, " "},
		"over the quota":     {capacity.Entry{Refusals: []fleet.Refusal{overQuota}}, " "},
		"filled":             {capacity.Entry{Host: "h-1"}, " "},
	} {
		c.entry.Order = order
		if token, source, due := c.entry.Next(); token+" "+source.Zone != c.want || due != (token != "") {
			t.Errorf("%s: got %q in %q, due %t", name, token, source.Zone, due)
		}
	}
}

func TestAnOrderNeedsConsentThatIsNotUsedUp(t *testing.T) {
	for consent, want := range map[capacity.Consent]bool{{}: false, {Limit: 1}: true, {Limit: 2, Used: 1}: true, {Limit: 2, Used: 2}: false} {
		if _, problem := (capacity.Order{Consent: consent}).Open(now); (problem == nil) != want {
			t.Errorf("%+v: got %v", consent, problem)
		}
	}
}

func TestARolloutBuysInItsEmptiestZoneAndFailsOnlyForHostsThatItNeeds(t *testing.T) {
	for name, c := range map[string]struct {
		needed   int
		refusals []fleet.Refusal
		host     fleet.HostID
		want     string
	}{
		"bought":                   {1, nil, "h-1", "map[a:2 b:2] false"},
		"bought in the next":       {1, []fleet.Refusal{soldOut}, "h-1", "map[a:3] false"},
		"sold out everywhere":      {1, []fleet.Refusal{soldOut, soldOut}, "", "map[] true"},
		"it can do without a host": {0, []fleet.Refusal{overQuota}, "", "map[] false"},
	} {
		supply := capacity.Supply{Wanted: 1, Needed: c.needed, Zones: map[string]int{"a": 2, "b": 1}}
		order, due := supply.Next("mac2.metal", capacity.Consent{Limit: 1}, true)
		if again, stillDue := supply.Next("mac2.metal", capacity.Consent{Limit: 1}, false); !due || !stillDue || again.ID != order.ID {
			t.Fatalf("%s: the order %s was followed by %s", name, order.ID, again.ID)
		}
		failure := supply.Record(order, c.refusals, c.host, 0, time.Time{}, func(string) {})
		if _, more := supply.Next("mac2.metal", capacity.Consent{Limit: 1}, true); fmt.Sprint(supply.Zones, failure != nil) != c.want || more {
			t.Errorf("%s: the zones are %v after %v, and another order is due: %t", name, supply.Zones, failure, more)
		}
	}
}

func TestABudgetIsUsedForAsLongAsAReplacementIsHeld(t *testing.T) {
	old := capacity.Replacement{Failed: "h-1", Host: "h-new", At: now.Add(-48 * time.Hour)}
	for name, c := range map[string]struct {
		earlier capacity.Replacement
		hosts   fleet.Hosts
		want    bool
	}{
		"held":           {old, fleet.Hosts{{Host: fleet.Host{ID: "h-new"}}}, false},
		"released":       {old, nil, true},
		"not listed yet": {capacity.Replacement{Failed: "h-1", Host: "h-new", At: now}, nil, false},
		"refused":        {capacity.Replacement{Failed: "h-1", At: now, Refused: true}, nil, true},
	} {
		budget := capacity.Budget{Purchases: []capacity.Replacement{c.earlier}}
		if got := budget.Reserve("h-2", 1, c.hosts, now) != nil; got != c.want {
			t.Errorf("%s: room is %t", name, got)
		}
	}
}

func TestWhatHoldsAHost(t *testing.T) {
	stopped := fleet.Instance{ID: "i-1", Placement: fleet.Placement{Host: "h-1"}}
	for want, change := range map[string]func(*fleet.HostView, *capacity.Demand){
		"":                  func(*fleet.HostView, *capacity.Demand) {},
		"for 24 hours":      func(h *fleet.HostView, _ *capacity.Demand) { h.Allocated = now.Add(-time.Hour) },
		"being scrubbed":    func(h *fleet.HostView, _ *capacity.Demand) { h.Readiness = fleet.Scrubbing },
		"occupied by i-1":   func(h *fleet.HostView, _ *capacity.Demand) { h.Instances = []fleet.InstanceID{"i-1"} },
		"operation 7f3k2m":  func(h *fleet.HostView, _ *capacity.Demand) { h.ClaimedBy = "7f3k2m" },
		"needs it to start": func(_ *fleet.HostView, d *capacity.Demand) { d.Stopped = []fleet.Instance{stopped} },
		`the group "ci"`:    func(_ *fleet.HostView, d *capacity.Demand) { d.Short = map[fleet.HostID]string{"h-1": "ci"} },
		"1 host warm":       func(_ *fleet.HostView, d *capacity.Demand) { d.Warm = map[string]int{"build": 1} },
	} {
		host, demand := fleet.HostView{Host: fleet.Host{ID: "h-1", Type: "mac2.metal", Tags: fleet.Tags{fleet.TagPool: "build"}}}, capacity.Demand{}
		change(&host, &demand)
		if hold := capacity.ReleaseHold(host, fleet.Hosts{host}, demand, now); (hold == nil) != (want == "") || hold != nil && !strings.Contains(hold.Reason, want) {
			t.Errorf("got %+v, want %q", hold, want)
		}
	}
}
