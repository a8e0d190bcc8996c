package config

import (
	"slices"
	"strings"
)

// PublicParameters holds the image ids that AWS publishes. It is always allowed.
const PublicParameters = "/aws/service/*"

// Match is IAM's matching: * stands for any text, slashes and colons included,
// and ? for one character.
func Match(pattern, text string) bool {
	p, t, star, resume := 0, 0, -1, 0
	for t < len(text) {
		switch {
		case p < len(pattern) && pattern[p] == '*':
			star, resume = p, t
			p++
		case p < len(pattern) && (pattern[p] == '?' || pattern[p] == text[t]):
			p, t = p+1, t+1
		case star >= 0:
			resume++
			p, t = star+1, resume
		default:
			return false
		}
	}
	return strings.Trim(pattern[p:], "*") == ""
}

func matchAny(patterns []string, text string) bool {
	return text != "" && slices.ContainsFunc(patterns, func(pattern string) bool { return Match(pattern, text) })
}

// AllowsRole reports whether the stack may pass a role to an instance.
func (c Config) AllowsRole(arn string) bool { return matchAny(c.Roles(), arn) }

// ImageOwners lists the values of IAM's ec2:Owner key that the stack accepts.
func (c Config) ImageOwners(account string) []string {
	return append([]string{account, "amazon"}, c.Allow.ImageOwners...)
}

// AllowsImageOwner reports whether a stack in account may boot an image. As in
// ec2:Owner, an owner that has an alias is known only by that alias.
func (c Config) AllowsImageOwner(ownerID, ownerAlias, account string) bool {
	if ownerAlias != "" && ownerAlias != "self" {
		ownerID = ownerAlias
	}
	return matchAny(c.ImageOwners(account), ownerID)
}

// AllowsImageParameter reports whether the stack may read an SSM parameter,
// given by name or ARN, with or without a version or label.
func (c Config) AllowsImageParameter(name string) bool {
	// A parameter's ARN has one slash before the name, whether or not the name has.
	name = strings.TrimPrefix(parameterName(name), "/")
	return slices.ContainsFunc(append([]string{PublicParameters}, c.Allow.ImageParameters...), func(pattern string) bool {
		return Match(strings.TrimPrefix(pattern, "/"), name)
	})
}

func parameterName(reference string) string {
	if _, path, isARN := strings.Cut(reference, ":parameter/"); isARN {
		reference = path
	}
	name, _, _ := strings.Cut(reference, ":")
	return name
}

// AllowsLaunchTemplate reports whether the stack may use and change a template.
func (c Config) AllowsLaunchTemplate(id string) bool { return matchAny(c.Allow.LaunchTemplates, id) }

// AllowsResourceGroup reports whether the stack may change a host resource group.
func (c Config) AllowsResourceGroup(arn string) bool {
	name := arn
	if _, rest, isARN := strings.Cut(arn, ":group/"); isARN {
		name, _, _ = strings.Cut(rest, "/") // newer ARNs end in an id
	}
	return matchAny(c.ResourceGroups(), arn) || matchAny(c.ResourceGroups(), name)
}

// AllowsDocument reports whether the stack may run an SSM document.
func (c Config) AllowsDocument(name string) bool { return matchAny(c.Allow.Documents, name) }

// AllowsDNSZone reports whether the stack may change a hosted zone's records.
func (c Config) AllowsDNSZone(id string) bool {
	return matchAny(c.Allow.DNSZones, strings.TrimPrefix(id, "/hostedzone/"))
}
