package stack

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// A pattern is an EventBridge event pattern, of exact texts and prefixes. It is
// either a set of fields that must all match, or a list of alternatives.
type pattern struct {
	fields          map[string]pattern
	texts, prefixes []string
}

func parsePattern(text json.RawMessage) (pattern, error) {
	var p pattern
	var fields map[string]json.RawMessage
	if json.Unmarshal(text, &fields) == nil && len(fields) > 0 {
		p.fields = map[string]pattern{}
		for name, field := range fields {
			var err error
			if p.fields[name], err = parsePattern(field); err != nil {
				return p, err
			}
		}
		return p, nil
	}
	var alternatives []json.RawMessage
	if json.Unmarshal(text, &alternatives) != nil || len(alternatives) == 0 {
		return p, fmt.Errorf("%s is neither fields nor a list of values", text)
	}
	for _, alternative := range alternatives {
		var exact string
		var filter map[string]string
		switch {
		case json.Unmarshal(alternative, &exact) == nil:
			p.texts = append(p.texts, exact)
		case json.Unmarshal(alternative, &filter) == nil && len(filter) == 1 && filter["prefix"] != "":
			p.prefixes = append(p.prefixes, filter["prefix"])
		default:
			return p, fmt.Errorf("the simulator cannot match %s", alternative)
		}
	}
	return p, nil
}

// matches takes decoded JSON. A list in the event matches if any element does.
func (p pattern) matches(value any) bool {
	switch value := value.(type) {
	case []any:
		return slices.ContainsFunc(value, p.matches)
	case map[string]any:
		for name, field := range p.fields {
			if !field.matches(value[name]) {
				return false
			}
		}
		return p.fields != nil
	case string:
		return slices.Contains(p.texts, value) ||
			slices.ContainsFunc(p.prefixes, func(prefix string) bool { return strings.HasPrefix(value, prefix) })
	default:
		return false
	}
}
