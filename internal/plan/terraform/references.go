package terraform

import (
	"maps"
	"slices"
	"strings"
)

// Sources are the resources of one type that a value may come from.
type sources struct {
	resources []header
	// open is set if it may also come from something that cannot be followed, such as a local.
	open bool
}

// known reports whether the value is sure to come from the resources.
func (s sources) known() bool { return len(s.resources) > 0 && !s.open }

// created keeps those whose id is not yet known.
func (s sources) created() sources {
	s.resources = slices.DeleteFunc(s.resources, func(h header) bool { return !h.does("create") })
	return s
}

// A position is which of its count or for_each a block's instance is.
type position struct {
	key string
	of  int
}

// pick is the instance that an index names or, if that cannot be told, all of them.
// A count's index is trusted only if both counts are equal: otherwise it has been through some arithmetic.
func pick[T any](all keyed[T], key string, index position) []T {
	if key == "" && index.key != "" && (strings.HasPrefix(index.key, `["`) || index.of == len(all)) {
		if one, exists := all[index.key]; exists {
			return []T{one}
		}
	}
	if one, exists := all[key]; exists {
		return []T{one}
	}
	var each []T
	for _, key := range slices.Sorted(maps.Keys(all)) {
		each = append(each, all[key])
	}
	return each
}

// A scope is where an expression stands.
type scope struct {
	in      path
	own     position
	forEach expression
	// index is the position by which an expression further out has indexed this one's value.
	index position
}

// A search follows references through variables and outputs to resources of one type.
type search struct {
	*configuration
	wanted string
	sources
	// budget ends a search in a file whose references form a cycle, or fan out without end.
	budget int
}

// sourcesOf follows an argument of a resource. given is false if the configuration shows no such argument.
func (c *configuration) sourcesOf(h header, argument, wanted string) (found sources, given bool) {
	resource, in := c.resourceOf(h), pathOf(h.Module)
	e, s := resource.Expressions.at(argument), search{configuration: c, wanted: wanted, budget: 10_000}
	s.follow(e, scope{in: in, own: position{h.key(), len(c.copies[in.prefix()+h.Type+"."+h.Name])}, forEach: resource.ForEach})
	return s.sources, len(e.References) > 0
}

func (s *search) follow(e expression, at scope) {
	if s.budget--; s.budget < 0 {
		s.open = true
		return
	}
	// Terraform lists each reference with all of its beginnings.
	references := slices.DeleteFunc(slices.Clone(e.References), func(short string) bool {
		return slices.ContainsFunc(e.References, func(long string) bool {
			return strings.HasPrefix(long, short+".") || strings.HasPrefix(long, short+"[")
		})
	})
	if slices.ContainsFunc(references, func(r string) bool { return r == "each.key" || r == "each.value" || r == "count.index" }) {
		at.index = at.own
	}
	before, usesValue := len(s.resources), false
	for _, reference := range references {
		switch steps := stepsOf(reference); {
		case len(steps) < 2:
			s.open = true
		case slices.Contains([]string{"each", "count", "path", "terraform"}, steps[0].name):
			usesValue = usesValue || steps[1].name == "value"
		case steps[0].name == "var":
			s.followVariable(steps[1], at)
		case steps[0].name == "module":
			s.followOutputs(steps[1:], at)
		case steps[0].name == s.wanted:
			s.resources = append(s.resources, pick(s.copies[at.in.prefix()+s.wanted+"."+steps[1].name], steps[1].key, at.index)...)
		default:
			s.open = true
		}
	}
	if usesValue && len(s.resources) == before {
		s.follow(at.forEach, scope{in: at.in, index: at.own})
	}
}

// followVariable goes to the module's caller. The root's variables are all known, and so are no source.
func (s *search) followVariable(variable step, at scope) {
	if len(at.in) == 0 {
		return
	}
	caller, last := at.in.split()
	call := s.moduleAt(caller).Calls[last.name]
	outer := scope{in: caller, own: position{last.key, len(s.calls[caller.prefix()+last.name])}, forEach: call.ForEach, index: at.index}
	s.followElement(call.Expressions.at(variable.name), variable.key, outer)
}

// followElement follows a list or a map, of which the expression further out may have named one element.
func (s *search) followElement(e expression, key string, at scope) {
	before := len(s.resources)
	s.follow(e, at)
	found := s.resources[before:]
	if i := slices.IndexFunc(found, func(h header) bool { return h.key() == key }); key != "" && i >= 0 && isOneResource(found) {
		s.resources = append(s.resources[:before], found[i])
	}
}

func isOneResource(instances []header) bool {
	return !slices.ContainsFunc(instances, func(h header) bool { return unkeyed(h.Address) != unkeyed(instances[0].Address) })
}

// followOutputs goes into a module. A reference with a computed key does not say which output it takes.
func (s *search) followOutputs(steps []step, at scope) {
	all := s.calls[at.in.prefix()+steps[0].name]
	if _, single := all[""]; !single && steps[0].key == "" {
		// The index chooses among the modules, and not within one.
		for _, in := range pick(all, "", at.index) {
			s.followAnyOutput(scope{in: in})
		}
	} else if in, exists := all[steps[0].key]; exists && len(steps) > 1 {
		s.followElement(s.moduleAt(in).Outputs[steps[1].name].Expression, steps[1].key, scope{in: in, index: at.index})
	} else if exists {
		s.followAnyOutput(scope{in: in})
	}
	s.open = s.open || len(all) == 0
}

func (s *search) followAnyOutput(at scope) {
	outputs, before, open := s.moduleAt(at.in).Outputs, len(s.resources), s.open
	for _, name := range slices.Sorted(maps.Keys(outputs)) {
		s.follow(outputs[name].Expression, at)
	}
	s.open = open || len(s.resources) == before || !isOneResource(s.resources[before:])
}
