package engine

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A template is Parameters or ResultSelector: JSON in which each field named
// "x.$" has become a field "x" that holds a path.
type template struct{ fields object }

func (t *template) UnmarshalJSON(data []byte) error {
	v, err := decode(data)
	if err != nil {
		return err
	}
	if v, err = compile(v); err != nil {
		return err
	}
	var ok bool
	if t.fields, ok = v.(object); !ok {
		return errors.New("a payload template must be an object")
	}
	return nil
}

func compile(v value) (value, error) {
	switch node := v.(type) {
	case object:
		compiled := object{}
		for key, child := range node {
			name, isPath := strings.CutSuffix(key, ".$")
			if _, taken := compiled[name]; taken {
				return nil, fmt.Errorf("field %q is given both as a value and as a path", name)
			}
			var err error
			if text, _ := child.(string); isPath {
				compiled[name], err = parsePath(text)
			} else {
				compiled[name], err = compile(child)
			}
			if err != nil {
				return nil, fmt.Errorf("field %q: %w", key, err)
			}
		}
		return compiled, nil
	case []value:
		return mapList(node, compile)
	default:
		return v, nil
	}
}

func mapList(list []value, f func(value) (value, error)) (value, error) {
	mapped := make([]value, len(list))
	for i, element := range list {
		var err error
		if mapped[i], err = f(element); err != nil {
			return nil, err
		}
	}
	return mapped, nil
}

// fill gives the input itself if the state has no template.
func (t *template) fill(r *run, input value) (value, error) {
	if t == nil {
		return input, nil
	}
	var expand func(v value) (value, error)
	expand = func(v value) (value, error) {
		switch node := v.(type) {
		case path:
			return r.get(node, input)
		case object:
			filled := make(object, len(node))
			for _, name := range slices.Sorted(maps.Keys(node)) {
				var err error
				if filled[name], err = expand(node[name]); err != nil {
					return nil, err
				}
			}
			return filled, nil
		case []value:
			return mapList(node, expand)
		default:
			return v, nil
		}
	}
	return expand(t.fields)
}
