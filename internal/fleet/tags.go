package fleet

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// The tags that macwarden reads and writes; docs/reference/tags.md explains each.
const (
	TagManaged   = "macwarden:managed"
	TagRelaunch  = "macwarden:relaunch"
	TagRefresh   = "macwarden:refresh"
	TagDrain     = "macwarden:drain"
	TagUndrain   = "macwarden:undrain"
	TagReady     = "macwarden:ready"
	TagDNS       = "macwarden:dns"
	TagAddresses = "macwarden:addresses"
	TagFleet     = "macwarden:fleet"
	TagPool      = "macwarden:pool"
	TagRelease   = "macwarden:release"
	TagOperation = "macwarden:operation"
	TagRetired   = "macwarden:retired"
	TagRetiredAt = "macwarden:retired-at"
	TagKeptFor   = "macwarden:kept-for"
	TagParked    = "macwarden:parked"
	TagImage     = "macwarden:image"
	TagMacOS     = "macwarden:macos"
	TagReplaces  = "macwarden:replaces"
	TagDrained   = "macwarden:drained"
	// TagCapacity is on a host that was bought for a group's capacity policy, and names the group.
	TagCapacity = "macwarden:capacity"
	// TagReset asks for a clean root. TagResetRoot is on a root that a reset made, and
	// TagResetting on a group whose ReplaceUnhealthy process is suspended for the sake of resets.
	TagReset     = "macwarden:reset"
	TagResetRoot = "macwarden:reset-root"
	TagResetting = "macwarden:resetting"
	// TagName is a declared Mac's, whatever its instance id. TagUnsaved is on it until whoever declared it has
	// been told of its launch, and TagTemplate holds the digest of the template settings that it was last given.
	TagName     = "macwarden:name"
	TagUnsaved  = "macwarden:unsaved"
	TagTemplate = "macwarden:template"
	// TagMaxLifetime and the tags that begin with TagPreference shape the refreshes that a group starts itself.
	TagMaxLifetime = "macwarden:max-lifetime"
	TagPreference  = "macwarden:refresh:"

	// The tags that begin with TagParkedHost describe the host that a parked instance has left,
	// and those that begin with TagOverrides what a refresh has to give back to a group.
	TagParkedHost = "macwarden:parked:"
	TagOverrides  = "macwarden:borrowed:"
	// TagGroup is put on its members by Auto Scaling.
	TagGroup = "aws:autoscaling:groupName"

	// ReleaseIdle is the value of TagRelease.
	ReleaseIdle = "idle"
	// ResetNow is the value of TagReset. A rollout changes it to ResetSameImage on a member that it has no new image for.
	ResetNow       = "now"
	ResetSameImage = "same-image"
)

// Tags are a resource's tags.
type Tags map[string]string

// Has reports whether the key is present, with any value.
func (t Tags) Has(key string) bool {
	_, ok := t[key]
	return ok
}

// Keys lists the keys in order.
func (t Tags) Keys() []string { return slices.Sorted(maps.Keys(t)) }

// Managed reports whether the deployed stack may change the resource. The
// match is exact, as IAM's is.
func (t Tags) Managed() bool { return t[TagManaged] == "true" }

// Operation is the operation that is working on the resource, if any.
func (t Tags) Operation() OperationID { return OperationID(t[TagOperation]) }

// AsksForReset reports whether a Mac has left service, and waits for a clean root.
func (t Tags) AsksForReset() bool { return t[TagReset] == ResetNow || t[TagReset] == ResetSameImage }

// With returns a copy that also has the tag.
func (t Tags) With(key, value string) Tags {
	more := Tags{}
	maps.Copy(more, t)
	more[key] = value
	return more
}

// Blank returns the keys, with no values.
func (t Tags) Blank() Tags { return KeysWithPrefix("", t) }

// Inherited is what a successor gets: neither AWS's own tags, which cannot be
// set (I6), nor our notes about the predecessor.
func (t Tags) Inherited() Tags {
	notes := []string{TagOperation, TagRetired, TagRetiredAt, TagKeptFor, TagParked, TagImage, TagDrained, TagMacOS, TagReset, TagResetRoot}
	return t.Without(func(key string) bool {
		return strings.HasPrefix(key, "aws:") || strings.HasPrefix(key, TagParkedHost) || slices.Contains(notes, key)
	})
}

// Users is what people put on a resource for their own purposes.
func (t Tags) Users() Tags {
	return t.Inherited().Without(func(key string) bool { return strings.HasPrefix(key, "macwarden:") })
}

// Without returns a copy that lacks the tags that drop picks.
func (t Tags) Without(drop func(key string) bool) Tags {
	kept := maps.Clone(t)
	maps.DeleteFunc(kept, func(key, _ string) bool { return drop(key) })
	return kept
}

// Mistakes lists the macwarden tags that would be silently ignored.
func (t Tags) Mistakes() []string {
	known := []string{
		TagManaged, TagRelaunch, TagRefresh, TagDrain, TagUndrain, TagReady, TagDNS, TagPool, TagRelease,
		TagOperation, TagRetired, TagParked, TagImage, TagMacOS, TagReplaces, TagDrained, TagMaxLifetime, TagAddresses, TagFleet,
		TagName, TagUnsaved, TagTemplate, TagCapacity, TagReset, TagResetting,
	}
	only := map[string]string{TagManaged: "true", TagRefresh: "auto", TagRelease: ReleaseIdle, TagReset: ResetNow}
	var mistakes []string
	for _, key := range t.Keys() {
		switch value, fixed := only[key]; {
		case strings.HasPrefix(key, TagPreference), strings.HasPrefix(key, TagParkedHost), strings.HasPrefix(key, TagOverrides), key == TagReset && t.AsksForReset():
		case strings.HasPrefix(strings.ToLower(key), "macwarden:") && !slices.Contains(known, key):
			mistakes = append(mistakes, fmt.Sprintf("the tag %q is unknown", key))
		case fixed && t[key] != value && t[key] != "false":
			mistakes = append(mistakes, fmt.Sprintf("%s is %q, and only %q counts", key, t[key], value))
		}
	}
	if _, problem := ParseDNS(t[TagDNS]); t.Has(TagDNS) && problem != nil {
		mistakes = append(mistakes, strings.TrimSuffix(problem.Message, "."))
	}
	if t.Has(TagMaxLifetime) && (Group{Tags: t}).MaxLifetime() == 0 {
		mistakes = append(mistakes, fmt.Sprintf("%s is %q, and only a duration of a day or more counts, such as 7d", TagMaxLifetime, t[TagMaxLifetime]))
	}
	for _, trigger := range t.triggers() {
		if !slices.Contains([]Trigger{OnTerminate, OnStop, OnImpaired, Always}, trigger) {
			mistakes = append(mistakes, fmt.Sprintf("%s has %q, which is none of on-terminate, on-stop, on-impaired and always", TagRelaunch, trigger))
		}
	}
	return mistakes
}
