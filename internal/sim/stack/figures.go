package stack

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/macwarden/macwarden/internal/deploy/wiring"
	"github.com/macwarden/macwarden/internal/sim/wire"
)

// Figures are what the stack did and what it would have cost.
type Figures struct {
	Executions int `json:"executions"`
	// Transitions are those of all executions together, as AWS bills them.
	Transitions int `json:"transitions"`
	// GBSeconds is Lambda's. It counts calls and waits: computing takes no virtual time.
	GBSeconds float64 `json:"gbSeconds"`
	// ReadUnits and WriteUnits are DynamoDB's, the command's own included.
	ReadUnits  int `json:"readUnits"`
	WriteUnits int `json:"writeUnits"`
	// Events are those that macwarden published.
	Events   int `json:"events"`
	LogBytes int `json:"logBytes"`
	// LargestHistory is in events and LargestPayload in bytes (W1).
	LargestHistory int `json:"largestHistory"`
	LargestPayload int `json:"largestPayload"`

	// DroppedEvents and DuplicatedEvents count those faults.
	DroppedEvents    int `json:"droppedEvents"`
	DuplicatedEvents int `json:"duplicatedEvents"`

	Notifications int `json:"notifications"`
	DeadLetters   int `json:"deadLetters"`
	// Messages has the text of each notification and dead letter.
	Messages []Message `json:"messages,omitempty"`

	// Invocations, Errors and Calls are by function; Calls then by action.
	Invocations map[string]int            `json:"invocations"`
	Errors      map[string]int            `json:"errors"`
	Calls       map[string]map[string]int `json:"calls"`
	// Causes counts the functions' errors by their text.
	Causes map[string]int `json:"causes"`
	// Denials counts the calls that IAM refused, by "function.action".
	Denials map[string]int `json:"denials"`
	// BeyondPolicy counts the command's calls that its own policy would not allow.
	BeyondPolicy map[string]int `json:"beyondPolicy"`

	// Metrics holds sums and Peaks the largest values. A metric with a dimension
	// is named like "Hosts/ready".
	Metrics map[string]float64 `json:"metrics"`
	Peaks   map[string]float64 `json:"peaks"`
}

// A Message went to the topic or to the dead-letter queue.
type Message struct {
	DeadLetter bool   `json:"deadLetter,omitempty"`
	Subject    string `json:"subject,omitempty"`
	Body       string `json:"body"`
	// Chat is what an HTTPS subscriber gets, such as AWS's chat integration, where that is not the Body of an email.
	Chat string `json:"chat,omitempty"`
}

func newFigures() Figures {
	return Figures{
		Invocations: map[string]int{}, Errors: map[string]int{}, Calls: map[string]map[string]int{}, Denials: map[string]int{},
		Causes: map[string]int{}, BeyondPolicy: map[string]int{}, Metrics: map[string]float64{}, Peaks: map[string]float64{},
	}
}

// Figures reports on the run so far. Its maps go on changing with the run.
func (s *Stack) Figures() Figures { return s.figures }

// Figure looks a number up by its path in JSON, such as "transitions" or
// "calls.watcher.DescribeHosts". A path that stops at a map gives its sum, and
// one that leads nowhere gives 0.
func (f Figures) Figure(path string) float64 {
	var fields any
	text, _ := json.Marshal(f) // only numbers and strings
	_ = json.Unmarshal(text, &fields)
	return sumBelow(fields, ".", "."+path+".")
}

func sumBelow(node any, at, path string) (sum float64) {
	switch node := node.(type) {
	case map[string]any:
		for key, child := range node {
			sum += sumBelow(child, at+key+".", path)
		}
	case float64:
		if strings.HasPrefix(at, path) {
			return node
		}
	}
	return sum
}

func (s *Stack) countCall(call *wire.Call, moment wire.Moment) {
	if role := call.Caller.Role; role != "" && moment == wire.After {
		if s.figures.Calls[role] == nil {
			s.figures.Calls[role] = map[string]int{}
		}
		s.figures.Calls[role][call.Action]++
	}
}

// A log is a sandbox's standard output and error, as CloudWatch Logs reads them.
type log struct {
	stack    *Stack
	function string
	partial  []byte
}

func (l *log) Write(text []byte) (int, error) {
	l.partial = append(l.partial, text...)
	l.stack.figures.LogBytes += len(text)
	for {
		line, rest, complete := bytes.Cut(l.partial, []byte("\n"))
		if !complete {
			return len(text), nil
		}
		l.stack.inspect("the log of "+l.function, line)
		l.stack.figures.extractMetrics(line)
		l.partial = rest
	}
}

// extractMetrics reads the embedded metric format. Like CloudWatch, it passes
// over a line that breaks the format's rules.
func (f *Figures) extractMetrics(line []byte) {
	var header struct {
		AWS struct {
			Timestamp         int64
			CloudWatchMetrics []struct {
				Namespace  string
				Dimensions [][]string
				Metrics    []struct{ Name string }
			}
		} `json:"_aws"`
	}
	var members map[string]json.RawMessage
	if !bytes.Contains(line, []byte(`"_aws"`)) || json.Unmarshal(line, &header) != nil || json.Unmarshal(line, &members) != nil || header.AWS.Timestamp == 0 {
		return
	}
	for _, directive := range header.AWS.CloudWatchMetrics {
		if directive.Namespace != wiring.MetricNamespace || directive.Dimensions == nil {
			continue
		}
		if len(directive.Dimensions) == 0 {
			directive.Dimensions = [][]string{nil}
		}
		for _, dimensions := range directive.Dimensions {
			suffix, complete := dimensionSuffix(dimensions, members)
			for _, metric := range directive.Metrics {
				if complete {
					f.record(metric.Name+suffix, members[metric.Name])
				}
			}
		}
	}
}

func dimensionSuffix(dimensions []string, members map[string]json.RawMessage) (suffix string, complete bool) {
	for _, dimension := range dimensions {
		var value string
		if json.Unmarshal(members[dimension], &value) != nil {
			return "", false
		}
		suffix += "/" + value
	}
	return suffix, true
}

func (f *Figures) record(name string, member json.RawMessage) {
	var values []float64
	if json.Unmarshal(member, &values) != nil && json.Unmarshal(slices.Concat([]byte("["), member, []byte("]")), &values) != nil {
		return
	}
	for _, value := range values {
		f.Metrics[name] += value
		f.Peaks[name] = max(f.Peaks[name], value)
	}
}
