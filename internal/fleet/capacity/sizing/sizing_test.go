package sizing_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/capacity/sizing"
	"github.com/macwarden/macwarden/internal/fleet/weekly"
)

func at(text string) time.Time {
	moment, err := time.Parse(time.RFC3339, text)
	if err != nil {
		panic(err)
	}
	return moment
}

var noon = at("2030-01-07T12:00:00Z")

func TestAScheduleFollowsTheClocksAndSkipsHolidays(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	if err != nil {
		t.Fatal(err)
	}
	office, _ := weekly.Parse("Mon-Fri 09:00-18:00")
	night, _ := weekly.Parse("Sat 22:00-04:00")
	p := sizing.Policy{Zone: berlin, Lead: time.Hour, Schedule: []sizing.Shift{{When: office, Macs: 8}, {When: night, Macs: 3}}, Holidays: [][2]string{{"2030-04-02", "2030-04-03"}}}
	for moment, want := range map[string]int{
		"2030-03-29T06:59:00Z": 0, "2030-03-29T07:00:00Z": 8, "2030-03-29T16:59:00Z": 8, "2030-03-29T17:00:00Z": 0,
		// Summer time begins in this night, which is an hour shorter.
		"2030-03-31T01:59:00Z": 3, "2030-03-31T02:00:00Z": 0,
		"2030-04-01T05:59:00Z": 0, "2030-04-01T06:00:00Z": 8, "2030-04-01T16:00:00Z": 0,
		"2030-04-02T12:00:00Z": 0, "2030-04-03T12:00:00Z": 0, "2030-04-04T12:00:00Z": 8,
	} {
		if got := p.Scheduled(at(moment)).Macs; got != want {
			t.Errorf("at %s the schedule wants %d Macs, not %d", moment, got, want)
		}
	}
}

func TestNoDecisionPassesMaxHostsOrLetsAYoungHostGo(t *testing.T) {
	random, acted := rand.New(rand.NewPCG(1, 1)), map[string]int{}
	for range 20_000 {
		p := sizing.Policy{MaxHosts: random.IntN(9), Queue: random.IntN(2) == 0, Follow: random.IntN(4) == 0}
		p.Min, p.KeepHosts = random.IntN(p.MaxHosts+1), random.IntN(p.MaxHosts+1)
		g := sizing.Group{Size: fleet.Size{Desired: random.IntN(12), Max: 12}, Rollout: random.IntN(5) == 0, Peaks: sizing.Peaks{Last: noon, Jobs: []int{0, 0, 0}}}
		if jobs := random.IntN(3) * random.IntN(500); p.Queue {
			g.Queue = sizing.Queue{Known: random.IntN(3) > 0, Now: jobs, Lasting: jobs}
		}
		for n := range random.IntN(10) {
			g.Hosts = append(g.Hosts, sizing.Host{ID: fleet.HostID(fmt.Sprint(n)), Use: sizing.Use(random.IntN(7)), Allocated: noon.Add(-time.Duration(random.IntN(48)) * time.Hour), Stays: random.IntN(6) == 0})
		}
		d := p.Decide(g, noon)
		going := slices.Clone(d.Release)
		for _, host := range d.ToRetire(g, func(fleet.InstanceID) bool { return true }) {
			going = append(going, host.ID)
		}
		mustStay := slices.ContainsFunc(g.Hosts, func(h sizing.Host) bool {
			return slices.Contains(going, h.ID) && (h.Stays || noon.Sub(h.Allocated) < 24*time.Hour)
		})
		frozen := g.Rollout || p.Queue && !g.Queue.Known
		if d.Buy > 0 && len(g.Hosts)+d.Buy > p.MaxHosts || mustStay || len(going) > 0 && (frozen || len(g.Hosts)-len(going) < p.KeepHosts) || p.Follow && d.Retire > 0 {
			t.Fatalf("%+v decides %+v for %+v", p, d, g)
		}
		acted["buy"], acted["release"], acted["retire"] = acted["buy"]+d.Buy, acted["release"]+len(d.Release), acted["retire"]+d.Retire
	}
	if min(acted["buy"], acted["release"], acted["retire"]) == 0 {
		t.Errorf("some decision was never made: %v", acted)
	}
}

func TestAHostCountsWhileReadsDisagreeAboutIt(t *testing.T) {
	// The group no longer lists the member that its host still does, and EC2 has yet to list a new host.
	leaving := fleet.HostView{Host: fleet.Host{ID: "h-old", Instances: []fleet.InstanceID{"i-gone"}}, HostHistory: fleet.HostHistory{Readiness: fleet.Occupied}}
	stranger := fleet.HostView{Host: fleet.Host{ID: "h-taken", Instances: []fleet.InstanceID{"i-other"}}, HostHistory: fleet.HostHistory{Readiness: fleet.Occupied}}
	s := sizing.Survey{Group: fleet.Group{Name: "ci", Size: fleet.Size{Max: 9}}, Hosts: fleet.Hosts{leaving, stranger}, State: sizing.State{
		LastMacs: map[fleet.HostID]fleet.InstanceID{"h-old": "i-gone", "h-taken": "i-earlier"}, Bought: []sizing.Purchase{{Host: "h-new", At: noon}},
	}}
	s.State.Update(s.Hosts, nil, noon)
	if d := (sizing.Policy{MaxHosts: 3, Min: 3}).Decide(s.Judge(sizing.Queue{}, noon), noon); d.Buy != 1 {
		t.Errorf("%d hosts are bought, want 1", d.Buy)
	}
}

func TestAQueueIsTheSumOfMetricsThatComeAtOtherTimes(t *testing.T) {
	ago := func(minutes int, value float64) fleet.Point {
		return fleet.Point{At: noon.Add(-time.Duration(minutes) * time.Minute), Value: value}
	}
	for name, c := range map[string]struct {
		metrics [][]fleet.Point
		want    sizing.Queue
	}{
		"every five minutes": {[][]fleet.Point{{ago(7, 2), ago(2, 3)}, {ago(6, 4), ago(1, 4.5)}}, sizing.Queue{Known: true, Now: 8, Lasting: 6}},
		"a spike":            {[][]fleet.Point{{ago(6, 1), ago(3, 1), ago(2, 1), ago(1, 1e30)}}, sizing.Queue{Known: true, Now: 1_000_000, Lasting: 1}},
		"one is missing":     {[][]fleet.Point{{ago(6, 2), ago(1, 2)}, nil}, sizing.Queue{Now: 2, Lasting: 2}},
		"stale":              {[][]fleet.Point{{ago(11, 0)}}, sizing.Queue{}},
	} {
		if got := sizing.QueueOf(c.metrics, noon); got != c.want {
			t.Errorf("%s gives %+v, want %+v", name, got, c.want)
		}
	}
}
