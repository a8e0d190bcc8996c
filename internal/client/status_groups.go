package client

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/override"
	"github.com/macwarden/macwarden/internal/fleet/rollout/asg"
)

// A GroupRow is an Auto Scaling group in a Status.
type GroupRow struct {
	Name      string `json:"name"`
	Desired   int    `json:"desired"`
	InService int    `json:"inService"`
	// Outdated counts the members that differ from Image and Type: what its template launches, or its refresh is bringing about.
	Outdated  int               `json:"outdated"`
	Image     fleet.ImageID     `json:"imageId,omitempty"`
	Type      string            `json:"instanceType,omitempty"`
	Operation fleet.OperationID `json:"operationId,omitempty"`
	// Problem is why its members could not be held against its template.
	Problem string `json:"problem,omitempty"`
}

type memberFacts struct {
	fleet.Member
	outdated bool
	// operation is its group's, where that is changing it.
	operation fleet.OperationID
}

// readGroups takes the groups that were named, or else those that have Macs or macwarden's tags.
func (r *statusReader) readGroups(ctx context.Context) error {
	var groups []fleet.Group
	for _, name := range r.Of.Groups {
		group, err := r.Client.Cloud.Group(ctx, name)
		if groups = append(groups, group); err != nil {
			return err
		}
	}
	hasMac := func(group fleet.Group) bool {
		return slices.ContainsFunc(r.macs, func(mac fleet.Instance) bool { return mac.Group() == group.Name })
	}
	if r.Of.Everything() || slices.ContainsFunc(r.macs, func(mac fleet.Instance) bool { return mac.Group() != "" && !slices.Contains(r.Of.Groups, mac.Group()) }) {
		all, err := r.Client.Cloud.Groups(ctx, false)
		if err := r.unlessDenied(err); err != nil {
			return err
		}
		groups = append(groups, slices.DeleteFunc(all, func(group fleet.Group) bool {
			return slices.Contains(r.Of.Groups, group.Name) || !hasMac(group) && (!r.Of.Everything() || len(fleet.KeysWithPrefix("macwarden:", group.Tags)) == 0)
		})...)
	}
	slices.SortFunc(groups, func(a, b fleet.Group) int { return cmp.Compare(a.Name, b.Name) })
	r.members = map[fleet.InstanceID]memberFacts{}
	for _, group := range groups {
		if err := r.readGroup(ctx, group); err != nil {
			return err
		}
	}
	return nil
}

func (r *statusReader) readGroup(ctx context.Context, group fleet.Group) error {
	row := GroupRow{Name: group.Name, Desired: override.OwnersSize(group).Desired, Operation: group.Tags.Operation()}
	whole := r.Of.Everything() || slices.Contains(r.Of.Groups, group.Name)
	instances := map[fleet.InstanceID]fleet.Instance{}
	for _, mac := range r.macs {
		instances[mac.ID] = mac
	}
	if missing := slices.DeleteFunc(group.MemberIDs(), func(id fleet.InstanceID) bool { return instances[id].ID != "" }); whole {
		// Members that are no Macs are shown too.
		others, err := r.Client.Cloud.Instances(ctx, missing...)
		if err != nil {
			return err
		}
		maps.Copy(instances, others)
		r.macs = slices.AppendSeq(r.macs, maps.Values(others))
	}
	var refresh *asg.Refresh
	if op, isRefresh := r.running[row.Operation].(*asg.Operation); isRefresh && op.Refresh.Planned {
		refresh = op.Refresh
	}
	aim, versions, err := r.aimOf(ctx, group, refresh)
	if problem, isProblem := fleet.AsError(err); isProblem {
		row.Problem = r.Client.env.Word(problem.Advice())
	} else if err := r.unlessDenied(err); err != nil {
		return err
	}
	row.Image, row.Type = aim.Image, aim.Type
	for _, member := range group.Members {
		instance, listed := instances[member.ID]
		facts := memberFacts{Member: member, outdated: err == nil && listed && member.Present() && aim.Drift(group, instance, versions[member.Template]) != fleet.NoDrift}
		if refresh != nil && refresh.Tasks[member.ID] != nil {
			facts.operation = row.Operation
		}
		if r.members[member.ID] = facts; facts.outdated {
			row.Outdated++
		}
	}
	if whole {
		r.Groups = append(r.Groups, row)
	}
	return nil
}

// aimOf reads what a group's members should run, and the versions that they were launched from. refresh may be nil.
func (r *statusReader) aimOf(ctx context.Context, group fleet.Group, refresh *asg.Refresh) (aim fleet.Setup, versions map[fleet.TemplateRef]fleet.TemplateVersion, err error) {
	switch {
	case refresh != nil:
		aim = *refresh.Aim()
	case group.Unsupported != "":
		err = group.Refusal()
	default:
		aim, err = r.Client.Checks.Unconfined().Setup(ctx, asg.Request{}, group)
	}
	versions = map[fleet.TemplateRef]fleet.TemplateVersion{}
	for _, member := range group.Members {
		if _, read := versions[member.Template]; !read && err == nil {
			versions[member.Template], err = r.Client.Cloud.TemplateVersion(ctx, member.Template)
		}
	}
	return aim, versions, err
}
