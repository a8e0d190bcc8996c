package report

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"charm.land/lipgloss/v2"

	"github.com/macwarden/macwarden/internal/client"
	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/steps/roots"
	"github.com/macwarden/macwarden/internal/wording"
)

// Dollars words a price.
func Dollars(usd float64) string { return fmt.Sprintf("$%.2f", usd) }

func age(d time.Duration) string {
	if days := int(d.Hours() / 24); days >= 2 {
		return fmt.Sprintf("%dd", days)
	}
	return fleet.Span(max(d, 0))
}

// statusColumns is the width that a status keeps within.
const statusColumns = 100

// mostRows is how many Macs, hosts or roots a status lists unless it is asked for all.
const mostRows = 30

// Status shows the fleet at a glance. With all, it leaves out no row.
func (s Screen) Status(status *client.Status, all bool) {
	most := mostRows
	if all {
		most = math.MaxInt
	}
	var sections []string
	for _, show := range []func(Screen){
		func(s Screen) { s.showNotices(status) },
		func(s Screen) { s.showGroups(status) },
		func(s Screen) { s.showOperations(status) },
		func(s Screen) { s.showMacs(status, most) },
		func(s Screen) { s.showImages(status, most) },
		func(s Screen) { s.showHosts(status, most) },
		func(s Screen) { s.showIdle(status) },
		func(s Screen) { s.showRoots(status, most) },
	} {
		var section strings.Builder
		if show(Screen{Out: &section, Colour: s.Colour}); section.Len() > 0 {
			sections = append(sections, section.String())
		}
	}
	fmt.Fprint(s.Out, strings.Join(sections, "\n"))
}

// wrapped writes sentences within the width of a status.
func (s Screen) wrapped(tone Tone, indent, format string, args ...any) {
	line := indent
	for word := range strings.FieldsSeq(Clean(fmt.Sprintf(format, args...))) {
		if line != indent && lipgloss.Width(line+word) > statusColumns {
			s.Say(tone, "%s", strings.TrimRight(line, " "))
			line = indent
		}
		line += shorten(word, statusColumns-len(indent)) + " "
	}
	s.Say(tone, "%s", strings.TrimRight(line, " "))
}

// firstRows writes a table, and says how many of its rows it has left out.
func (s Screen) firstRows(most int, header []string, rows [][]Cell) {
	if len(rows) > 0 {
		s.Table("", header, rows[:min(most, len(rows))])
	}
	if len(rows) > most {
		s.Say(Faint, "and %d more, which --all lists", len(rows)-most)
	}
}

func (s Screen) showNotices(status *client.Status) {
	if status.Paused {
		s.Say(Caution, "The stack is paused, and begins nothing by itself until: macwarden unpause")
	}
	if len(status.Unread) > 0 {
		s.wrapped(Caution, "", "Parts are missing, because you may not call %s.", fleet.List(status.Unread))
	}
	if len(status.Hosts)+len(status.Instances)+len(status.Groups) == 0 {
		s.Say(Plain, "No hosts in %s.", status.Region)
	}
}

func (s Screen) showGroups(status *client.Status) {
	var rows [][]Cell
	for _, group := range status.Groups {
		serving, outdated := Cell{fmt.Sprintf("%d of %d", group.InService, group.Desired), Good}, Cell{Text: strconv.Itoa(group.Outdated)}
		if group.InService < group.Desired {
			serving.Tone = Caution
		}
		if group.Outdated > 0 {
			outdated.Tone = Caution
		}
		rows = append(rows, append([]Cell{{Text: shorten(group.Name, 30)}, serving, outdated}, Cells(string(group.Image), shorten(group.Type, 20))...))
	}
	s.firstRows(len(rows), []string{"GROUP", "IN SERVICE", "OUTDATED", "SHOULD RUN", "TYPE"}, rows)
	for _, group := range status.Groups {
		if group.Problem != "" {
			s.wrapped(Caution, "", "Which members of %q are outdated is not known. %s", group.Name, group.Problem)
		}
	}
}

// rolloutLines gives the progress of each running operation, but for the relaunches that are part of a rollout.
func rolloutLines(status *client.Status) (views []client.View, lines []string) {
	for _, v := range status.Operations {
		if v.Parent == "" || !status.Of.Everything() {
			views, lines = append(views, v), append(lines, fmt.Sprintf("%s of %s (operation %s): %s.", fleet.Capital(string(v.Kind)), v.Target, v.ID, progressOf(v)))
		}
	}
	return views, lines
}

func (s Screen) showOperations(status *client.Status) {
	views, lines := rolloutLines(status)
	for i, v := range views {
		s.wrapped(Strong, "", "%s", lines[i])
		if !status.Of.Everything() {
			s.wrapped(Plain, "  ", "Started %s by %s.", fleet.Moment(v.Started), cmp.Or(v.StartedBy, "an earlier macwarden"))
		}
		if v.AwaitedApproval() != nil {
			approve, undo := v.HowToAnswer()
			s.Say(Caution, "  %s\n  %s", wording.Text(approve), wording.Text(undo))
		} else if v.Interrupted {
			s.Say(Caution, "  Continue with: macwarden ops resume %s", v.ID)
		}
	}
	for _, group := range status.Groups {
		if id := group.Operation; id != "" && !slices.ContainsFunc(views, func(v client.View) bool { return v.ID == id }) {
			s.wrapped(Caution, "", "Operation %s has the group %q, and its record is on another machine or engine.", id, group.Name)
		}
	}
}

// showHosts lists those that were named, and those that no Mac above stands for.
func (s Screen) showHosts(status *client.Status, most int) {
	var rows [][]Cell
	outdated := map[string][]fleet.HostID{}
	withMac := map[fleet.HostID]bool{}
	for _, instance := range status.Instances {
		withMac[instance.Host] = withMac[instance.Host] || instance.State.Up()
	}
	for _, h := range status.Hosts {
		if h.CannotBoot != "" {
			outdated[h.CannotBoot] = append(outdated[h.CannotBoot], h.ID)
		}
		if named := len(status.Of.Hosts)+len(status.Of.Instances) > 0; named || most == math.MaxInt || h.Readiness != fleet.Occupied || !withMac[h.ID] {
			rows = append(rows, hostCells(h, status.Now))
		}
	}
	s.firstRows(most, []string{"HOST", "TYPE", "ZONE", "READINESS", "AGE", "RELEASABLE", "POOL"}, rows)
	for _, macOS := range slices.Sorted(maps.Keys(outdated)) {
		s.wrapped(Caution, "", "The firmware of %s cannot boot macOS %s. Only a scrub updates it, so a Mac there is replaced, not swapped, to get that version.", fleet.List(outdated[macOS]), macOS)
	}
	for _, h := range status.Hosts {
		if len(h.FailedImages) > 0 {
			s.wrapped(Caution, "", "%s is avoided for %s, which failed on it and boots elsewhere.", h.ID, fleet.List(h.FailedImages))
		}
		if h.Operation != "" && !withMac[h.ID] {
			s.wrapped(Plain, "", "Operation %s is counting on %s.", h.Operation, h.ID)
		}
	}
}

func hostCells(h client.HostRow, now time.Time) []Cell {
	release := "now"
	if wait := h.ReleasableAt.Sub(now); h.Readiness == fleet.Released {
		release = ""
	} else if wait > 0 {
		release = "in " + fleet.Span(wait)
	} else if len(h.Instances) > 0 {
		release = "once empty"
	}
	allocated := age(now.Sub(h.Allocated))
	if h.Allocated.IsZero() {
		// Saved output may leave it out.
		allocated, release = "", ""
	}
	return append(append(Cells(string(h.ID), shorten(h.Type, 18), shorten(h.Zone, 15)), ReadinessCell(h.Readiness)), Cells(allocated, release, shorten(h.Pool, 9))...)
}

func (s Screen) showIdle(status *client.Status) {
	idle, unpriced, total := 0, 0, 0.0
	for _, h := range status.Hosts {
		if h.Idle {
			idle, total = idle+1, total+h.CostPerDay
			if h.CostPerDay == 0 {
				unpriced++
			}
		}
	}
	var costs []string
	if total > 0 {
		costs = append(costs, Dollars(total))
	}
	if unpriced > 0 {
		costs = append(costs, fmt.Sprintf("%d host-hours", 24*unpriced))
	}
	if idle > 0 {
		s.Say(Caution, "%s: %s a day. To let one go: macwarden hosts release HOST", fleet.Count(idle, "idle host"), fleet.List(costs))
	}
}

func (s Screen) showRoots(status *client.Status, most int) {
	const mostInAStatus = 5
	kept := status.KeptRoots
	if most != math.MaxInt {
		kept = kept[:min(len(kept), mostInAStatus)]
	}
	if s.Roots(kept, status.Now); len(kept) < len(status.KeptRoots) {
		s.Say(Faint, "and %d more, which macwarden roots list shows", len(status.KeptRoots)-len(kept))
	}
	if spare := slices.IndexFunc(kept, func(root roots.Root) bool { return root.NeededBy == "" }); spare >= 0 {
		s.Say(Plain, "To delete one: macwarden roots delete %s", kept[spare].ID)
	}
}

// Roots lists kept roots.
func (s Screen) Roots(kept []roots.Root, now time.Time) {
	var rows [][]Cell
	for _, root := range kept {
		cost, since := fmt.Sprintf("%d GiB-months", root.GiB), ""
		if root.CostPerMonth > 0 {
			cost = Dollars(root.CostPerMonth)
		}
		if !root.KeptSince.IsZero() {
			since = age(now.Sub(root.KeptSince))
		}
		rows = append(rows, Cells(string(root.ID), shorten(root.From, 19), fmt.Sprintf("%d GiB %s", root.GiB, root.Type), since, cost))
	}
	s.firstRows(len(rows), []string{"KEPT ROOT", "OF", "SIZE", "KEPT FOR", "A MONTH"}, rows)
	for _, root := range kept {
		if root.NeededBy != "" {
			s.wrapped(Caution, "", "Keep %s: operation %s has not finished, and needs it to roll back.", root.ID, root.NeededBy)
		}
	}
}
