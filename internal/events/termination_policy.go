package events

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/macwarden/macwarden/internal/cloud"
	"github.com/macwarden/macwarden/internal/deploy/wiring"
	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/capacity/sizing"
)

// hostsPatience leaves the function time to answer within its two seconds (G17).
const hostsPatience = 1200 * time.Millisecond

// ChooseTerminations answers Auto Scaling's call of the termination policy. If the
// hosts cannot be read in time it takes the members as they were suggested, since no answer would stall the scale-in.
func ChooseTerminations(ctx context.Context, account *cloud.Account, event []byte) ([]byte, error) {
	var scaleIn sizing.ScaleIn
	if err := json.Unmarshal(event, &scaleIn); err != nil {
		return nil, fmt.Errorf("the event is not a termination policy's: %w", err)
	}
	ctx, cancel := context.WithTimeout(ctx, hostsPatience)
	defer cancel()
	hosts, _ := account.Hosts(ctx)
	return json.Marshal(struct{ InstanceIDs []fleet.InstanceID }{scaleIn.OnOldestHosts(hosts)})
}

// keepTerminationPolicy has our function first among a group's termination policies for as long as its capacity follows another scaler.
func (w *Warden) keepTerminationPolicy(ctx context.Context, group fleet.Group, wanted bool) error {
	ours := w.Stack.FunctionARN(wiring.TerminationPolicy)
	others := slices.DeleteFunc(slices.Clone(group.TerminationPolicies), func(policy string) bool { return policy == ours })
	// A group can have only one function, and its owner's stays.
	if attached := len(others) < len(group.TerminationPolicies); attached == wanted || group.HasTerminationFunction() && !attached {
		return nil
	}
	if held, err := w.held(ctx, "termination-policy/"+group.Name, fmt.Sprintf("change the termination policies of the group %q", group.Name)); err != nil || held {
		return err
	}
	if len(others) == 0 {
		others = []string{"Default"}
	}
	var err error
	if wanted {
		others, err = slices.Insert(others, 0, ours), w.Stack.LetInvoke(ctx, wiring.TerminationPolicy, group.Role)
	}
	if err == nil {
		err = w.Cloud.SetTerminationPolicies(ctx, group.Name, others)
	}
	if refusal, refused := cloud.AsRefusal(err); refused {
		return w.Tell(ctx, "termination-policy/"+group.Name+"/refused", "the termination policies of "+group.Name+" could not be changed", refusal.Error()+". It is tried again each minute.")
	}
	return err
}
