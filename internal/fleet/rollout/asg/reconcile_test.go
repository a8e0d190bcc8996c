package asg_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/operation"
	"github.com/macwarden/macwarden/internal/fleet/rollout/asg"
)

var now = time.Date(2026, 1, 5, 9, 0, 0, 0, time.UTC)

// fourMembers is a group on the image ami-old, of a type that needs no host.
func fourMembers() asg.Survey {
	version := fleet.TemplateVersion{Template: "lt-1", Number: 1, Image: "ami-old", Type: "m7i.large"}
	ref := fleet.NumberedVersion("lt-1", 1)
	survey := asg.Survey{
		Group:     fleet.Group{Name: "ci", Size: size(0, 4, 4), Template: ref, Zones: []string{"a"}},
		Instances: map[fleet.InstanceID]fleet.Instance{}, Health: map[fleet.InstanceID]fleet.Health{},
		Versions: map[fleet.TemplateRef]fleet.TemplateVersion{ref: version},
		Images:   map[fleet.ImageID]*fleet.Image{"ami-old": {ID: "ami-old", State: "available"}, "ami-new": {ID: "ami-new", State: "available"}},
		Type:     fleet.TypeInfo{Architectures: []string{""}, Zones: []string{"a"}},
	}
	for _, id := range []fleet.InstanceID{"i-1", "i-2", "i-3", "i-4"} {
		survey.Group.Members = append(survey.Group.Members, fleet.Member{ID: id, Zone: "a", State: "InService", Template: ref})
		survey.Instances[id], survey.Health[id] = fleet.Instance{ID: id, State: fleet.Running, Image: "ami-old", Type: "m7i.large"}, fleet.Passing
	}
	return survey
}

func TestTheFirstRoundOfARefresh(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*asg.Request, *asg.Survey)
		want   string
	}{
		"the floor has room for two": {func(*asg.Request, *asg.Survey) {}, "swap: i-1 i-2, size 4"},
		"a canary":                   {func(r *asg.Request, _ *asg.Survey) { r.Canary = 1 }, "swap: i-1, size 4"},
		"the floor has no room":      {func(r *asg.Request, _ *asg.Survey) { r.MinHealthy, r.MaxHealthy = 100, 125 }, "swap: , size 5"},
		"a protected member":         {func(_ *asg.Request, s *asg.Survey) { s.Group.Members[0].Protected = true }, "swap: i-2 i-3, size 4"},
		"an impaired member":         {func(_ *asg.Request, s *asg.Survey) { s.Health["i-4"] = fleet.Impaired }, "swap: i-1 i-4, size 4"},
		"no swap":                    {func(_ *asg.Request, s *asg.Survey) { s.Images["ami-new"].Marketplace = true }, "surge: , size 8"},
		"no room and no growth":      {func(r *asg.Request, _ *asg.Survey) { r.MinHealthy, r.MaxHealthy = 100, 100 }, "NoCapacity"},
	} {
		request, survey := asg.DefaultRequest("ci"), fourMembers()
		request.MinHealthy = 50
		c.change(&request, &survey)
		op, err := asg.New(request, fleet.LocalTiming)
		if err != nil {
			t.Fatal(err)
		}
		r, problem := asg.Plan(op, asg.TargetOf(request, survey.Group, survey.Versions[survey.Group.Template], "ami-new"), survey, now)
		if problem != nil {
			if string(problem.Code) != c.want {
				t.Errorf("%s: got %v", name, problem)
			}
			continue
		}
		op.Phase, op.Refresh, r.Overrides.Pin = operation.PhaseRoll, r, survey.Group.Template
		r.Reconcile(op, asg.Observation{Group: survey.Group, Health: survey.Health}, now, true)
		begun := strings.Join(fleet.Strings(slices.Sorted(maps.Keys(r.Tasks))), " ")
		if got := fmt.Sprintf("%s: %s, size %d", r.Strategy, begun, r.Overrides.Set.Desired); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
