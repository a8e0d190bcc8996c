package asg

import (
	"slices"

	"github.com/macwarden/macwarden/internal/fleet"
)

// A Takeover is what a refresh needs to know of the native one that it is to cancel and carry on.
type Takeover struct {
	ID string `json:"id"`
	// Overrides are those of its desired configuration, if they are not the group's.
	Overrides []fleet.LaunchOverride `json:"overrides,omitempty"`
	// Returns is set if the group itself still launched the refresh's Back. It does so
	// again after a failure: a desired configuration lasts only if it succeeds (G10).
	Returns bool `json:"returns,omitempty"`
}

// Applied is the group as the native refresh would have left it. t may be nil.
func (t *Takeover) Applied(g fleet.Group) fleet.Group {
	if t == nil || t.Overrides == nil {
		return g
	}
	g.Overrides, g.Types = t.Overrides, nil
	for _, override := range t.Overrides {
		g.Types = append(g.Types, override.Type)
	}
	return g
}

// planOverrides notes the overrides to change from, and to, if the refresh is to write any.
func (r *Refresh) planOverrides(group fleet.Group) {
	if desired := r.Takeover.Applied(group); desired.Image() != "" || !slices.Equal(desired.Overrides, group.Overrides) {
		r.LaunchOverrides = group.Overrides
		r.Target.UseOverrides(desired)
	}
}

// planReturn completes the way back, which the refresh must have.
func (r *Refresh) planReturn(survey Survey) {
	group, own := survey.Group, survey.Versions[survey.Group.Template]
	if r.Target.LaunchOverrides != nil {
		r.Back.UseOverrides(group)
	}
	if r.Takeover != nil {
		r.Takeover.Returns = own.Template == r.Back.Source.Template && own.Number == r.Back.Version && (group.Image() == "" || group.Image() == r.Back.Image)
	}
}

// endsOnBack reports whether the group is to be left launching Back. A target whose
// canary has not passed is left to it only if that is what its owner had given it.
func (r *Refresh) endsOnBack() bool {
	if asked := r.Request; r.Contained && (asked.Image+asked.Type+asked.TemplateID+asked.TemplateVersion != "" || asked.Rollback) {
		return true
	}
	return r.Reversed && (!r.Request.NoRollback || r.Takeover != nil && r.Takeover.Returns)
}

// A NativeRefresh is one of Auto Scaling's own that is under way.
type NativeRefresh struct {
	ID string `json:"id"`
	// Request is its preferences and desired configuration (G10), in our terms.
	Request Request `json:"request"`
	// Overrides are those of its desired configuration, if they are not the group's.
	Overrides []fleet.LaunchOverride `json:"overrides,omitempty"`
	// Unsupported says what it changes that a refresh of ours cannot.
	Unsupported string `json:"-"`
	// Ending is set if it is being cancelled, rolled back or baked, and is left to do so.
	Ending bool `json:"-"`
}

// TakesOver reports whether native is the refresh that this one is to carry on.
func (r *Refresh) TakesOver(native *NativeRefresh) bool {
	return native != nil && r.Takeover != nil && native.ID == r.Takeover.ID
}
