package report

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/macwarden/macwarden/internal/client"
	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/usage"
)

var costParts = []BarPart{{"serving", "serving"}, {"empty", "down"}, {"held by the 24 hours", "draining"}, {"unknown", "scrubbing"}}

func partsOf(s usage.Split) []float64 { return []float64{s.Serving, s.Empty, s.Held, s.Unknown} }

func costTitle(c client.Cost) string {
	return fmt.Sprintf("Mac hosts in %s from %s to %s (UTC), at On-Demand prices", c.Region, c.From.Format(time.DateOnly), c.Until.Add(-1).Format(time.DateOnly))
}

func costTable(c client.Cost) Section {
	table := Section{Title: "Host-hours", Header: []string{"GROUP", "POOL", "TYPE", "SERVING", "EMPTY", "HELD", "UNKNOWN", "HOURS", "COST"}}
	row := func(line usage.Line, tone Tone) []Cell {
		cells := Cells(line.Group, line.Pool, line.Type)
		for _, hours := range append(partsOf(line.Hours), line.Hours.Total()) {
			cells = append(cells, Cell{fmt.Sprintf("%.1f", hours), tone})
		}
		if line.USD == nil {
			return append(cells, Cell{})
		}
		return append(cells, Cell{Dollars(line.USD.Total()), tone})
	}
	for _, line := range c.Lines {
		table.Rows = append(table.Rows, row(line, Plain))
	}
	if len(c.Lines) > 1 {
		total := row(c.Total, Strong)
		total[0] = Cell{"Total", Strong}
		table.Rows = append(table.Rows, total)
	}
	return table
}

func costSentences(c client.Cost) (sentences []string) {
	if usd := c.Total.USD; usd != nil && usd.Total() > usd.Unknown {
		sentences = append(sentences, fmt.Sprintf("%s went on serving, %s on empty hosts, and %s on hosts that only the 24-hour minimum held.", Dollars(usd.Serving), Dollars(usd.Empty), Dollars(usd.Held)))
	}
	switch roots := c.Roots; {
	case roots.PerMonth > 0:
		sentences = append(sentences, fmt.Sprintf("%s of %d GiB cost %s more in this period, and %s a month from now on.", fleet.Count(roots.Count, "kept root"), roots.GiB, Dollars(roots.USD), Dollars(roots.PerMonth)))
	case roots.Count > 0:
		sentences = append(sentences, fmt.Sprintf("The price of %s of %d GiB is not known.", fleet.Count(roots.Count, "kept root"), roots.GiB))
	}
	return sentences
}

// Cost shows a bill.
func (s Screen) Cost(c client.Cost) {
	s.Say(Strong, "%s\n", costTitle(c))
	if table := costTable(c); len(table.Rows) > 0 {
		s.Table("", table.Header, table.Rows)
	} else {
		s.Say(Plain, "No Mac host is known to have been billed.")
	}
	for _, sentence := range costSentences(c) {
		s.Paragraph(Plain, sentence)
	}
	s.Paragraph(Caution, c.Advice)
	for _, limit := range c.Limits {
		s.Paragraph(Faint, limit)
	}
}

// CostPage is a bill as a page.
func CostPage(c client.Cost) Page {
	unit, word, split := "Host-hours", func(hours float64) string { return fmt.Sprintf("%.0f h", hours) }, func(l usage.Line) usage.Split { return l.Hours }
	if c.Total.USD != nil {
		unit, word, split = "Dollars", Dollars, func(l usage.Line) usage.Split { return *l.USD }
	}
	bars := func(title string, lines []usage.Line) Bars {
		chart := Bars{Title: unit + title, Parts: costParts, Word: word}
		for _, line := range lines {
			names := slices.DeleteFunc([]string{line.Date, line.Group, line.Pool, line.Type}, func(name string) bool { return name == "" })
			chart.Rows = append(chart.Rows, Bar{strings.Join(names, ", "), partsOf(split(line))})
		}
		return chart
	}
	page := Page{
		Title: costTitle(c), Subtitle: strings.Join(costSentences(c), " "), Verdict: Cell{cmp.Or(c.Advice, "No waste is known."), Caution},
		Bars: []Bars{bars(" by group, pool and type", c.Lines), bars(" by day", c.Days)},
	}
	page.Sections = []Section{costTable(c), notes("What cannot be known", c.Limits)}
	return page
}

func notes(title string, sentences []string) Section {
	section := Section{Title: title}
	for _, sentence := range sentences {
		section.Rows = append(section.Rows, Cells(sentence))
	}
	return section
}

// CostCSV writes a row for each line of a bill, and one for the kept roots.
func CostCSV(out io.Writer, c client.Cost) error {
	rows := [][]string{{"item", "group", "pool", "type", "serving_hours", "empty_hours", "held_hours", "unknown_hours", "total_hours", "serving_usd", "empty_usd", "held_usd", "unknown_usd", "total_usd"}}
	numbers := func(s *usage.Split) []string {
		cells := make([]string, 5)
		for n, number := range append(partsOf(*cmp.Or(s, &usage.Split{})), cmp.Or(s, &usage.Split{}).Total()) {
			if s != nil {
				cells[n] = fmt.Sprintf("%.2f", number)
			}
		}
		return cells
	}
	for _, line := range c.Lines {
		rows = append(rows, slices.Concat([]string{"hosts", asText(line.Group), asText(line.Pool), asText(line.Type)}, numbers(&line.Hours), numbers(line.USD)))
	}
	if c.Roots.PerMonth > 0 {
		rows = append(rows, slices.Concat([]string{"kept roots"}, make([]string, 12), []string{fmt.Sprintf("%.2f", c.Roots.USD)}))
	}
	return csv.NewWriter(out).WriteAll(rows)
}

// formulaStart matches what a spreadsheet would run. One that splits cells at semicolons ignores the quotes.
var formulaStart = regexp.MustCompile(`(^|;)(\s*"*[=+@-])`)

// asText keeps a spreadsheet from taking a name for a formula.
func asText(name string) string { return formulaStart.ReplaceAllString(Clean(name), "$1'$2") }
