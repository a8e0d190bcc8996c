package client

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/macwarden/macwarden/internal/config"
	"github.com/macwarden/macwarden/internal/deploy/wiring"
	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/advice"
	"github.com/macwarden/macwarden/internal/store"
)

// A ConfigChange is how a configuration differs from the one in force.
type ConfigChange struct {
	// Runtime are the differences that need no deployment.
	Runtime    []config.Difference `json:"changes"`
	Deployment []config.Difference `json:"needsDeployment"`
}

// Compare says how a configuration differs from the stack's.
func (c *Client) Compare(wanted config.Config) ConfigChange {
	applied := c.Config.With(wanted.Runtime())
	return ConfigChange{config.Differences(c.Config, applied), config.Differences(applied, wanted.Deployed())}
}

// PolicyWarnings says, in a sentence each, what would keep a configuration's capacity policies from working.
func (c *Client) PolicyWarnings(ctx context.Context, wanted config.Config) (warnings []string) {
	if len(wanted.Capacity) == 0 {
		return nil
	}
	groups, err := c.Cloud.Groups(ctx, true)
	if err != nil {
		return []string{"The groups with a capacity policy could not be checked. " + Explain(err).Message}
	}
	for _, name := range slices.Sorted(maps.Keys(wanted.Capacity)) {
		policy, _ := wanted.Capacity[name].Policy(name) // A configuration is validated as it is read.
		if i := slices.IndexFunc(groups, func(g fleet.Group) bool { return g.Name == name }); i >= 0 {
			warnings = append(warnings, policy.LimitsOf(groups[i])...)
		} else {
			warnings = append(warnings, fmt.Sprintf("No Auto Scaling group named %q has the tag %s=true, so its capacity policy will do nothing.", name, fleet.TagManaged))
		}
	}
	return warnings
}

// MayApply refuses a stack that would ignore applied settings.
func (c *Client) MayApply() error {
	if !c.Stack.Has(wiring.TableSettings) {
		return fleet.Errorf(fleet.InvalidInput, "The deployed stack is from an earlier macwarden, and reads no settings from its table. Deploy this version first.").AndUnchanged()
	}
	return nil
}

// Apply puts in force the settings that need no deployment.
func (c *Client) Apply(ctx context.Context, runtime config.Runtime) error {
	if len(runtime.Capacity) > 0 && !c.Stack.Has(wiring.CapacityPolicies) {
		return fleet.Errorf(fleet.InvalidInput, "The deployed stack is from an earlier macwarden, and would ignore the key capacity. Deploy this version first.").AndUnchanged()
	}
	caller, err := c.Cloud.Caller(ctx)
	if err == nil {
		err = c.Settings.Apply(ctx, runtime, caller.ARN)
	}
	if errors.Is(err, store.ErrConflict) {
		return fleet.Errorf(fleet.Busy, "Someone else has changed the settings in the meantime.").Try("See the difference again with: %s", advice.ApplyConfig).AndUnchanged()
	}
	return err
}
