package report

import (
	_ "embed"
	"fmt"
	"html"
	"slices"
	"strings"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/sim/timeline"
)

//go:embed page.css
var pageStyle string

// A Page is some charts, with what is to be said around them.
type Page struct {
	Title, Subtitle string
	// Verdict stands out above all else.
	Verdict Cell
	Chart   timeline.Chart
	Bars    []Bars
	// Sections follow the charts.
	Sections []Section
}

// A Section is a table. Without a header, each row begins with its label.
type Section struct {
	Title  string
	Header []string
	Rows   [][]Cell
}

// markup is a page that is being written. html/template would do, but its use
// of reflection makes the linker keep every method of the AWS SDK's clients.
type markup struct{ strings.Builder }

// add writes a format that is ours, with values that may be anyone's.
func (m *markup) add(format string, values ...string) {
	escaped := make([]any, len(values))
	for n, value := range values {
		escaped[n] = html.EscapeString(Clean(value))
	}
	fmt.Fprintf(m, format, escaped...)
}

var toneClasses = map[Tone]string{Strong: "strong", Faint: "faint", Good: "good", Caution: "caution", Bad: "bad"}

// HTML is the page as one file, which has no script and loads nothing.
func (p Page) HTML() []byte {
	m := &markup{}
	m.add(`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>%s</title>
`, p.Title)
	m.WriteString("<style>\n" + pageStyle + "</style>\n</head>\n<body>\n")
	m.add("<h1>%s</h1>\n<p class=\"faint\">%s</p>\n<p class=\"verdict %s\">%s</p>\n", p.Title, p.Subtitle, toneClasses[p.Verdict.Tone], p.Verdict.Text)
	if p.Chart.Length > 0 && len(p.Chart.Lanes) > 0 {
		m.capacity(p.Chart)
		m.lanes(p.Chart)
	}
	for _, bars := range p.Bars {
		m.bars(bars)
	}
	for _, section := range p.Sections {
		m.section(section)
	}
	m.add("</body>\n</html>\n")
	return []byte(m.String())
}

func percent[Number int | float64 | time.Duration](part, whole Number) string {
	return fmt.Sprintf("%.3f", 100*float64(part)/float64(whole))
}

func (m *markup) capacity(c timeline.Chart) {
	top := max(c.Highest(), c.Floor, 1)
	height := func(n int) string { return percent(top-n, top) }
	line := "M0 " + height(c.Capacity[0].InService)
	for _, level := range c.Capacity[1:] {
		line += "H" + percent(level.At, c.Length) + "V" + height(level.InService)
	}
	summary := fmt.Sprintf("%d at first, %d at the lowest", c.Capacity[0].InService, c.Lowest())
	if c.Floor > 0 {
		summary += fmt.Sprintf("; the dashed line is the floor of %d", c.Floor)
	}
	m.add("<h2>In service <small>%s</small></h2>\n<div class=\"row capacity\"><div class=\"name\">", summary)
	for _, n := range slices.Compact([]int{0, top}) {
		m.add(`<span style="top:%s%%">%s</span>`, height(n), fmt.Sprint(n))
	}
	if c.Floor > 0 {
		m.add(`<span class="floor" style="top:%s%%">floor %s</span>`, height(c.Floor), fmt.Sprint(c.Floor))
	}
	m.add(`</div><svg viewBox="0 0 100 100" preserveAspectRatio="none" role="img" aria-label="Instances in service: %s">`, summary)
	m.add(`<path class="area" d="%[1]sH100V100H0Z"/><path class="curve" d="%[1]sH100"/>`, line)
	if c.Floor > 0 {
		m.add(`<path class="floor" d="M0 %sH100"/>`, height(c.Floor))
	}
	m.add("</svg></div>\n")
	m.axis(c.Length)
}

func (m *markup) axis(length time.Duration) {
	const mostTicks = 8
	step := (length / mostTicks).Truncate(24*time.Hour) + 24*time.Hour
	for _, minutes := range []int{720, 360, 240, 120, 60, 30, 15, 10, 5, 2, 1} {
		if shorter := time.Duration(minutes) * time.Minute; length/shorter < mostTicks {
			step = shorter
		}
	}
	m.add(`<div class="row axis" aria-hidden="true"><div></div><div class="track">`)
	for at := time.Duration(0); at < length*19/20; at += step {
		m.add(`<span style="left:%s%%">%s</span>`, percent(at, length), strings.Replace(Elapsed(at), "h0m", "h", 1))
	}
	m.add("</div></div>\n")
}

// Elapsed words a time since the start.
func Elapsed(d time.Duration) string {
	if d == 0 {
		return "0m"
	}
	return fleet.Span(d)
}

func (m *markup) lanes(c timeline.Chart) {
	m.add("<h2>Hosts</h2>\n<p class=\"legend\">")
	for _, activity := range timeline.Activities {
		if c.Shows(activity) {
			m.add(`<span><i class="%[1]s"></i>%[1]s</span> `, string(activity))
		}
	}
	m.add("</p>\n")
	for _, lane := range c.Lanes {
		m.add(`<div class="row lane"><div class="name">%s</div><div class="track">`, lane.Name)
		for _, s := range lane.Spans {
			text := strings.TrimSpace(fmt.Sprintf("%s %s from %s to %s", s.Instance, s.Activity, Elapsed(s.From), Elapsed(s.To)))
			m.add(`<div class="span %[1]s" style="left:%[2]s%%;width:%[3]s%%" role="img" title="%[4]s"><b>%[1]s</b></div>`,
				string(s.Activity), percent(s.From, c.Length), percent(s.To-s.From, c.Length), text)
		}
		m.add("</div></div>\n")
	}
	m.axis(c.Length)
}

func (m *markup) section(s Section) {
	if len(s.Rows) == 0 {
		return
	}
	m.add("<h2>%s</h2>\n<div class=\"wide\"><table>\n", s.Title)
	if len(s.Header) > 0 {
		m.add("<tr>")
		for _, title := range s.Header {
			m.add(`<th scope="col">%s</th>`, title)
		}
		m.add("</tr>\n")
	}
	for _, row := range s.Rows {
		m.add("<tr>")
		for _, cell := range row {
			m.add(`<td class="%s">%s</td>`, toneClasses[cell.Tone], cell.Text)
		}
		m.add("</tr>\n")
	}
	m.add("</table></div>\n")
}
