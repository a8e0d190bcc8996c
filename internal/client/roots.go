package client

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/advice"
	"github.com/macwarden/macwarden/internal/steps/roots"
)

// A RootChoice picks kept roots. Its zero value picks all.
type RootChoice struct {
	Volumes []fleet.VolumeID
	// Instances are those that the roots came off.
	Instances []fleet.InstanceID
	OlderThan time.Duration
}

// Roots lists the kept roots of a choice, with their prices. undated are those that OlderThan could not judge.
func (c *Client) Roots(ctx context.Context, choice RootChoice) (chosen []roots.Root, undated []fleet.VolumeID, err error) {
	all, err := roots.List(ctx, c.Cloud, c.Store)
	if err != nil {
		return nil, nil, err
	}
	for _, id := range choice.Volumes {
		if !slices.ContainsFunc(all, func(root roots.Root) bool { return root.ID == id }) {
			return nil, nil, fleet.Errorf(fleet.NotFound, "%s is not a root that macwarden has kept in %s, or is attached to an instance.", id, c.Cloud.Region).Try("List them with: %s", advice.ListRoots)
		}
	}
	chosen = []roots.Root{}
	for _, root := range all {
		switch named := slices.Contains(choice.Volumes, root.ID) || slices.Contains(choice.Instances, fleet.InstanceID(root.From)); {
		case !named && len(choice.Volumes)+len(choice.Instances) > 0:
		case choice.OlderThan > 0 && root.KeptSince.IsZero():
			undated = append(undated, root.ID)
		case choice.OlderThan == 0 || root.OlderThan(choice.OlderThan, c.Clock.Now()):
			root.CostPerMonth = cents(float64(root.GiB) * c.Prices().Volume(ctx, root.Type))
			chosen = append(chosen, root)
		}
	}
	return chosen, undated, nil
}

// DeleteRoots deletes the kept roots of a choice once confirm has agreed. It leaves out those that an
// unfinished operation needs, and refuses if one of them was named. It returns those that went, even with an error.
func (c *Client) DeleteRoots(ctx context.Context, chosen []roots.Root, choice RootChoice, confirm func(context.Context, []roots.Root) error) ([]roots.Root, error) {
	var spare []roots.Root
	for _, root := range chosen {
		switch {
		case root.NeededBy == "":
			spare = append(spare, root)
		case slices.Contains(choice.Volumes, root.ID):
			return nil, fleet.Errorf(fleet.Busy, "Operation %s has not finished, and needs %s to roll back.", fleet.ShellWord(string(root.NeededBy)), root.ID).Try("See where it stands with: %s", advice.On(advice.Follow, root.NeededBy)).AndUnchanged()
		default:
			c.env.Warn(fmt.Sprintf("%s stays: operation %s has not finished, and needs it to roll back.", root.ID, root.NeededBy))
		}
	}
	if len(spare) == 0 {
		return nil, nil
	}
	if err := confirm(ctx, spare); err != nil {
		return nil, unchanged(err)
	}
	for i, root := range spare {
		if err := roots.Delete(ctx, c.Cloud, root); err != nil {
			return spare[:i], err
		}
	}
	return spare, nil
}
