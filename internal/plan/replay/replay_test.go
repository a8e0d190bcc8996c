package replay_test

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/capacity/sizing"
	"github.com/macwarden/macwarden/internal/plan/replay"
)

var monday = time.Date(2030, 1, 7, 0, 0, 0, 0, time.UTC)

const plain = "queued,duration\n2030-01-07T09:30:00Z,12m30s\n"

func TestACSVIsReadHoweverItWasSaved(t *testing.T) {
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("Queued\tMinutes\r\n2030-01-07 10:30\t12.5\r\n")
	for _, text := range []string{
		plain, wide, "\ufeff" + strings.ReplaceAll(plain, "\n", "\r"),
		"sep=;\r\nName;Queued at;Duration (minutes)\r\nCaf\xe9;07.01.2030 10:30;12,5\r\n;;\r\n",
		`"created_at", "started_at", "finished_at"` + "\n" + `"2030-01-07 09:30:00 UTC", "2030-01-07T10:40:00.000+01:00", "2030/1/7 10:52:30 AM"`,
		"duration,queued,note\n0:12:30,2030-01-07 10:30:00,\"two\nlines\"\n",
	} {
		d, err := replay.ReadCSV([]byte(text), time.FixedZone("", 3600))
		want := replay.Job{Queued: monday.Add(570 * time.Minute), Takes: 750 * time.Second}
		if err != nil || !slices.Equal(d.Jobs, []replay.Job{want}) || !d.From.Equal(monday) {
			t.Errorf("%q gives %v, %v", text, d, err)
		}
	}
}

func TestACSVThatCouldBeMisreadIsRefusedWithTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"": "its first row has to name the columns", "queued,duration\n": "it has no builds", "PK\x03\x04\x00": "this is a workbook",
		"queued,duration\n1/7/2030 9:30,5m":                                           `line 2: queued is "1/7/2030 9:30"`,
		"queued,duration\n2030-01-07 09:30,12:30":                                     `line 2: duration is "12:30"`,
		"queued,duration\n2030-01-07 09:30,750":                                       "call the column minutes or seconds",
		"queued;seconds\n2030-01-07 09:30;1,250":                                      "no separator between thousands",
		"queued,minutes\n2030-01-07 09:30,12,5":                                       "line 2: it has 3 cells",
		"queued,created_at,minutes\n":                                                 "mean the same",
		plain + "2030-06-07 09:30,5m":                                                 "more than 92 days",
		plain + "\"2030-01-07 09:30,5m":                                               "line 3",
		"queued,started,finished\n2030-01-07 09:30,2030-01-07 09:30,2030-01-07 09:00": "the build takes -30m",
	} {
		if _, err := replay.ReadCSV([]byte(text), time.UTC); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", text, err, want)
		}
	}
}

func FuzzReadCSV(f *testing.F) {
	f.Add([]byte(plain))
	f.Fuzz(func(t *testing.T, data []byte) {
		d, err := replay.ReadCSV(data, time.UTC)
		if err == nil && slices.ContainsFunc(d.Jobs, func(j replay.Job) bool { return j.Takes < 0 || j.Queued.Before(d.From) || !j.Queued.Before(d.Until) }) {
			t.Errorf("a build is outside its period: %v", d)
		}
	})
}

func TestBuildsFromAQueueKeepItsWorkAndItsArrivals(t *testing.T) {
	series := func(jobs ...int) (samples []sizing.Sample) {
		for n, count := range jobs {
			samples = append(samples, sizing.Sample{At: monday.Add(time.Duration(n) * time.Minute), Jobs: count})
		}
		return samples
	}
	// Three builds of two minutes come at once, and one Mac runs them in turn.
	d, err := replay.FromQueue(series(0, 2, 2, 1, 1, 0, 0, 0), series(0, 1, 1, 1, 1, 1, 1, 0))
	if want := slices.Repeat([]replay.Job{{Queued: monday.Add(time.Minute), Takes: 2 * time.Minute}}, 3); err != nil || !slices.Equal(d.Jobs, want) {
		t.Errorf("got %v, %v", d.Jobs, err)
	}
}

func TestASavingsPlanCoversTheHostsThatAreBilledMostOfTheTime(t *testing.T) {
	// One Mac is always busy, and two more are for an hour of the week.
	d := replay.Demand{From: monday, Until: monday.AddDate(0, 0, 7)}
	for hour := range 7 * 24 {
		job := replay.Job{Queued: monday.Add(time.Duration(hour) * time.Hour), Takes: time.Hour}
		if d.Jobs = append(d.Jobs, job); hour == 30 {
			d.Jobs = append(d.Jobs, job, job)
		}
	}
	c := replay.Comparison{Price: 1, Discount: 50}
	c.Compare(d, &sizing.Policy{MaxHosts: 3, Min: 1, Queue: true}, fleet.UsualDurations("mac2.metal"))
	own, always := c.Options[0], c.Options[1]
	// One of the two new hosts takes the old one's place, so only the other adds its 24 hours.
	if own.PlanHosts != 1 || own.BilledHours < 168+24 || own.BilledHours > 168+27 || math.Round(own.USD-own.PlanUSD) != 84 || own.WaitMax < 12 {
		t.Errorf("the queue policy gives %+v", own)
	}
	if c.Peak != 3 || always.BilledHours != 504 || always.PlanHosts != 3 || always.PlanUSD != 252 {
		t.Errorf("always on gives %+v", always)
	}
}
