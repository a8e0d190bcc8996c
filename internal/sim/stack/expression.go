package stack

import (
	"regexp"
	"strings"
)

// placeholders are the #names and :values of a DynamoDB expression.
type placeholders struct {
	ExpressionAttributeNames  map[string]string
	ExpressionAttributeValues item
}

var (
	equality = regexp.MustCompile(`^(#\w+) = (:\w+)$`)
	absence  = regexp.MustCompile(`^attribute_not_exists\((#\w+)\)$`)
)

// evaluate knows equalities and absences joined by OR. Like DynamoDB, it refuses
// a placeholder that is undefined or unused.
func (p placeholders) evaluate(expression string, stored item) (holds bool, err error) {
	if expression == "" {
		return true, nil
	}
	used := map[string]bool{}
	for term := range strings.SplitSeq(expression, " OR ") {
		parts := equality.FindStringSubmatch(term)
		if parts == nil {
			parts = absence.FindStringSubmatch(term)
		}
		if parts == nil {
			return false, invalid("The simulator cannot evaluate %q.", term)
		}
		name, defined := p.ExpressionAttributeNames[parts[1]]
		value, present := stored[name]
		if len(parts) == 2 {
			holds = holds || !present
		} else {
			want, given := p.ExpressionAttributeValues[parts[2]]
			holds, defined = holds || present && value == want, defined && given
		}
		if !defined {
			return false, invalid("A placeholder used in %q is not defined", term)
		}
		for _, placeholder := range parts[1:] {
			used[placeholder] = true
		}
	}
	if len(used) != len(p.ExpressionAttributeNames)+len(p.ExpressionAttributeValues) {
		return false, invalid("A placeholder is unused in %q", expression)
	}
	return holds, nil
}
