package standalone

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/advice"
	"github.com/macwarden/macwarden/internal/fleet/job"
	"github.com/macwarden/macwarden/internal/fleet/operation"
	"github.com/macwarden/macwarden/internal/fleet/relaunch"
	"github.com/macwarden/macwarden/internal/fleet/rollout"
)

// Select picks the Macs of a rollout. candidates are the instances that have any of its tags' keys.
func Select(request Request, candidates []fleet.Instance, region string) ([]fleet.Instance, *fleet.Error) {
	var macs []fleet.Instance
	var members, others []fleet.InstanceID
	byArchitecture := map[string][]fleet.InstanceID{}
	for _, instance := range candidates {
		switch {
		case !request.Matches(instance) || instance.State.Ending():
		case instance.Group() != "":
			members = append(members, instance.ID)
		case !fleet.IsMac(instance.Type):
			others = append(others, instance.ID)
		default:
			macs, byArchitecture[instance.Architecture] = append(macs, instance), append(byArchitecture[instance.Architecture], instance.ID)
		}
	}
	if len(byArchitecture) > 1 {
		problem := fleet.Errorf(fleet.InvalidInput, "The Macs tagged %s are of more than one architecture, and no image or type fits them all.", request.Selector()).Try("Add a second %s that tells them apart.", advice.Tag)
		for _, architecture := range slices.Sorted(maps.Keys(byArchitecture)) {
			problem = problem.Then("%s: %s", architecture, fleet.List(byArchitecture[architecture]))
		}
		return nil, problem
	}
	if len(macs) > 0 {
		return macs, nil
	}
	problem := fleet.Errorf(fleet.NotFound, "No standalone Mac in %s is tagged %s.", region, request.Selector())
	if len(members) > 0 {
		problem = problem.Then("These have the tags, but belong to a group, which is refreshed by its name: %s", fleet.List(members))
	}
	if len(others) > 0 {
		problem = problem.Then("These have the tags, but are no Macs: %s", fleet.List(others))
	}
	return nil, problem.Then("%s", valuesInUse(request, candidates))
}

// valuesInUse lists what the standalone Macs do have under the tags' keys.
func valuesInUse(request Request, candidates []fleet.Instance) string {
	counts := map[string]int{}
	for _, instance := range candidates {
		for key := range request.Tags {
			if instance.Tags.Has(key) && instance.Group() == "" && fleet.IsMac(instance.Type) && !instance.State.Ending() {
				counts[key+"="+instance.Tags[key]]++
			}
		}
	}
	var values []string
	for _, pair := range slices.Sorted(maps.Keys(counts)) {
		values = append(values, fmt.Sprintf("%s (%d)", pair, counts[pair]))
	}
	if len(values) == 0 {
		return "None has the key " + fleet.List(request.Tags.Keys()) + " at all. Keys and values are case-sensitive."
	}
	return "The standalone Macs have: " + fleet.List(values)
}

// LastRollout picks the rollout that a rollback undoes, from those with the same tags that have ended, newest first.
func LastRollout(request Request, ended []*Operation) (*Operation, *fleet.Error) {
	why := "no finished rollout with those tags is on record here"
	for _, last := range ended {
		r := last.Standalone
		if r.Request.Rollback && last.Status == operation.StatusSucceeded || r.rolledBack() {
			why = fmt.Sprintf("operation %s has already undone their last rollout", last.ID)
			break
		}
		if len(r.In(Changed)) > 0 {
			// What a rollback that stopped short has yet to do is in its own record.
			return last, nil
		}
	}
	return nil, fleet.Errorf(fleet.NotFound, "The Macs tagged %s have nothing to return to: %s.", request.Selector(), why).Try("One Mac's last change is undone with: %s", advice.On(advice.RollBack, "INSTANCE"))
}

// Plan lists the Macs, and what each needs. image is the request's, resolved, and undone the rollout that a rollback undoes.
func Plan(op *Operation, macs []fleet.Instance, image *fleet.Image, undone *Operation, now time.Time) (*Rollout, *fleet.Error) {
	r := &Rollout{Request: op.Standalone.Request, Planned: true, Progress: rollout.Progress{Progressed: now}}
	changes := map[fleet.InstanceID]fleet.OperationID{}
	if image != nil {
		r.Image, r.ImageGiB = image.ID, image.RootGiB
	}
	if undone != nil {
		r.Request.Inherit(undone.Standalone.Request.Policy)
		r.Reverts, r.Request.NoRollback = cmp.Or(undone.Standalone.Reverts, undone.ID), true
		for _, mac := range undone.Standalone.macsThat(func(mac *Mac) bool { return mac.State == Changed }) {
			changes[mac.ID] = mac.Change
		}
	}
	for _, instance := range macs {
		mac := &Mac{ID: instance.ID, State: Current, Change: changes[instance.ID]}
		switch {
		case mac.Change != "":
			mac.State = Changed
		case r.Request.NoSkipMatching, instance.Image != cmp.Or(r.Image, instance.Image), instance.Type != cmp.Or(r.Request.Type, instance.Type):
			mac.State = Outdated
		}
		if instance.State.Up() {
			r.Macs = append(r.Macs, mac)
		} else if mac.State != Current {
			r.Ignored = append(r.Ignored, mac.ID)
		}
	}
	if len(r.Ignored) > 0 {
		r.Preview.Notes = append(r.Preview.Notes, "These are stopped or parked, and are left as they are: "+fleet.List(r.Ignored)+". Start them, and ask again.")
	}
	if r.Total = len(r.Due()); r.Total > 0 && r.Floor() >= len(r.Macs) {
		return nil, fleet.Errorf(fleet.NoCapacity, "All %d of the Macs tagged %s must stay in service, and each is out of it while it is changed.", len(r.Macs), r.Request.Selector()).Try("Lower %s.", advice.MinHealthy)
	}
	return r, nil
}

// Draft is the relaunch that takes a Mac the way that the rollout is going, and may buy so many hosts.
func (o *Operation) Draft(mac *Mac, consent int) *relaunch.Operation {
	r := o.Standalone
	ask := &relaunch.Relaunch{Request: relaunch.Request{Instance: mac.ID, Rollback: true}, Reverts: mac.Change}
	head := operation.Header{Kind: operation.KindRelaunch, Target: string(mac.ID), Parent: o.ID, Timing: o.Timing, Region: o.Region, Account: o.Account}
	if !r.backward() {
		ask.Request = relaunch.Request{Instance: mac.ID, Change: r.Request.Change, IfChanged: !r.Request.NoSkipMatching}
		if ask.Request.Image = string(r.Image); o.Confirmed != "" {
			head.Confirmed = mac.Strategy
		}
	}
	ask.Request.MaxNewHosts = consent
	return &relaunch.Operation{Header: head, Relaunch: ask}
}

// NoteChecks takes in the jobs that the checks have planned, each for a Mac as if it were the only one.
// hosts are all that there are. It refuses a new type that they and the consent cannot hold.
func (r *Rollout) NoteChecks(jobs map[fleet.InstanceID]*job.Job, hosts fleet.Hosts) *fleet.Error {
	moving, usable, because := 0, map[fleet.HostID]bool{}, map[fleet.Strategy]string{}
	for _, mac := range r.Macs {
		j := jobs[mac.ID]
		if j == nil {
			continue
		}
		mac.Strategy, because[j.Strategy] = j.Strategy, cmp.Or(because[j.Strategy], j.Because)
		if r.Preview.Type = cmp.Or(r.Preview.Type, j.Want.Type); r.Strategy != fleet.Swap && (r.Strategy == "" || j.Strategy == fleet.Swap) {
			r.Strategy = j.Strategy
		}
		if r.Image == "" {
			r.ImageGiB = max(r.ImageGiB, j.Want.RootGiB)
		}
		if j.Documents.Drain == "" {
			r.Preview.Undrained++
		}
		if len(j.Rollbacks) == 0 {
			r.Preview.NoWayBack++
		}
		if j.Want.Type != j.Old.Type {
			moving++
			for _, id := range j.Want.Hosts.Among(hosts, "").That(fleet.Ready, fleet.Settling, fleet.Scrubbing).IDs() {
				usable[id] = true
			}
		}
	}
	if r.Because = because[r.Strategy]; r.Request.Rollback {
		r.Because = "each Mac returns to what it was before operation " + string(r.Reverts)
	} else if r.Strategy == fleet.Swap && because[fleet.Replace] != "" {
		r.Because += " on some Macs; others are replaced, since " + because[fleet.Replace]
	}
	if lacking := moving - len(usable); lacking > r.Request.MaxNewHosts {
		return fleet.Errorf(fleet.NoCapacity, "%s must move to a %s, and there is %s for them.", fleet.Count(moving, "Mac"), r.Preview.Type, fleet.Count(len(usable), "free host")).
			Try("Give more hosts the Macs' %s tag, or allow new ones, each billed for 24 hours, with %s.", fleet.TagPool, advice.MaxNewHosts.To(lacking))
	}
	return nil
}
