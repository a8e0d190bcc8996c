package terraform

import (
	"encoding/json"
	"regexp"
	"strings"
)

type provider struct {
	Module      string `json:"module_address"`
	Expressions arguments
}

// A place is where a resource lives. What is empty is left to the environment, as it is for the provider.
type place struct {
	region, account string
	// unresolved is set if the provider has a Region that the plan does not show.
	unresolved bool
}

var (
	regionPattern = regexp.MustCompile(`^[a-z]+(-[a-z]+)+-\d+`)
	rolePattern   = regexp.MustCompile(`^arn:[a-z-]+:iam::(\d{12}):`)
)

// placeOf takes the Region from the resource, else from the name of its zone, else from its provider.
func (c *configuration) placeOf(h header, zones ...string) place {
	p := c.providerOf(h)
	in, region := pathOf(p.Module), p.Expressions.at("region")
	var at place
	if role := rolePattern.FindStringSubmatch(c.text(p.Expressions.at("assume_role.0.role_arn"), in)); role != nil {
		at.account = role[1]
	}
	for _, name := range append(append([]string{h.region}, zones...), c.text(region, in)) {
		if at.region = regionPattern.FindString(name); at.region != "" {
			return at
		}
	}
	at.unresolved = len(region.References) > 0
	return at
}

// providerOf finds a resource's provider block. Older plans name one for each module, although it is the root's.
func (c *configuration) providerOf(h header) provider {
	key := c.resourceOf(h).Provider
	if own := c.providers[key]; own.Expressions != nil {
		return own
	}
	if key = key[strings.LastIndexByte(key, ':')+1:]; key == "" {
		key = "aws"
	}
	return c.providers[key]
}

// text is the value of a constant or of a variable; empty for any other expression.
func (c *configuration) text(e expression, in path) (text string) {
	value := e.Constant
	if len(e.References) == 1 {
		name, isVariable := strings.CutPrefix(e.References[0], "var.")
		switch {
		case !isVariable:
		case len(in) == 0:
			value = c.variables[name].Value
		default:
			caller, last := in.split()
			if given := c.moduleAt(caller).Calls[last.name].Expressions; given[name] != nil {
				return c.text(given.at(name), caller)
			}
			value = c.moduleAt(in).Variables[name].Default
		}
	}
	_ = json.Unmarshal(value, &text) // Anything else is no text.
	return text
}
