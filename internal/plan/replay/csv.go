package replay

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/macwarden/macwarden/internal/duration"
	"github.com/macwarden/macwarden/internal/textfile"
)

// The limits on a file of builds.
const (
	MostBytes    = 32 << 20
	mostJobs     = 200_000
	LongestRange = 92 * 24 * time.Hour
	longestJob   = 7 * 24 * time.Hour
)

// A column is what one means, whatever its title.
type column string

const queued, started, finished, takes, minutes, seconds column = "queued", "started", "finished", "duration", "minutes", "seconds"

// titles are in lower case, and have only their letters.
var titles = map[string]column{
	"queued": queued, "queuedat": queued, "createdat": queued, "started": started, "startedat": started, "finished": finished, "finishedat": finished, "completedat": finished,
	"duration": takes, "takes": takes, "minutes": minutes, "durationminutes": minutes, "seconds": seconds, "durationseconds": seconds,
}

var notALetter = regexp.MustCompile(`[^a-z]`)

// ReadCSV reads builds under a row of titles. A time with no offset is in zone.
func ReadCSV(data []byte, zone *time.Location) (Demand, error) {
	text, err := textfile.Text(data)
	if bytes.HasPrefix(data, []byte("PK\x03\x04")) {
		return Demand{}, errors.New("this is a workbook; save its sheet as CSV")
	} else if err != nil {
		return Demand{}, err
	}
	rows, columns, err := openTable(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)))
	if err != nil {
		return Demand{}, err
	}
	var jobs []Job
	for {
		cells, err := rows.Read()
		switch {
		case errors.Is(err, io.EOF):
			return demandOf(jobs)
		case err != nil:
			return Demand{}, err
		case strings.TrimSpace(strings.Join(cells, "")) == "":
			continue
		case len(jobs) == mostJobs:
			return Demand{}, fmt.Errorf("it has more than %d builds; give a shorter period", mostJobs)
		}
		job, err := row{cells, columns, zone}.job()
		if line, _ := rows.FieldPos(0); err != nil {
			return Demand{}, fmt.Errorf("line %d: %w", line, err)
		}
		jobs = append(jobs, job)
	}
}

// A header says where each column is, and how many there are.
type header struct {
	at    map[column]int
	width int
}

// openTable reads the titles. Spreadsheets part cells by commas, semicolons or tabs, and the right one is that under which the titles make sense.
func openTable(text string) (*csv.Reader, header, error) {
	if first, rest, _ := strings.Cut(text, "\n"); strings.HasPrefix(strings.Trim(first, `"`), "sep=") {
		text = "\n" + rest
	}
	for _, comma := range ",;\t" {
		rows := csv.NewReader(strings.NewReader(text))
		rows.Comma, rows.FieldsPerRecord, rows.TrimLeadingSpace = comma, -1, comma != '\t'
		cells, _ := rows.Read() // Titles that cannot be read name no column.
		h := header{map[column]int{}, len(cells)}
		for n, title := range cells {
			meaning, known := titles[notALetter.ReplaceAllString(strings.ToLower(title), "")]
			if earlier, twice := h.at[meaning]; twice {
				return nil, h, fmt.Errorf("the columns %q and %q mean the same; remove one", cells[earlier], title)
			} else if known {
				h.at[meaning] = n
			}
		}
		if h.has(queued) && (h.has(started) && h.has(finished) || h.has(takes) || h.has(minutes) || h.has(seconds)) {
			return rows, h, nil
		}
	}
	return nil, header{}, errors.New("its first row has to name the columns: queued, and either started and finished, or duration, minutes or seconds")
}

func (h header) has(c column) bool {
	_, found := h.at[c]
	return found
}

type row struct {
	cells []string
	header
	zone *time.Location
}

func (r row) cell(c column) string { return strings.TrimSpace(r.cells[r.at[c]]) }

func (r row) job() (job Job, err error) {
	if len(r.cells) != r.width {
		return job, fmt.Errorf("it has %d cells, and the first row has %d", len(r.cells), r.width)
	}
	if job.Queued, err = r.moment(queued); err != nil {
		return job, err
	}
	if job.Takes, err = r.length(); err == nil && (job.Takes < 0 || job.Takes > longestJob) {
		err = fmt.Errorf("the build takes %s, and has to take from 0 to 7 days", job.Takes)
	}
	return job, err
}

// layouts leave out 1/2/2030, which is in January to some and in February to others.
var layouts = func() (all []string) {
	for _, date := range []string{"2006-1-2T", "2006-1-2 ", "2006/1/2 ", "2.1.2006 "} {
		for _, clock := range []string{"15:04:05Z07:00", "15:04:05", "15:04", "15:04Z07:00", "15:04:05 Z07:00", "15:04:05 Z0700", "15:04:05Z0700", "3:04:05 PM", "3:04 PM"} {
			all = append(all, date+clock)
		}
	}
	return all
}()

func (r row) moment(c column) (time.Time, error) {
	text := strings.Replace(r.cell(c), " UTC", "Z", 1)
	for _, layout := range layouts {
		if moment, err := time.ParseInLocation(layout, text, r.zone); err == nil {
			return moment.UTC(), nil
		}
	}
	return time.Time{}, fmt.Errorf("%s is %.40q; expected a time such as 2030-01-31 09:30:00. In a spreadsheet, give the column the format yyyy-mm-dd hh:mm:ss", c, r.cell(c))
}

var (
	clockForm = regexp.MustCompile(`^(\d+):([0-5]\d):([0-5]\d(?:\.\d+)?)$`)
	// numberForm has no comma before three digits, where that may part thousands.
	numberForm = regexp.MustCompile(`^\d+(\.\d+|,\d{1,2}|,\d{4,})?([eE][+-]?\d{1,2})?$`)
)

func (r row) length() (time.Duration, error) {
	if r.has(started) && r.has(finished) {
		from, err := r.moment(started)
		if err != nil {
			return 0, err
		}
		until, err := r.moment(finished)
		return until.Sub(from), err
	}
	if !r.has(minutes) && !r.has(seconds) {
		length, err := duration.Parse(clockForm.ReplaceAllString(r.cell(takes), "${1}h${2}m${3}s"))
		if err != nil {
			return 0, fmt.Errorf("duration is %.40q; expected 12m30s or 0:12:30. For plain numbers, call the column minutes or seconds", r.cell(takes))
		}
		return length, nil
	}
	c, unit := minutes, time.Minute
	if r.has(seconds) {
		c, unit = seconds, time.Second
	}
	number, err := strconv.ParseFloat(strings.Replace(r.cell(c), ",", ".", 1), 64)
	if err != nil || !numberForm.MatchString(r.cell(c)) {
		return 0, fmt.Errorf("%s is %.40q; expected a number such as 12.5, with no separator between thousands", c, r.cell(c))
	}
	return time.Duration(min(number*float64(unit), 100*float64(longestJob))), nil
}

// demandOf makes a period of whole days.
func demandOf(jobs []Job) (Demand, error) {
	if len(jobs) == 0 {
		return Demand{}, errors.New("it has no builds")
	}
	slices.SortStableFunc(jobs, func(a, b Job) int { return a.Queued.Compare(b.Queued) })
	first, last := jobs[0].Queued, jobs[len(jobs)-1].Queued
	if last.Sub(first) > LongestRange {
		return Demand{}, fmt.Errorf("its builds run from %s to %s, which is more than %d days", first.Format(time.DateOnly), last.Format(time.DateOnly), LongestRange/day)
	}
	return Demand{From: first.Truncate(day), Until: last.Truncate(day).Add(day), Jobs: jobs}, nil
}
