package account

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/macwarden/macwarden/internal/scenario"
)

// Act does an outside step. Like a person at the console, it gets nowhere if AWS
// refuses; the error says why.
func (a *Account) Act(action scenario.Action, target, value string) error {
	switch action {
	case scenario.Terminate, scenario.Stop, scenario.Start, scenario.Hang:
		i, err := a.instanceFor(target)
		if err != nil {
			return err
		}
		return a.actOnInstance(action, i)
	case scenario.FailHost:
		return a.failHostOf(target, cmp.Or(types.AllocationState(value), types.AllocationStatePermanentFailure))
	case scenario.Launch:
		return a.takeHost(a.hostByID[target], value)
	case scenario.ReleaseHost:
		if refusal := a.checkRelease(a.hostByID[target]); refusal != nil {
			return refusal
		}
		a.release(a.hostByID[target])
	case scenario.HealthNotice:
		a.announceRetirement(target, value)
	case scenario.Tag:
		key, tagValue, _ := strings.Cut(value, "=")
		a.retagAnything(target, tags{key: tagValue}, nil)
	case scenario.Untag:
		a.retagAnything(target, nil, []string{value})
	case scenario.SetParameter:
		a.setParameter(target, value)
	default:
		return a.actOnFleet(action, target, value)
	}
	return nil
}

func (a *Account) actOnInstance(action scenario.Action, i *instance) error {
	switch {
	case action == scenario.Terminate:
		a.terminate(i, outsider)
	case action == scenario.Start:
		if err := i.checkStart(); err != nil {
			return err
		}
		return a.startInstance(i, outsider)
	case i.state != types.InstanceStateNameRunning:
		return i.wrongState()
	case action == scenario.Stop:
		a.stop(i, outsider)
	default:
		i.hung, i.hungOn = true, i.host
		a.impair(i)
	}
	return nil
}

func (a *Account) failHostOf(target string, state types.AllocationState) error {
	h, ok := a.hostByID[target]
	if !ok {
		i, err := a.instanceFor(target)
		if err != nil {
			return err
		}
		if h = i.host; h == nil {
			return fmt.Errorf("%s is on no host", i.id)
		}
	}
	a.fail(h, state)
	return nil
}

// takeHost is someone else's launch onto a host.
func (a *Account) takeHost(h *host, imageID string) error {
	given := scenario.Instance{Image: imageID, Type: h.instanceType, Zone: h.zone.name, Affinity: "default"}
	l, err := a.planLaunch(a.requestFor(given, h), outsider)
	if err == nil {
		_, err = a.carryOut(l)
	}
	if err != nil {
		a.totals.FailedLaunches++
	}
	return err
}

func (a *Account) announceRetirement(id, code string) {
	i, usual := a.instanceByID[id], "AWS_EC2_INSTANCE_RETIREMENT_SCHEDULED"
	if h, ok := a.hostByID[id]; ok {
		i, usual = h.occupant, "AWS_EC2_DEDICATED_HOST_RETIREMENT_SCHEDULED"
	}
	if i != nil {
		i.willChange()
		i.notices = append(i.notices, types.InstanceStatusEvent{
			Code: types.EventCodeInstanceRetirement, Description: new("The instance is running on degraded hardware"),
			InstanceEventId: new(a.newID("instance-event")), NotBefore: new(a.time.Now().Add(14 * 24 * time.Hour)),
		})
	}
	a.emitHealth(id, cmp.Or(code, usual), "scheduledChange")
}
