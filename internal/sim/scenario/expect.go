package scenario

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/macwarden/macwarden/internal/spelling"
)

// An Expectation is an exact value, or a range if Min or Max is set.
type Expectation struct {
	Exact    string
	Min, Max *float64
}

// UnmarshalYAML implements yaml.Unmarshaler.
func (e *Expectation) UnmarshalYAML(node *yaml.Node) error {
	switch {
	case node.Kind == yaml.ScalarNode:
		e.Exact = node.Value
		return nil
	case node.Kind == yaml.SequenceNode && len(node.Content) == 0:
		e.Exact = "0" // as in "violations: []"
		return nil
	case node.Kind != yaml.MappingNode || len(node.Content) == 0:
		return errors.New("want a value or {min, max}")
	}
	for pair := range slices.Chunk(node.Content, 2) {
		key := pair[0].Value
		bound, known := map[string]**float64{"min": &e.Min, "max": &e.Max}[key]
		if !known {
			return fmt.Errorf("unknown key %q; want a value or {min, max}", key)
		}
		number, err := strconv.ParseFloat(pair[1].Value, 64)
		if err != nil {
			return fmt.Errorf("%s is not a number", key)
		}
		*bound = &number
	}
	if e.Min != nil && e.Max != nil && *e.Min > *e.Max {
		return errors.New("min is above max")
	}
	return nil
}

// Holds reports whether a result, in its printed form, is as expected.
func (e *Expectation) Holds(got string) bool {
	number, err := strconv.ParseFloat(got, 64)
	if e.Min != nil || e.Max != nil {
		return err == nil && (e.Min == nil || number >= *e.Min) && (e.Max == nil || number <= *e.Max)
	}
	want, wantErr := strconv.ParseFloat(e.Exact, 64)
	return got == e.Exact || err == nil && wantErr == nil && number == want
}

func (e *Expectation) String() string {
	switch {
	case e.Min != nil && e.Max != nil:
		return fmt.Sprintf("%v to %v", *e.Min, *e.Max)
	case e.Min != nil:
		return fmt.Sprintf("at least %v", *e.Min)
	case e.Max != nil:
		return fmt.Sprintf("at most %v", *e.Max)
	}
	return e.Exact
}

var (
	wordFields   = []string{"status", "errorCode", "strategy"}
	numberFields = []string{"minutes", "minInService", "launched", "terminated", "swapped", "hostsAllocated", "hostsReleased", "failedLaunches", "rebalanced", "rateLimited", "throttled", "violations", "billedHostHours"}
	mapFields    = []string{"onImage", "onType", "calls", "groups", "stack", "jobs"}
	// stackFields follow "stack.". Those from "denials" on are totals that can be narrowed, as in calls.watcher.DescribeHosts.
	stackFields = []string{
		"executions", "transitions", "largestHistory", "largestPayload", "notifications", "deadLetters",
		"denials", "beyondPolicy", "errors", "invocations", "calls", "metrics", "peaks",
	}
)

func (v *validator) expectations() {
	for _, key := range slices.Sorted(maps.Keys(v.Expect)) {
		path, want := "expect."+key, v.Expect[key]
		field, rest, nested := strings.Cut(key, ".")
		_, notNumber := strconv.ParseFloat(want.Exact, 64)
		isRange := want.Min != nil || want.Max != nil
		switch {
		case slices.Contains(wordFields, key):
			v.require(!isRange, path, "is a word, so it has no min or max")
		case slices.Contains(numberFields, key) || slices.Contains(mapFields, field) && nested:
			v.require(isRange || notNumber == nil, path, "want a number or {min, max}")
		case slices.Contains(mapFields, key):
			v.failf(path, "is a map; name one of its keys, as in %s.KEY", key)
		default:
			v.failf(path, "unknown result field; %s", spelling.Suggest(field, slices.Concat(wordFields, numberFields, mapFields)))
		}
		switch field {
		case "status":
			v.oneOf(path, want.Exact, "succeeded", "failed", "none")
		case "stack":
			figure, _, _ := strings.Cut(rest, ".")
			v.require(v.Engine == AWS, path, "needs engine: aws")
			v.oneOf(path, figure, stackFields...)
		case "jobs":
			v.oneOf(path, rest, "done", "killed", "waitP95", "waitMax")
		case "onImage":
			v.refer(path, imageKind, rest)
		case "groups":
			dot := strings.LastIndex(rest, ".")
			v.oneOf(path, rest[dot+1:], "min", "desired", "max")
			v.refer(path, groupKind, rest[:max(dot, 0)])
		}
	}
}
