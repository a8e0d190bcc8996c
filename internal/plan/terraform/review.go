package terraform

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/advice"
)

// A Kind is a sort of finding.
type Kind string

// The kinds; docs/terraform.md explains each.
const (
	Stop       Kind = "stop"
	Scrub      Kind = "scrub"
	Gated      Kind = "gated"
	Swap       Kind = "swap"
	NotOffered Kind = "not-offered"
	Refresh    Kind = "refresh"
	Replace    Kind = "replace"
	Terminate  Kind = "terminate"
	Reboot     Kind = "reboot"
	Release    Kind = "release"
	Refused    Kind = "refused"
)

// A Finding is something that applying the plan will do, and that the plan does not say.
type Finding struct {
	Address string `json:"address"`
	Kind    Kind   `json:"kind"`
	// Downtime is set if something in service will be taken out of it.
	Downtime    bool   `json:"downtime"`
	Problem     string `json:"problem"`
	Alternative string `json:"alternative"`
}

// A Review is what was found, and what could not be looked into.
type Review struct {
	Findings  []Finding `json:"findings"`
	Unchecked []string  `json:"unchecked"`
}

// Downtime reports whether any finding has some.
func (r Review) Downtime() bool {
	return slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Downtime })
}

// A reviewer makes one Review.
type reviewer struct {
	*Plan
	review Review
	aws    AWS
	word   func(advice.Text) string
	// placements are checked together, at the end.
	placements []placement

	connections map[place]connection
	failures    map[place]error
	images      map[question]*fleet.Image
	live        map[question]map[fleet.InstanceID]fleet.Instance
	firmware    map[question]map[fleet.HostID]fleet.Firmware
	versions    map[question]fleet.TemplateVersion
}

// Review finds what the plan will do. word puts advice in the front end's words.
// It fails only if zones are to be checked, and AWS does not answer.
func (p *Plan) Review(ctx context.Context, aws AWS, word func(advice.Text) string) (Review, error) {
	r := &reviewer{
		Plan: p, review: Review{Findings: []Finding{}, Unchecked: []string{}}, aws: aws, word: word,
		connections: map[place]connection{}, failures: map[place]error{}, images: map[question]*fleet.Image{}, versions: map[question]fleet.TemplateVersion{},
		live: map[question]map[fleet.InstanceID]fleet.Instance{}, firmware: map[question]map[fleet.HostID]fleet.Firmware{},
	}
	r.reviewInstances(ctx)
	r.reviewGroups(ctx)
	r.reviewOthers(ctx)
	r.reviewOwn(ctx)
	err := r.checkPlacements(ctx)
	return r.review, cmp.Or(ctx.Err(), err)
}

func (r *reviewer) found(h header, kind Kind, downtime bool, problem, alternative string) {
	r.review.Findings = append(r.review.Findings, Finding{Address: h.Address, Kind: kind, Downtime: downtime, Problem: problem, Alternative: alternative})
}

func (r *reviewer) unchecked(h header, format string, args ...any) {
	r.review.Unchecked = append(r.review.Unchecked, h.Address+": "+fmt.Sprintf(format, args...)+".")
}

func scrubTime(instanceType string) string {
	return fleet.Span(fleet.Measurements{}.ScrubRange(instanceType).Documented)
}
