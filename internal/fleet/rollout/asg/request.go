package asg

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/advice"
	"github.com/macwarden/macwarden/internal/fleet/operation"
	"github.com/macwarden/macwarden/internal/fleet/relaunch"
	"github.com/macwarden/macwarden/internal/fleet/rollout"
)

// What a refresh can do about a member that is protected from scale-in, or in Standby (G10).
const (
	PolicyWait      = "wait"
	PolicyIgnore    = "ignore"
	PolicyRefresh   = "refresh"
	PolicyTerminate = "terminate"
)

// A Request asks for a group's members to be brought up to date.
type Request struct {
	Group string `json:"groupName"`
	rollout.Policy
	// TemplateID and TemplateVersion default to the group's own.
	TemplateID      string `json:"templateId,omitempty"`
	TemplateVersion string `json:"templateVersion,omitempty"`
	// Instances, if set, are the only members to refresh, whether they have drifted or not.
	Instances []fleet.InstanceID `json:"instanceIds,omitempty"`

	Protected string `json:"protected"`
	Standby   string `json:"standby"`
	// IfChanged leaves those of the Instances alone that have not drifted.
	IfChanged       bool `json:"ifChanged,omitempty"`
	NoSwap          bool `json:"noSwap,omitempty"`
	ReleaseOldHosts bool `json:"releaseOldHosts,omitempty"`
	// Restore changes no member, and gives back what the group's tags say was borrowed.
	Restore bool `json:"restore,omitempty"`
}

// DefaultRequest is the request that states nothing but its group.
func DefaultRequest(group string) Request {
	return Request{Group: group, Policy: rollout.DefaultPolicy(), Protected: PolicyWait, Standby: PolicyWait}
}

// RollbackRequest asks for a group's last refresh to be undone, with that one's floor and its policies for protected and Standby members.
func RollbackRequest(group string) Request {
	return Request{Group: group, Policy: rollout.RollbackPolicy()}
}

// ValidateGroupName checks the form of a group's name.
func ValidateGroupName(name string) error {
	if name == "" || len(name) > 255 || strings.ContainsAny(name, ":\x00\r\n") {
		return fleet.Errorf(fleet.InvalidInput, `%q is not the name of an Auto Scaling group: expected 1 to 255 characters and no colon, as in {"groupName":"ci"}.`, name)
	}
	return nil
}

// Validate checks the form of each field.
func (r Request) Validate() error {
	switch {
	case r.Restore && (r.Image+r.Type+r.TemplateID+r.TemplateVersion != "" || len(r.Instances) > 0):
		return fleet.Errorf(fleet.InvalidInput, "A restore changes neither image, type nor template: that takes a refresh.")
	case r.Rollback && (r.Restore || r.TemplateID+r.TemplateVersion != "" || len(r.Instances) > 0):
		return fleet.Errorf(fleet.InvalidInput, "A rollback returns the whole group to the template from before its last refresh. To name another, or some members, takes a refresh.")
	case r.Strategy == fleet.Move:
		return fleet.Errorf(fleet.InvalidInput, "A group's members cannot be moved: the group would replace one that stopped.").Try("Use %s, surge or replace.", advice.Strategy.To(fleet.Swap))
	case r.TemplateVersion != "" && fleet.ValidateVersion(r.TemplateVersion) != nil:
		return fleet.ValidateVersion(r.TemplateVersion)
	case r.TemplateID != "" && fleet.ValidateID(r.TemplateID, "lt-", "a launch template") != nil:
		return fleet.ValidateID(r.TemplateID, "lt-", "a launch template")
	}
	for _, id := range r.Instances {
		if err := id.Validate(); err != nil {
			return err
		}
	}
	return cmp.Or(ValidateGroupName(r.Group), fleet.OneOf(advice.Strategy, r.Strategy, fleet.Auto, fleet.Swap, fleet.Surge, fleet.Replace), r.Policy.Validate(),
		fleet.OneOf(advice.Protected, r.Protected, PolicyWait, PolicyIgnore, PolicyRefresh), fleet.OneOf(advice.Standby, r.Standby, PolicyWait, PolicyIgnore, PolicyTerminate))
}

// New drafts a refresh.
func New(request Request, timing fleet.Timing) (*Operation, error) {
	return &Operation{Header: operation.Header{Kind: operation.KindRefresh, Target: request.Group, Timing: timing}, Refresh: &Refresh{Request: request}}, cmp.Or(request.Validate(), timing.Validate())
}

// ForMember turns the relaunch of a group's member into a refresh of that one instance.
func ForMember(o *relaunch.Operation, group string) (*Operation, error) {
	ask := o.Relaunch
	if len(ask.Request.All()) > 0 || ask.UserData != nil {
		return nil, fleet.Errorf(fleet.InvalidInput, "%s belongs to the Auto Scaling group %q, whose launch template decides its host and user data.", o.Target, group).Try("Change that, and then use: %s", advice.On(advice.Refresh, group))
	}
	if ask.Request.Rollback {
		return nil, fleet.Errorf(fleet.InvalidInput, "%s belongs to the Auto Scaling group %q, which keeps no old roots.", o.Target, group).Try("To undo the group's last refresh: %s", advice.On(advice.RollBack, group))
	}
	request := DefaultRequest(group)
	request.Change, request.Instances, request.IfChanged = ask.Request.Change, []fleet.InstanceID{ask.Request.Instance}, ask.Request.IfChanged
	return New(request, o.Timing)
}

// ApplyTags takes a group's preferences from its tags. Each is TagPreference and
// the name of an input field; lists are separated by spaces or commas. What
// would change the target, or spend money, cannot be set by a tag.
func (r *Request) ApplyTags(tags fleet.Tags) error {
	words := func(text string) []string {
		return strings.FieldsFunc(text, func(c rune) bool { return c == ' ' || c == ',' })
	}
	for _, key := range tags.Keys() {
		field, isPreference := strings.CutPrefix(key, fleet.TagPreference)
		var value []byte
		switch text := strings.TrimSpace(tags[key]); field {
		case "minHealthy", "maxHealthy", "canary", "noRollback", "useSpares", "hold", "tolerate":
			value = []byte(text)
		case "strategy", "protected", "standby", "checkpointDelay", "bakeTime", "warmup":
			value, _ = json.Marshal(text)
		case "checkpoints":
			value = []byte("[" + strings.Join(words(text), ",") + "]")
		case "alarms":
			value, _ = json.Marshal(words(text))
		}
		if !isPreference {
			continue
		}
		input, err := json.Marshal(map[string]json.RawMessage{field: value})
		if value == nil || err != nil || operation.DecodeInput(input, r) != nil {
			return fleet.Errorf(fleet.InvalidInput, "The tag %s=%s of the group %q is not a refresh preference; docs/automatic-refreshes.md lists them.", key, tags[key], r.Group)
		}
	}
	return r.Validate()
}
