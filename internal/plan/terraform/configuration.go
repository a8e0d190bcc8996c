package terraform

import (
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A configuration tells what a value that is not yet known will come from. A plan leaves
// out locals and dynamic blocks, and of an expression has only what it mentions.
type configuration struct {
	root      module
	providers map[string]provider
	variables map[string]variable
	// copies has the resources that are there after the apply, by their address without its last key.
	copies map[string]keyed[header]
	// calls has the same for modules.
	calls map[string]keyed[path]
}

// keyed holds the instances of a resource or a module, by their count or for_each key.
type keyed[T any] map[string]T

type module struct {
	Resources []configured
	Calls     map[string]call `json:"module_calls"`
	Outputs   map[string]struct{ Expression expression }
	Variables map[string]struct{ Default json.RawMessage }
}

type call struct {
	block
	Module module
}

type configured struct {
	block
	Address  string
	Provider string `json:"provider_config_key"`
}

// A block is what resources and module calls have in common.
type block struct {
	DependsOn   []string `json:"depends_on"`
	Expressions arguments
	ForEach     expression `json:"for_each_expression"`
}

type variable struct{ Value json.RawMessage }

type expression struct {
	Constant   json.RawMessage `json:"constant_value"`
	References []string
}

// arguments has an expression for each argument, and a list of arguments for each kind of nested block.
type arguments map[string]json.RawMessage

// at finds an expression by names and indexes, as in "launch_template.0.id". It is zero if there is none.
func (a arguments) at(where string) (e expression) {
	name, rest, nested := strings.Cut(where, ".")
	if !nested {
		_ = json.Unmarshal(a[name], &e) // Anything else there is no expression.
		return e
	}
	index, rest, _ := strings.Cut(rest, ".")
	var blocks []arguments
	if i, err := strconv.Atoi(index); err == nil && json.Unmarshal(a[name], &blocks) == nil && i < len(blocks) {
		return blocks[i].at(rest)
	}
	return e
}

// A step is a part of an address or a reference: a name, and perhaps a key in brackets.
type step struct{ name, key string }

var stepPattern = regexp.MustCompile(`([^.\[\]]+)(\[(?:"(?:\\.|[^"\\])*"|\d+)\])?`)

func stepsOf(address string) (steps []step) {
	for _, match := range stepPattern.FindAllStringSubmatch(address, -1) {
		steps = append(steps, step{match[1], match[2]})
	}
	return steps
}

// A path leads from the root to one instance of a module.
type path []step

func pathOf(moduleAddress string) (p path) {
	for i, s := range stepsOf(moduleAddress) {
		if i%2 == 1 {
			p = append(p, s)
		}
	}
	return p
}

// prefix begins the address of everything in the module.
func (p path) prefix() string {
	var prefix strings.Builder
	for _, s := range p {
		prefix.WriteString("module." + s.name + s.key + ".")
	}
	return prefix.String()
}

// split gives the calling module, and the call. The root has neither.
func (p path) split() (path, step) { return p[: len(p)-1 : len(p)-1], p[len(p)-1] }

// key is the resource's own, in brackets.
func (h header) key() string {
	if steps := stepsOf(h.Address); len(steps) > 0 {
		return steps[len(steps)-1].key
	}
	return ""
}

func newConfiguration(root module, providers map[string]provider, variables map[string]variable) configuration {
	return configuration{root, providers, variables, map[string]keyed[header]{}, map[string]keyed[path]{}}
}

func put[T any](all map[string]keyed[T], address, key string, value T) {
	if all[address] == nil {
		all[address] = keyed[T]{}
	}
	all[address][key] = value
}

// note lets references find a resource, and the modules that it is in.
func (c *configuration) note(h header) {
	if !h.does("create") && (h.does("delete") || h.does("forget")) {
		return
	}
	in := pathOf(h.Module)
	put(c.copies, in.prefix()+h.Type+"."+h.Name, h.key(), h)
	for len(in) > 0 {
		caller, last := in.split()
		put(c.calls, caller.prefix()+last.name, last.key, in)
		in = caller
	}
}

func (c *configuration) moduleAt(p path) module {
	m := c.root
	for _, s := range p {
		m = m.Calls[s.name].Module
	}
	return m
}

// resourceOf is zero for a resource that has left the configuration.
func (c *configuration) resourceOf(h header) configured {
	resources := c.moduleAt(pathOf(h.Module)).Resources
	if i := slices.IndexFunc(resources, func(r configured) bool { return r.Address == h.Type+"."+h.Name }); i >= 0 {
		return resources[i]
	}
	return configured{}
}

// unkeyed is an address as the configuration has it, without count or for_each keys, and with a final point.
func unkeyed(address string) (bare string) {
	for _, s := range stepsOf(address) {
		bare += s.name + "."
	}
	return bare
}

// dependsOn reports whether a depends_on that covers one resource names another, or its module.
func (c *configuration) dependsOn(from, to header) bool {
	names := func(in path, addresses []string) bool {
		return slices.ContainsFunc(addresses, func(address string) bool { return strings.HasPrefix(unkeyed(to.Address), unkeyed(in.prefix()+address)) })
	}
	in := pathOf(from.Module)
	for i, s := range in {
		if names(in[:i], c.moduleAt(in[:i]).Calls[s.name].DependsOn) {
			return true
		}
	}
	return names(in, c.resourceOf(from).DependsOn)
}
