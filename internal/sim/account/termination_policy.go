package account

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"
)

// policyRetry is how soon a termination policy that has offered too few is asked again (G17).
const policyRetry = 30 * time.Second

// An Invoker calls a Lambda function as a role. The answer is nil if the call was denied, failed or took longer than limit.
type Invoker func(functionARN, roleARN string, payload []byte, limit time.Duration, answered func(answer []byte))

const scalingRoleARN = "arn:aws:iam::" + ID + ":role/aws-service-role/autoscaling.amazonaws.com/AWSServiceRoleForAutoScaling"

func isFunction(policy string) bool { return strings.Contains(policy, ":function:") }

func checkTerminationPolicies(policies []string) error {
	for n, policy := range policies {
		switch {
		case isFunction(policy) && (n > 0 || strings.HasSuffix(policy, ":$LATEST")):
			return validationError("A Lambda function must be the first termination policy, and cannot be $LATEST.")
		case !isFunction(policy) && policy != "Default":
			return validationError("The simulator models only the termination policy Default, and Lambda functions.")
		}
	}
	return nil
}

// askPolicy suggests the candidates of the zones that would shrink. The function may name any others.
func (a *Account) askPolicy(g *group, candidates []*member, surplus int) {
	type capacity struct {
		AvailabilityZone     string
		Capacity             int
		InstanceMarketOption string
	}
	type suggestion struct{ AvailabilityZone, InstanceId, InstanceType, InstanceMarketOption string }
	request := struct {
		AutoScalingGroupARN, AutoScalingGroupName, Cause string
		CapacityToTerminate                              []capacity
		Instances                                        []suggestion
	}{AutoScalingGroupARN: g.arn, AutoScalingGroupName: g.id, Cause: "SCALE_IN"}
	shrinking := map[string]int{}
	for _, m := range a.byDefaultPolicy(g, slices.Clone(candidates), surplus) {
		shrinking[m.instance.zone.name]++
	}
	for _, name := range slices.Sorted(maps.Keys(shrinking)) {
		request.CapacityToTerminate = append(request.CapacityToTerminate, capacity{name, shrinking[name], "on-demand"})
	}
	for _, m := range candidates {
		if i := m.instance; shrinking[i.zone.name] > 0 {
			request.Instances = append(request.Instances, suggestion{i.zone.name, i.id, i.instanceType, "on-demand"})
		}
	}
	if g.asking || len(candidates) == 0 || a.Invoke == nil {
		return
	}
	payload, _ := json.Marshal(request) // only strings and numbers
	g.asking = true
	a.Invoke(g.terminationPolicies[0], scalingRoleARN, payload, 2*time.Second, func(text []byte) {
		var answer struct{ InstanceIDs []string }
		_ = json.Unmarshal(text, &answer) // Any other answer offers nobody.
		offered := slices.DeleteFunc(g.scaleInCandidates(), func(m *member) bool { return !slices.Contains(answer.InstanceIDs, m.instance.id) })
		a.dismissSurplus(g, offered, g.count((*member).counts)-int(g.size.Desired))
		a.time.After(policyRetry, func() {
			if g.asking = false; g.count((*member).counts) > int(g.size.Desired) {
				a.wake(g)
			}
		})
	})
}
