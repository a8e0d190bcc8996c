package report

import "fmt"

// Bars are a chart with one bar for each row, each in the same parts.
type Bars struct {
	Title string
	Parts []BarPart
	Rows  []Bar
	// Word writes a number with its unit.
	Word func(float64) string
}

// A BarPart borrows the pattern of one of the timeline's activities.
type BarPart struct{ Name, Pattern string }

// A Bar has a value for each part.
type Bar struct {
	Name   string
	Values []float64
}

func (b Bar) total() (sum float64) {
	for _, value := range b.Values {
		sum += value
	}
	return sum
}

func (m *markup) bars(b Bars) {
	longest := 0.0
	for _, row := range b.Rows {
		longest = max(longest, row.total())
	}
	if longest == 0 {
		return
	}
	m.add("<h2>%s</h2>\n<p class=\"legend\">", b.Title)
	for _, part := range b.Parts {
		m.add(`<span><i class="%s"></i>%s</span> `, part.Pattern, part.Name)
	}
	m.add("</p>\n")
	for _, row := range b.Rows {
		m.add(`<div class="row lane bar"><div class="name" title="%[1]s">%[1]s</div><div class="track">`, row.Name)
		left := 0.0
		for n, value := range row.Values {
			if part := b.Parts[n]; value > 0 {
				m.add(`<div class="span %s" style="left:%s%%;width:%s%%" role="img" title="%s"></div>`, part.Pattern, percent(left, longest), percent(value, longest), fmt.Sprintf("%s: %s", part.Name, b.Word(value)))
			}
			left += value
		}
		m.add("</div><div class=\"sum\">%s</div></div>\n", b.Word(left))
	}
}
