package relaunch

import (
	"cmp"
	"maps"
	"regexp"
	"slices"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/advice"
	"github.com/macwarden/macwarden/internal/fleet/operation"
)

// A Declaration says what a Mac is to be, whatever instance stands for it and whether or not there is one yet.
type Declaration struct {
	// Name tells it from every other Mac in its account and Region.
	Name     string            `json:"name"`
	Template fleet.TemplateRef `json:"template"`
	// Subnet takes the place of the template's.
	Subnet string `json:"subnetId,omitempty"`
	// Hosts and the hosts of Pool are where it may go. Unless it has to Leave any other, it may also stay where it is.
	Hosts []fleet.HostID `json:"hostIds,omitempty"`
	Pool  string         `json:"pool,omitempty"`
	Leave bool           `json:"leave,omitempty"`
	Tags  fleet.Tags     `json:"tags,omitempty"`
}

var macName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,127}$`)

// ValidateName checks the form of a declared Mac's name.
func ValidateName(name string) error {
	if !macName.MatchString(name) {
		return fleet.Invalid(advice.Name, "is %.140q: it must be 1 to 128 letters, digits, dots, hyphens and underscores, and begin with a letter or digit.", name)
	}
	return nil
}

// ValidateTags refuses the tags of a declaration that would be overwritten or ignored.
func ValidateTags(tags fleet.Tags) error {
	for _, key := range []string{fleet.TagName, fleet.TagUnsaved, fleet.TagTemplate, fleet.TagOperation} {
		if tags.Has(key) {
			return fleet.Errorf(fleet.InvalidInput, "The tag %s is macwarden's own to set.", key)
		}
	}
	if mistakes := tags.Mistakes(); len(mistakes) > 0 {
		return fleet.Errorf(fleet.InvalidInput, "%s.", fleet.Capital(fleet.List(mistakes)))
	}
	return nil
}

// Validate checks the form of each field.
func (d Declaration) Validate() error {
	var badSubnet error
	if d.Subnet != "" {
		badSubnet = fleet.ValidateID(d.Subnet, "subnet-", "a subnet")
	}
	return cmp.Or(ValidateName(d.Name), ValidateTags(d.Tags), d.Template.Validate(), badSubnet, fleet.HostList{HostIDs: d.Hosts}.Validate())
}

// AllTags are the Mac's tags, given its template's. A Mac that the stack is to work on is managed.
func (d Declaration) AllTags(template fleet.Tags, managed bool) fleet.Tags {
	tags := template.With(fleet.TagName, d.Name)
	maps.Copy(tags, d.Tags)
	if d.Pool != "" {
		tags[fleet.TagPool] = d.Pool
	}
	if managed {
		tags[fleet.TagManaged] = "true"
	}
	return tags
}

// OwnPool is the pool of the hosts that are bought for a declared Mac which has no other.
func OwnPool(name string) string { return "name:" + name }

// LaunchLock is what keeps two launches of one Mac apart. Unlike an id, a name may recur in other accounts and Regions.
func LaunchLock(account, region, name string) string {
	return "mac/" + account + "/" + region + "/" + name
}

// Declare drafts the launch, the relaunch or the start that makes a Mac as it is declared.
func Declare(kind operation.Kind, declared Declaration, request Request, timing fleet.Timing) (*Operation, error) {
	switch request.IfChanged = kind == operation.KindRelaunch; kind {
	case operation.KindLaunch:
		op := &Operation{Header: operation.Header{Kind: kind, Target: declared.Name, Timing: timing}, Relaunch: &Relaunch{Request: request, Declared: &declared}}
		return op, cmp.Or(declared.Validate(), request.Change.Validate(fleet.MaxNewHosts), timing.Validate())
	case operation.KindStart:
		request = Request{Instance: request.Instance, Change: fleet.Change{MaxNewHosts: request.MaxNewHosts}}
	}
	op, err := New(kind, request, timing)
	op.Relaunch.Declared = &declared
	return op, cmp.Or(declared.Validate(), err)
}

// choice is the hosts that a declared Mac may go to, given those that any instance in its place could.
func (d Declaration) choice(usual fleet.HostChoice, s Survey) fleet.HostChoice {
	if s.Spec.Placement.ResourceGroup != "" {
		return usual
	}
	choice := usual
	choice.Listed, choice.Pool = d.named(s), cmp.Or(d.Pool, OwnPool(d.Name))
	choice.AutoPlacement = len(choice.Listed) == 0 && d.Pool == ""
	if !d.leaves(s) {
		choice.Listed = slices.Concat(usual.Listed, choice.Listed)
	}
	return choice
}

// named are the declared hosts, or else the template's.
func (d Declaration) named(s Survey) []fleet.HostID {
	if host := s.Template.Spec.Placement.Host; host != "" && len(d.Hosts) == 0 && d.Pool == "" {
		return []fleet.HostID{host}
	}
	return d.Hosts
}

// leaves reports whether the Mac has to leave the host that it is on.
func (d Declaration) leaves(s Survey) bool {
	own, _ := s.Hosts.Find(s.OwnHostID())
	named := d.named(s)
	// A change of the template's host is one of its settings.
	changed := d.Leave || len(d.Hosts) == 0 && d.Pool == "" && s.TemplateChanged()
	return changed && (len(named) > 0 || d.Pool != "") && s.Spec.Placement.ResourceGroup == "" &&
		!slices.Contains(named, s.OwnHostID()) && own.Pool() != cmp.Or(d.Pool, OwnPool(d.Name))
}

// TemplateChanged reports whether the template has other settings than the Mac was last given. If not,
// the two are not compared: a setting that a swap or a person has changed is no reason to replace a Mac.
func (s Survey) TemplateChanged() bool {
	return s.Template.Version.Number != 0 && s.Spec.Tags[fleet.TagTemplate] != s.Template.Version.Rest
}
