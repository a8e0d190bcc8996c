package fleet

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/macwarden/macwarden/internal/fleet/advice"
)

// The template versions that are not numbers.
const (
	Latest  = "$Latest"
	Default = "$Default"
)

// A TemplateRef names a version of a launch template: a number, Latest or Default.
type TemplateRef struct {
	ID      string `json:"id"`
	Version string `json:"version"`
}

// Validate checks the form of both fields.
func (r TemplateRef) Validate() error {
	return cmp.Or(ValidateID(r.ID, "lt-", "a launch template"), ValidateVersion(r.Version))
}

// ValidateVersion checks the form of a template's version.
func ValidateVersion(version string) error {
	if version == "" {
		return Invalid(advice.TemplateVersion, "is empty: it must be a number, '$Latest' or '$Default', in single quotes for a shell.")
	}
	if number, err := strconv.Atoi(version); version != Latest && version != Default && (err != nil || number < 1) {
		return Invalid(advice.TemplateVersion, "is %q: it must be a number, '$Latest' or '$Default'.", version)
	}
	return nil
}

// NumberedVersion names a version of a template by its number.
func NumberedVersion(template string, number int64) TemplateRef {
	return TemplateRef{ID: template, Version: strconv.FormatInt(number, 10)}
}

// A TemplateVersion is a version of a launch template.
type TemplateVersion struct {
	Template string `json:"template"`
	Number   int64  `json:"number"`
	// Ours is set if macwarden made it.
	Ours bool `json:"ours,omitempty"`
	// Image is an id, or ParameterPrefix and the name of a parameter.
	Image string `json:"image"`
	Type  string `json:"type,omitempty"`
	// AnyType is set if it has instance requirements in place of a type.
	AnyType bool `json:"anyType,omitempty"`
	// Rest is a digest of every other field.
	Rest      string    `json:"rest"`
	Placement Placement `json:"placement,omitzero"`
	Licences  []string  `json:"licences,omitempty"`

	// The rest is for checks, and is not kept in a record. GiB holds the sizes that
	// it gives to devices, and Keys the KMS keys that it names for them.
	GiB  map[string]int32 `json:"-"`
	Keys []string         `json:"-"`
	// Profile is the name or ARN of its instance profile.
	Profile string `json:"-"`
}

// Indirect reports whether each launch looks the image up in a parameter.
func (v TemplateVersion) Indirect() bool { return strings.HasPrefix(v.Image, ParameterPrefix) }

// CheckRoot refuses an image that the version's root volume is too small for: each launch would fail (G15).
func (v TemplateVersion) CheckRoot(image Image) *Error {
	if size := v.GiB[image.RootDevice]; size != 0 && size < image.RootGiB {
		return Errorf(IncompatibleImage, "%s needs a root volume of %d GiB, but version %d of %s gives it %d, so the group could launch nothing. Raise that size in the template, or leave it out.",
			image.ID, image.RootGiB, v.Number, v.Template, size)
	}
	return nil
}

// A Setup is what a member is to run: a template version, but for its image and type.
type Setup struct {
	Source TemplateVersion `json:"source"`
	Image  ImageID         `json:"image"`
	Type   string          `json:"type"`
	// Follows is set if the group is to go on taking its image from the source's parameter.
	Follows bool `json:"follows,omitempty"`
	// Version is the one that launches exactly this, once there is one.
	Version int64 `json:"version,omitempty"`
	// LaunchOverrides, if set, are to be those of the group's mixed instances policy.
	LaunchOverrides []LaunchOverride `json:"overrides,omitempty"`
}

// Fingerprint is the same for two setups that launch the same thing.
func (s Setup) Fingerprint() string { return s.Source.Rest + "/" + string(s.Image) + "/" + s.Type }

// OnHost reports whether its instances need a Dedicated Host.
func (s Setup) OnHost() bool {
	place := s.Source.Placement
	return IsMac(s.Type) || place.Tenancy == TenancyHost || place.ResourceGroup != ""
}

// Hosts says which hosts a group can launch the setup on (G1). members are
// those of the template's resource group.
func (s Setup) Hosts(group Group, members []HostID) HostChoice {
	choice := HostChoice{Type: s.Type, Zones: group.Zones, Listed: members}
	switch place := s.Source.Placement; {
	case place.Host != "":
		choice.Listed = []HostID{place.Host}
	case place.ResourceGroup == "":
		choice.AutoPlacement = true
	}
	return choice
}

// Takes reports whether the group, on this setup, may launch a type.
func (s Setup) Takes(group Group, instanceType string) bool {
	if s.LaunchOverrides != nil {
		return slices.ContainsFunc(s.LaunchOverrides, func(o LaunchOverride) bool { return o.Type == instanceType })
	}
	return instanceType == s.Type || group.AnyType || s.Source.AnyType || slices.Contains(group.Types, instanceType)
}

// A Drift is how a member differs from a setup.
type Drift int

// The kinds of drift.
const (
	NoDrift Drift = iota
	ImageDrift
	// OtherDrift takes a new instance.
	OtherDrift
)

// Drift judges a member by what it really runs. launchedFrom is zero if that
// version no longer exists.
func (s Setup) Drift(group Group, instance Instance, launchedFrom TemplateVersion) Drift {
	switch {
	case launchedFrom.Rest != s.Source.Rest, !s.Takes(group, instance.Type):
		return OtherDrift
	case instance.Image != s.Image:
		return ImageDrift
	}
	return NoDrift
}

// A LaunchOverride is an entry of a mixed instances policy. Its image, if it has one,
// takes the place of the template's (G5).
type LaunchOverride struct {
	Type  string  `json:"type"`
	Image ImageID `json:"image,omitempty"`
}

// Image is the one that all of the group's overrides name, if they name any.
func (g Group) Image() ImageID {
	if len(g.Overrides) == 0 {
		return ""
	}
	return g.Overrides[0].Image
}

// UseOverrides has the setup launch by a group's overrides. Where they name the
// image, it needs no template version of its own.
func (s *Setup) UseOverrides(group Group) {
	s.LaunchOverrides = slices.Clone(group.Overrides)
	if group.Image() == "" {
		return
	}
	s.Version, s.Follows = s.Source.Number, false
	for i := range s.LaunchOverrides {
		s.LaunchOverrides[i].Image = s.Image
	}
}
