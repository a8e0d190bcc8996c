package stack

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/macwarden/macwarden/internal/config"
	"github.com/macwarden/macwarden/internal/sim/wire"
	"github.com/macwarden/macwarden/internal/wiring"
)

// Authorize holds each function to its role. A person keeps their own rights on
// the fleet, but reaches the stack's parts only by the command's policy.
func (s *Stack) Authorize(caller wire.Caller, access wire.Access) error {
	who := cmp.Or(caller.Role, "command")
	ownRight := caller.Role == "" && !strings.HasPrefix(access.Action, "states:") && !strings.HasPrefix(access.Action, "dynamodb:")
	for _, r := range requestsOf(access) {
		switch reason := r.refusal(s.policies[caller.Role]); {
		case reason == "", r.action == "sts:GetCallerIdentity": // which needs no permission
		case ownRight:
			s.figures.BeyondPolicy[r.action]++
		default:
			s.figures.Denials[who+"."+r.action]++
			return fmt.Errorf("%s %s on %s for %s", reason, r.action, r.resource, who)
		}
	}
	return nil
}

// A request is one action on one resource, with its condition keys.
type request struct {
	action, resource string
	keys             map[string][]string
}

func requestsOf(access wire.Access) (requests []request) {
	const passRole = "iam:PassRole"
	resources := access.Resources
	if access.Action == passRole {
		resources = nil // the role is checked below, with its service
	} else if len(resources) == 0 {
		resources = []wire.Resource{{ARN: "*"}}
	}
	for _, resource := range resources {
		requests = append(requests, request{access.Action, resource.ARN, keysOf(access, resource)})
	}
	if access.PassedRole != "" {
		requests = append(requests, request{passRole, access.PassedRole, map[string][]string{"iam:PassedToService": {"ec2.amazonaws.com"}}})
	}
	return requests
}

func keysOf(access wire.Access, resource wire.Resource) map[string][]string {
	keys := map[string][]string{"aws:TagKeys": slices.Collect(maps.Keys(access.RequestTags))}
	for prefix, values := range map[string]map[string]string{"": access.Keys, "aws:RequestTag/": access.RequestTags, "aws:ResourceTag/": resource.Tags} {
		for key, value := range values {
			keys[prefix+key] = []string{value}
		}
	}
	for key, value := range map[string]string{"ec2:Owner": resource.Owner, "ec2:CreateAction": access.CreateAction} {
		if value != "" {
			keys[key] = []string{value}
		}
	}
	return keys
}

// refusal is empty if the policy allows the request.
func (r request) refusal(policy wiring.Policy) string {
	reason := "no statement allows"
	for _, statement := range policy {
		switch {
		case !r.fallsUnder(statement):
		case statement.Deny:
			return "the statement " + statement.Sid + " denies"
		default:
			reason = ""
		}
	}
	return reason
}

func like(patterns []string, text string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return config.Match(pattern, text) })
}

func (r request) fallsUnder(statement wiring.Statement) bool {
	return like(statement.Actions, r.action) && like(statement.Resources, r.resource) &&
		!slices.ContainsFunc(statement.Conditions, func(c wiring.Condition) bool { return !r.meets(c) })
}

// meets follows IAM on a missing key: it fails a match, and passes a negated
// match or a ForAllValues.
func (r request) meets(c wiring.Condition) bool {
	values := r.keys[c.Key]
	listed := func(value string) bool { return slices.Contains(c.Values, value) }
	switch c.Operator {
	case wiring.StringEquals, wiring.Bool:
		return slices.ContainsFunc(values, listed)
	case wiring.StringNotEquals, wiring.AllNotEqual:
		return !slices.ContainsFunc(values, listed)
	case wiring.StringLike:
		return slices.ContainsFunc(values, func(value string) bool { return like(c.Values, value) })
	case wiring.AllLike:
		return !slices.ContainsFunc(values, func(value string) bool { return !like(c.Values, value) })
	case wiring.Null:
		return listed(strconv.FormatBool(len(values) == 0))
	default:
		panic("stack: the simulator cannot evaluate " + string(c.Operator))
	}
}
