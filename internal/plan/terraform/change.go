package terraform

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"slices"
)

type header struct {
	Address string `json:"address"`
	Module  string `json:"module_address"`
	Mode    string `json:"mode"`
	Type    string `json:"type"`
	Name    string `json:"name"`
	actions []string
	// region is the resource's own, which version 6 of the AWS provider gives it.
	region string
}

func (h header) does(action string) bool { return slices.Contains(h.actions, action) }
func (h header) replaced() bool          { return h.does("create") && h.does("delete") }
func (h header) written() bool           { return h.does("create") || h.does("update") }
func (h header) createsFirst() bool      { return h.replaced() && h.actions[0] == "create" }

// A change is to one resource. Values that are not yet known are zero in After.
type change[Values any] struct {
	header
	Before, After Values
	// Unknown says which attributes will be known only after the apply.
	Unknown map[string]json.RawMessage

	rawBefore, rawAfter json.RawMessage
}

// unknown reports whether any part of an attribute will be known only after the apply.
func (c *change[Values]) unknown(attribute string) bool {
	return bytes.Contains(c.Unknown[attribute], []byte("true"))
}

// changed picks the attributes that the apply will or may change.
func (c *change[Values]) changed(attributes ...string) []string {
	var before, after map[string]json.RawMessage
	_, _ = json.Unmarshal(c.rawBefore, &before), json.Unmarshal(c.rawAfter, &after) // add has read both. One that is absent has no attributes.
	return slices.DeleteFunc(slices.Clone(attributes), func(name string) bool {
		return !c.unknown(name) && canonical(before[name]) == canonical(after[name])
	})
}

// changedBesides lists the other attributes that the apply will or may change.
func (c *change[Values]) changedBesides(attributes ...string) []string {
	var either map[string]json.RawMessage
	_, _ = json.Unmarshal(c.rawBefore, &either), json.Unmarshal(c.rawAfter, &either) // add has read both.
	return c.changed(slices.DeleteFunc(slices.Sorted(maps.Keys(either)), func(name string) bool { return slices.Contains(attributes, name) })...)
}

// canonical gives all the ways of writing nothing as one. Terraform writes keys in order.
func canonical(value json.RawMessage) string {
	var compact bytes.Buffer
	if json.Compact(&compact, value) != nil || slices.Contains([]string{"null", `""`, "[]", "{}"}, compact.String()) {
		return ""
	}
	return compact.String()
}

// changes are those to the resources of one kind, in the plan's order.
type changes[Values any] struct {
	all       []*change[Values]
	byAddress map[string]*change[Values]
	// byName has each under its id and its name, from before and after the apply.
	byName map[string]*change[Values]
}

func (l *changes[Values]) add(r resourceChange) error {
	if len(r.actions) == 0 {
		return &json.UnmarshalTypeError{Field: "change.actions"}
	}
	c := &change[Values]{header: r.header, rawBefore: r.Change.Before, rawAfter: r.Change.After}
	err := errors.Join(decodePresent(c.rawBefore, &c.Before), decodePresent(c.rawAfter, &c.After))
	// For a resource that is deleted, older versions write false here.
	if bytes.HasPrefix(r.Change.Unknown, []byte("{")) {
		err = errors.Join(err, json.Unmarshal(r.Change.Unknown, &c.Unknown))
	}
	if l.all == nil {
		l.byAddress, l.byName = map[string]*change[Values]{}, map[string]*change[Values]{}
	}
	for _, values := range []json.RawMessage{c.rawBefore, c.rawAfter} {
		var named struct{ ID, Name, Region string }
		if err = errors.Join(err, decodePresent(values, &named)); named.Region != "" {
			c.region = named.Region
		}
		// Names, unlike ids, are unique only within a Region and a type.
		l.byName[named.ID], l.byName[c.Type+"/"+named.Region+"/"+named.Name] = c, c
	}
	delete(l.byName, "")
	// A deposed object has the address of its successor.
	if l.all = append(l.all, c); l.byAddress[c.Address] == nil || c.written() {
		l.byAddress[c.Address] = c
	}
	return err
}

// named finds a resource by its id or else, in the Region of another, by its name; nil if the plan has none.
func (l *changes[Values]) named(from header, resourceType, id, name string) *change[Values] {
	if id != "" || name == "" {
		return l.byName[id]
	}
	return l.byName[resourceType+"/"+from.region+"/"+name]
}

// at gives the changes to some resources.
func (l *changes[Values]) at(headers []header) (found []*change[Values]) {
	for _, h := range headers {
		found = append(found, l.byAddress[h.Address])
	}
	return found
}

func decodePresent[Values any](raw json.RawMessage, into *Values) error {
	if raw == nil {
		return nil
	}
	return json.Unmarshal(raw, into)
}
