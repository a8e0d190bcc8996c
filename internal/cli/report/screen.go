// Package report shows things to people: tables, progress and pages. What it
// is given stays text, whoever wrote it.
package report

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"unicode"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"
)

// A Screen is an output stream, and what it can show.
type Screen struct {
	Out io.Writer
	// Width gives a terminal's columns. It is nil for a pipe or a file.
	Width func() int
	// Height gives its rows, and is set whenever Width is.
	Height func() int
	Colour bool
}

// A Tone is how much a piece of text should stand out. Words always say the same as it does.
type Tone int

// The tones.
const (
	Plain Tone = iota
	Strong
	Faint
	Good
	Caution
	Bad
)

var styles = map[Tone]lipgloss.Style{
	Strong:  lipgloss.NewStyle().Bold(true),
	Faint:   lipgloss.NewStyle().Faint(true),
	Good:    lipgloss.NewStyle().Foreground(lipgloss.Green),
	Caution: lipgloss.NewStyle().Foreground(lipgloss.Yellow),
	Bad:     lipgloss.NewStyle().Foreground(lipgloss.Red).Bold(true),
}

// Clean makes text harmless to a terminal, and keeps it on one line. Names and
// tags can hold escape sequences, and characters that reorder what follows.
func Clean(text string) string {
	var clean strings.Builder
	for _, r := range text {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			clean.WriteString(strings.Trim(fmt.Sprintf("%+q", r), "'"))
		} else {
			clean.WriteRune(r)
		}
	}
	return clean.String()
}

func (s Screen) paint(tone Tone, text string) string {
	if text = Clean(text); !s.Colour || tone == Plain {
		return text
	}
	return styles[tone].Render(text)
}

// eraseLine takes a terminal's cursor to the start of its line, and empties that.
const eraseLine = "\r\x1b[K"

// shorten makes text harmless, and no wider than some columns.
func shorten(text string, columns int) string {
	return ansi.Truncate(Clean(text), max(columns, 1), "…")
}

// Say writes lines of text.
func (s Screen) Say(tone Tone, format string, args ...any) {
	for line := range strings.SplitSeq(fmt.Sprintf(format, args...), "\n") {
		fmt.Fprintln(s.Out, s.paint(tone, line))
	}
}

// Paragraph writes an empty line, and then some sentences in lines that fit. It writes nothing if there are none.
func (s Screen) Paragraph(tone Tone, text string) {
	columns := 100
	if s.Width != nil {
		columns = min(columns, s.Width())
	}
	// A command stays whole, so that it can be copied.
	switch prose, command, found := strings.Cut(Clean(text), ": macwarden "); {
	case found:
		s.Say(tone, "\n%s:\n  macwarden %s", ansi.Wordwrap(prose, columns, ""), command)
	case text != "":
		s.Say(tone, "\n%s", ansi.Wordwrap(prose, columns, ""))
	}
}

// A Cell is text in a table.
type Cell struct {
	Text string
	Tone Tone
}

// Cells makes a row of plain cells.
func Cells(texts ...string) []Cell {
	row := make([]Cell, len(texts))
	for i, text := range texts {
		row[i].Text = text
	}
	return row
}

// Table writes rows in aligned columns, under a header if there is one. An
// empty cell under a header shows a dash, so that awk can count columns.
func (s Screen) Table(indent string, header []string, rows [][]Cell) {
	if len(header) == 0 {
		s.table(indent, rows, "")
		return
	}
	s.table(indent, append([][]Cell{headerCells(header...)}, rows...), "-")
}

func headerCells(titles ...string) []Cell {
	cells := Cells(titles...)
	for i := range cells {
		cells[i].Tone = Strong
	}
	return cells
}

func (s Screen) table(indent string, rows [][]Cell, empty string) {
	var widths []int
	for _, row := range rows {
		for i, cell := range row {
			if i == len(widths) {
				widths = append(widths, 1)
			}
			widths[i] = max(widths[i], lipgloss.Width(Clean(cell.Text)))
		}
	}
	for _, row := range rows {
		line := indent
		for i, cell := range row {
			cell.Text = cmp.Or(cell.Text, empty)
			line += s.paint(cell.Tone, cell.Text) + strings.Repeat(" ", widths[i]-lipgloss.Width(Clean(cell.Text))+2)
		}
		fmt.Fprintln(s.Out, strings.TrimRight(line, " "))
	}
}
