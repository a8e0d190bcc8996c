package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/macwarden/macwarden/internal/client"
)

// A StatusWatch shows one status after another. It redraws a terminal, and elsewhere prints the first status and then a line for each change.
type StatusWatch struct {
	screen Screen
	all    bool
	// last is the latest status, and facts what it says of each thing, in a line.
	last  *client.Status
	facts map[string]string
}

// WatchStatus begins to show statuses. With all, it leaves out no row that fits.
func (s Screen) WatchStatus(all bool) *StatusWatch { return &StatusWatch{screen: s, all: all} }

// Show shows the latest status.
func (w *StatusWatch) Show(status *client.Status) {
	switch facts, order := factsOf(status); {
	case w.screen.Width != nil:
		w.redraw(status, Cell{"Updated at " + status.Now.Local().Format(time.TimeOnly) + ". Ctrl-C ends this.", Faint})
	case w.last == nil:
		w.screen.Status(status, w.all)
		w.facts = facts
	default:
		for _, key := range slices.Sorted(maps.Keys(w.facts)) {
			if _, stays := facts[key]; !stays {
				w.line(status.Now, key+": no longer listed")
			}
		}
		for _, key := range order {
			if facts[key] != w.facts[key] {
				w.line(status.Now, key+": "+facts[key])
			}
		}
		w.facts = facts
	}
	w.last = status
}

// Fail says that the next status could not be read.
func (w *StatusWatch) Fail(now time.Time, message string) {
	if w.screen.Width == nil {
		w.line(now, message)
		return
	}
	w.redraw(w.last, Cell{"As it was at " + w.last.Now.Local().Format(time.TimeOnly) + ". " + message, Bad})
}

func (w *StatusWatch) line(at time.Time, text string) {
	w.screen.Say(Plain, "%s  %s", at.UTC().Format(time.RFC3339), strings.ReplaceAll(text, "\n", " "))
}

// redraw writes over the whole terminal, and never so much that it would wrap or scroll.
func (w *StatusWatch) redraw(status *client.Status, footer Cell) {
	var text strings.Builder
	Screen{Out: &text, Colour: w.screen.Colour}.Status(status, w.all)
	lines, room, width := strings.Split(strings.TrimRight(text.String(), "\n"), "\n"), max(1, w.screen.Height()-2), w.screen.Width()
	if len(lines) > room {
		footer.Text = fmt.Sprintf("%d more lines do not fit. %s", len(lines)-room, footer.Text)
	}
	frame := ansi.CursorHomePosition
	if w.last == nil {
		frame = ansi.EraseEntireScreen + frame
	}
	for _, line := range append(lines[:min(len(lines), room)], w.screen.paint(footer.Tone, footer.Text)) {
		frame += eraseLine + ansi.Truncate(line, width, "") + "\n"
	}
	fmt.Fprint(w.screen.Out, frame+ansi.EraseScreenBelow)
}

// factsOf gives a line about each group, operation, Mac and host, by what it is called. It leaves out the
// times, which would make a change of every look.
func factsOf(status *client.Status) (facts map[string]string, order []string) {
	facts = map[string]string{}
	add := func(key, format string, args ...any) {
		facts[key], order = fmt.Sprintf(format, args...), append(order, key)
	}
	for _, group := range status.Groups {
		add("group "+group.Name, "%d of %d in service, %d outdated", group.InService, group.Desired, group.Outdated)
	}
	views, _ := rolloutLines(status)
	for _, v := range views {
		v.ExpectedEnd = time.Time{}
		add(fmt.Sprintf("%s of %s (operation %s)", v.Kind, v.Target, v.ID), "%s", progressOf(v))
	}
	for _, mac := range status.Instances {
		add(strings.TrimSpace(mac.Name+" "+string(mac.ID)), "%s, on %s", activityCell(mac).Text, mac.Image)
	}
	for _, host := range status.Hosts {
		add(string(host.ID), "%s", host.Readiness)
	}
	return facts, order
}
