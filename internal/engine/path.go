package engine

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
)

// A value is decoded JSON, with json.Number for numbers so that none loses
// digits. Values are shared between states, so none is ever changed in place.
type value = any

type object = map[string]value

func decode(data []byte) (value, error) {
	if !json.Valid(data) {
		return nil, errors.New("not valid JSON")
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	var v value
	err := decoder.Decode(&v)
	return v, err
}

// encode leaves <, > and & alone, so that sizes are those that AWS measures.
func encode(v value) json.RawMessage {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(v); err != nil {
		panic(fmt.Sprintf("engine: decoded JSON cannot be encoded: %v", err))
	}
	return bytes.TrimSuffix(buffer.Bytes(), []byte("\n"))
}

// A path is a reference path: it names one node. Its zero value is "$", the
// default of every path field.
type path struct {
	text      string
	null      bool
	inContext bool
	steps     []step
}

// A step is a field, or an index if field is empty.
type step struct {
	field string
	index int
}

var (
	pathRoot = regexp.MustCompile(`^\$\$?`)
	pathStep = regexp.MustCompile(`^(?:\.([\w-]+)|\['([^'\\]+)'\]|\[(\d{1,9})\])`)
)

func parsePath(text string) (path, error) {
	root := pathRoot.FindString(text)
	p := path{text: text, inContext: root == "$$"}
	rest := text[len(root):]
	for parts := pathStep.FindStringSubmatch(rest); parts != nil; parts = pathStep.FindStringSubmatch(rest) {
		index, _ := strconv.Atoi(parts[3]) // empty for a field
		p.steps = append(p.steps, step{field: parts[1] + parts[2], index: index})
		rest = rest[len(parts[0]):]
	}
	if root == "" || rest != "" {
		return path{}, fmt.Errorf("%q is not supported: only plain paths such as $.a.b[0] are", text)
	}
	if p.inContext && !inContextObject(p.steps) {
		return path{}, fmt.Errorf("%q is not a supported part of the context object", text)
	}
	return p, nil
}

func (p *path) UnmarshalJSON(data []byte) error {
	var text *string
	err := json.Unmarshal(data, &text)
	switch {
	case err != nil:
	case text == nil:
		*p = path{null: true}
	default:
		*p, err = parsePath(*text)
	}
	return err
}

func (p path) find(v value) (value, bool) {
	for _, s := range p.steps {
		var ok bool
		if s.field != "" {
			fields, _ := v.(object)
			v, ok = fields[s.field]
		} else if list, _ := v.([]value); s.index < len(list) {
			v, ok = list[s.index], true
		}
		if !ok {
			return nil, false
		}
	}
	return v, true
}

// place applies p as a ResultPath.
func (p path) place(input, result value) (value, error) {
	if p.null {
		return input, nil
	}
	output, ok := placeAt(p.steps, input, result)
	if !ok {
		return nil, &Error{ErrorResultPath, fmt.Sprintf("Unable to apply ResultPath %s to the state's input", p.text)}
	}
	return output, nil
}

func placeAt(steps []step, into, result value) (value, bool) {
	if len(steps) == 0 {
		return result, true
	}
	s := steps[0]
	switch node := into.(type) {
	case object:
		child, present := node[s.field]
		if !present {
			child = object{}
		}
		changed, ok := placeAt(steps[1:], child, result)
		node = maps.Clone(node)
		node[s.field] = changed
		return node, ok && s.field != ""
	case []value:
		if s.field != "" || s.index >= len(node) {
			return nil, false
		}
		changed, ok := placeAt(steps[1:], node[s.index], result)
		node = slices.Clone(node)
		node[s.index] = changed
		return node, ok
	default:
		return nil, false
	}
}

func checkResultPath(p path) error {
	if p.inContext {
		return errors.New("a ResultPath cannot point into the context object")
	}
	return nil
}
