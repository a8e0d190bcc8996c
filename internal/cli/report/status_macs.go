package report

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/macwarden/macwarden/internal/client"
	"github.com/macwarden/macwarden/internal/fleet"
)

// nameColumns is what is left of a line for a name.
const nameColumns = 18

// showMacs lists the Macs by name. Of too many, it lists only those that are not simply serving.
func (s Screen) showMacs(status *client.Status, most int) {
	shown := status.Instances
	if len(shown) > most {
		shown = mostNotable(shown, most)
	}
	// Each group has a header of its own, in one table so that the columns line up.
	var rows [][]Cell
	for i, mac := range shown {
		if i == 0 || mac.Group != shown[i-1].Group {
			title := "STANDALONE"
			if mac.Group != "" {
				title = shorten("NAME IN "+mac.Group, nameColumns)
			}
			rows = append(rows, headerCells(title, "INSTANCE", "HOST", "IMAGE", "MACOS", "NOW"))
		}
		row := Cells(shortenName(mac.Name, nameColumns), string(mac.ID), string(mac.Host), imageEnd(mac.Image), shorten(mac.MacOS, 7))
		rows = append(rows, append(row, activityCell(mac)))
	}
	if len(rows) > 0 {
		s.table("", rows, "-")
	}
	if len(shown) == len(status.Instances) {
		return
	}
	counts := map[string]int{}
	for _, mac := range status.Instances {
		counts[activityCell(mac).Text]++
	}
	var parts []string
	for _, activity := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprintf("%d %s", counts[activity], strings.ReplaceAll(activity, ",", " and")))
	}
	s.wrapped(Faint, "", "%d of %d Macs are listed; --all lists every one. In all: %s.", len(shown), len(status.Instances), strings.Join(parts, ", "))
}

// mostNotable keeps the order of the Macs that it picks.
func mostNotable(macs []client.InstanceRow, most int) []client.InstanceRow {
	rank := func(mac client.InstanceRow) int {
		return slices.Index([]bool{mac.Activity == client.Failing, mac.Activity != client.Serving && mac.Activity != client.Parked, mac.Activity == client.Parked, true}, true)
	}
	ranked, picked := slices.SortedStableFunc(slices.Values(macs), func(a, b client.InstanceRow) int { return rank(a) - rank(b) }), map[fleet.InstanceID]bool{}
	for _, mac := range ranked[:most] {
		picked[mac.ID] = mac.Activity != client.Serving
	}
	return slices.DeleteFunc(slices.Clone(macs), func(mac client.InstanceRow) bool { return !picked[mac.ID] })
}

func activityCell(mac client.InstanceRow) Cell {
	cell := Cell{string(mac.Activity), Caution}
	switch {
	case mac.Activity == client.Failing:
		cell.Tone = Bad
	case mac.Activity == client.Parked:
		cell.Tone = Faint
	case mac.Activity == client.Serving && mac.Outdated:
		cell.Tone = Plain
	case mac.Activity == client.Serving:
		cell.Tone = Good
	}
	if mac.Outdated {
		cell.Text += ", outdated"
	}
	return cell
}

// shortenName keeps the end of a name too, where a fleet's Macs differ.
func shortenName(name string, columns int) string {
	const end = 7
	if name = Clean(name); lipgloss.Width(name) <= columns {
		return name
	}
	return shorten(name, columns-end) + ansi.TruncateLeft(name, lipgloss.Width(name)-end+1, "")
}

// imageEnd is enough of an id to find it in the table of images.
func imageEnd(id fleet.ImageID) string {
	if id == "" {
		return ""
	}
	return "…" + string(id[max(0, len(id)-6):])
}

func (s Screen) showImages(status *client.Status, most int) {
	var rows [][]Cell
	for _, image := range status.Images {
		name := Cell{Text: shorten(image.Name, 58)}
		if image.Gone {
			name = Cell{"(deregistered)", Faint}
		}
		rows = append(rows, append(Cells(string(image.ID), shorten(image.MacOS, 7), strconv.Itoa(image.Instances)), name))
	}
	s.firstRows(most, []string{"IMAGE", "MACOS", "MACS", "NAME"}, rows)
}
