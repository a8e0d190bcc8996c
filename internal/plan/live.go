package plan

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	astypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/macwarden/macwarden/internal/client"
	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/operation"
	"github.com/macwarden/macwarden/internal/fleet/relaunch"
	"github.com/macwarden/macwarden/internal/fleet/rollout/asg"
	"github.com/macwarden/macwarden/internal/fleet/wait"
	"github.com/macwarden/macwarden/internal/sim/snapshot"
	"github.com/macwarden/macwarden/internal/store"
)

// SubjectOf is the part of an account that a draft's plan needs.
func SubjectOf(draft operation.Operation) snapshot.Subject {
	change := changeOf(draft)
	subject := snapshot.Subject{Instance: draft.Head().Target, Image: change.Image, Type: change.Type}
	if op, isRefresh := draft.(*asg.Operation); isRefresh {
		subject.Instance, subject.Group, subject.TemplateVersion = "", op.Target, op.Refresh.Request.TemplateVersion
	}
	if macs := rolloutOf(draft); macs != nil {
		subject.Instance, subject.Tags = "", macs.Request.Tags
	}
	return subject
}

// OfLive plans a checked draft on a copy of the real account, which it only reads.
func OfLive(ctx context.Context, c *client.Client, checked client.Plan, options Options) (*Plan, error) {
	taken, err := snapshot.Read(ctx, c.Cloud.Config(), SubjectOf(checked.Draft))
	if err != nil {
		return nil, err
	}
	dropOperationTags(taken)
	present, wanted := typesOf(checked.Draft, taken)
	if checked.Refresh != nil {
		wanted = checked.Refresh.Target.Type
	}
	r := newRequest(checked.Draft, taken, c.Environment(), options)
	r.InitPrice = c.Prices().Initialization(ctx, changeOf(checked.Draft).InitRate)
	r.Config, r.Deployed, r.HostPrice = c.Config, c.Deployed(), func() float64 { return c.Prices().Host(ctx, wanted) }
	var failures [5]error
	var histories []store.Row[fleet.HostHistory]
	r.known.claims, failures[0] = c.Watcher.Claims(ctx)
	r.known.boots, failures[1] = c.Store.Boots.List(ctx)
	r.Scrubs, failures[2] = c.Watcher.Measurements(ctx, present)
	r.Starts, failures[3] = c.Watcher.Measurements(ctx, wanted)
	histories, failures[4] = c.Store.Hosts.List(ctx)
	if err := cmp.Or(failures[:]...); err != nil {
		return nil, err
	}
	for _, row := range histories {
		if row.Value.Readiness == fleet.Scrubbing {
			r.Copy.ScrubbingFor[row.Key] = c.Clock.Now().Sub(row.Value.Since)
		}
	}
	if j := checked.Job; j != nil && bytes.Equal(j.Want.UserData, j.Old.UserData) {
		r.Draft.(*relaunch.Operation).Relaunch.UserData = nil
	}
	p, err := makePlan(ctx, r)
	switch {
	case err != nil:
		return nil, err
	case p.Refused() && checked.Passed():
		return nil, fmt.Errorf("its copy refuses the change: %s", p.Error.Message)
	case p.Strategy != checked.Strategy():
		return nil, fmt.Errorf("its copy leads to the strategy %q instead of %q", p.Strategy, checked.Strategy())
	}
	return p, nil
}

// typesOf gives the instance type before and after.
func typesOf(draft operation.Operation, taken *snapshot.Snapshot) (present, wanted string) {
	if len(taken.Instances) > 0 {
		present = string(taken.Instances[0].InstanceType)
	}
	return present, cmp.Or(SubjectOf(draft).Type, present)
}

// memory is what macwarden's records know of hosts that AWS does not.
type memory struct {
	claims map[fleet.HostID]fleet.OperationID
	boots  []store.Row[relaunch.Boots]
}

func (m memory) copyTo(ctx context.Context, into *store.Store, now time.Time) (err error) {
	for host, id := range m.claims {
		err = errors.Join(err, into.Claims.Set(ctx, string(host), id, time.Time{}))
		// A claim counts only while its operation has a record. An ended one is left alone.
		if holder, _ := into.Operation(ctx, id); holder == nil {
			err = errors.Join(err, into.Save(ctx, &wait.Operation{Header: operation.Header{ID: id, Kind: operation.KindWait, Status: operation.StatusSucceeded}, Wait: &wait.Wait{}}, now))
		}
	}
	for _, row := range m.boots {
		err = errors.Join(err, into.Boots.Set(ctx, row.Key, row.Value, row.Expires))
	}
	return err
}

// dropOperationTags is for a target whose checks have passed: any such tag that is left is spent.
func dropOperationTags(taken *snapshot.Snapshot) {
	for n := range taken.Instances {
		tags := &taken.Instances[n].Tags
		*tags = slices.DeleteFunc(slices.Clone(*tags), func(tag types.Tag) bool { return aws.ToString(tag.Key) == fleet.TagOperation })
	}
	if group := taken.Group; group != nil {
		group.Tags = slices.DeleteFunc(slices.Clone(group.Tags), func(tag astypes.TagDescription) bool { return aws.ToString(tag.Key) == fleet.TagOperation })
	}
}
