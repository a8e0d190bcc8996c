package engine

import (
	"encoding/json"
	"errors"
	"slices"
)

type choiceState struct {
	header
	filters
	Choices []rule
	Default string
}

type rule struct {
	Comment string
	Next    string

	And, Or []rule
	Not     *rule

	Variable           *path
	IsPresent          *bool
	BooleanEquals      *bool
	StringEquals       *string
	NumericEquals      *float64
	NumericGreaterThan *float64
	NumericLessThan    *float64
}

func (c *rule) UnmarshalJSON(data []byte) error {
	type fields rule
	return decodeStrictly(data, (*fields)(c))
}

func (s *choiceState) check() error {
	if len(s.Choices) == 0 {
		return errors.New("it has no Choices")
	}
	for _, c := range s.Choices {
		if err := c.check(true); err != nil {
			return err
		}
	}
	return nil
}

func (c rule) check(topLevel bool) error {
	combinators := countTrue(c.And != nil, c.Or != nil, c.Not != nil)
	comparisons := countTrue(c.IsPresent != nil, c.BooleanEquals != nil, c.StringEquals != nil,
		c.NumericEquals != nil, c.NumericGreaterThan != nil, c.NumericLessThan != nil)
	nested := slices.Concat(c.And, c.Or)
	if c.Not != nil {
		nested = append(nested, *c.Not)
	}
	switch {
	case topLevel != (c.Next != ""):
		return errors.New("each top-level rule, and no other, needs a Next")
	case combinators+comparisons != 1 || (comparisons == 1) != (c.Variable != nil):
		return errors.New("a rule is one of And, Or and Not, or a Variable with one comparison")
	case combinators == 1 && len(nested) == 0:
		return errors.New("an And or Or needs at least one rule")
	}
	for _, inner := range nested {
		if err := inner.check(false); err != nil {
			return err
		}
	}
	return nil
}

func (s *choiceState) successors() (names []string) {
	for _, c := range s.Choices {
		names = append(names, c.Next)
	}
	if s.Default != "" {
		names = append(names, s.Default)
	}
	return names
}

func (s *choiceState) run(r *run, input value) (value, string, error) {
	input, err := r.get(s.InputPath, input)
	if err != nil {
		return nil, "", err
	}
	next := s.Default
	for _, c := range s.Choices {
		holds, err := c.holds(r, input)
		if err != nil {
			return nil, "", err
		}
		if holds {
			next = c.Next
			break
		}
	}
	if next == "" {
		return nil, "", &Error{ErrorNoChoiceMatched, "No rule of the state '" + r.state + "' matched, and it has no Default"}
	}
	output, err := r.get(s.OutputPath, input)
	return output, next, err
}

// holds treats a value of another type as unequal, and a missing one as an
// error. And and Or stop early, which lets IsPresent guard a comparison.
func (c rule) holds(r *run, input value) (bool, error) {
	switch {
	case c.Not != nil:
		holds, err := c.Not.holds(r, input)
		return !holds, err
	case c.Variable == nil:
		decisive := c.Or != nil
		for _, inner := range slices.Concat(c.And, c.Or) {
			if holds, err := inner.holds(r, input); err != nil || holds == decisive {
				return holds, err
			}
		}
		return !decisive, nil
	case c.IsPresent != nil:
		_, present := r.find(*c.Variable, input)
		return present == *c.IsPresent, nil
	}
	v, err := r.get(*c.Variable, input)
	switch v := v.(type) {
	case bool:
		return c.BooleanEquals != nil && v == *c.BooleanEquals, nil
	case string:
		return c.StringEquals != nil && v == *c.StringEquals, nil
	case json.Number:
		n, _ := v.Float64() // out of range gives an infinity, which still compares rightly
		return c.NumericEquals != nil && n == *c.NumericEquals ||
			c.NumericGreaterThan != nil && n > *c.NumericGreaterThan ||
			c.NumericLessThan != nil && n < *c.NumericLessThan, nil
	default:
		return false, err
	}
}
