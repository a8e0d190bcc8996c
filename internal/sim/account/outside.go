package account

import (
	"cmp"
	"fmt"
	"maps"
	"strconv"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	astypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	cwtypes "github.com/aws/aws-sdk-go-v2/service/cloudwatch/types"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/macwarden/macwarden/internal/duration"
	"github.com/macwarden/macwarden/internal/sim/scenario"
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
	case scenario.ModifyMac:
		i, err := a.instanceFor(target)
		if err != nil {
			return err
		}
		takes, _ := duration.Parse(value) // The scenario has checked it.
		return a.modifyMac(i, takes)
	case scenario.FailHost, scenario.DegradeHost, scenario.SetFirmware:
		h, err := a.hostFor(target)
		if err != nil {
			return err
		}
		a.audit.hostsWithheld = a.audit.hostsWithheld || action != scenario.SetFirmware
		switch action {
		case scenario.DegradeHost:
			a.degrade(h)
		case scenario.SetFirmware:
			h.willChange()
			h.firmware = strings.Fields(value)
		default:
			a.fail(h, cmp.Or(types.AllocationState(value), types.AllocationStatePermanentFailure))
		}
	case scenario.Launch:
		return a.takeHost(a.hostByID[target], value)
	case scenario.ReleaseHost:
		if refusal := a.checkRelease(a.hostByID[target]); refusal != nil {
			return refusal
		}
		a.release(a.hostByID[target])
	case scenario.HealthNotice:
		a.announce(target, value)
	case scenario.Tag:
		key, tagValue, _ := strings.Cut(value, "=")
		a.retagAnything(target, tags{key: tagValue}, nil)
	case scenario.TagMember:
		i, err := a.instanceFor(target)
		if err != nil {
			return err
		}
		return a.Act(scenario.Tag, i.id, value)
	case scenario.DeregisterImage:
		m := a.images[target]
		m.willChange()
		m.gone, m.given.State = true, "deregistered"
	case scenario.Untag:
		a.retagAnything(target, nil, []string{value})
	case scenario.SetParameter:
		a.setParameter(target, value)
	case scenario.SetCapacity:
		hosts, _ := strconv.Atoi(value) // The scenario has checked it.
		a.declaredZone(target).capacity = &hosts
	case scenario.LoseMetrics:
		lasts, _ := duration.Parse(value) // The scenario has checked it.
		q := &a.groupByName[target].queue
		q.silences = append(q.silences, [2]time.Time{a.time.Now(), a.time.Now().Add(lasts)})
	case scenario.SetAlarm:
		a.alarms[target] = cwtypes.StateValue(value)
	default:
		return a.actOnGroup(action, a.groupByName[target], value)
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

// hostFor takes a group's name to mean the host of its first instance in service.
func (a *Account) hostFor(target string) (*host, error) {
	if h, ok := a.hostByID[target]; ok {
		return h, nil
	}
	i, err := a.instanceFor(target)
	if err != nil {
		return nil, err
	}
	if i.host == nil {
		return nil, fmt.Errorf("%s is on no host", i.id)
	}
	return i.host, nil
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

// instanceFor takes a group's name to mean its first instance in service.
func (a *Account) instanceFor(target string) (*instance, error) {
	g, isGroup := a.groupByName[target]
	if !isGroup {
		return a.instanceByID[target], nil
	}
	for _, m := range g.members {
		if m.instance.inService && m.state == astypes.LifecycleStateInService {
			return m.instance, nil
		}
	}
	return nil, fmt.Errorf("no instance of %s is in service", target)
}

func (a *Account) retagAnything(target string, added tags, removed []string) {
	g, isGroup := a.groupByName[target]
	if !isGroup {
		a.retag(a.resources[target], added, removed)
		return
	}
	g.willChange()
	maps.Copy(g.tags, added)
	for _, key := range removed {
		delete(g.tags, key)
	}
}

func (a *Account) actOnGroup(action scenario.Action, g *group, value string) error {
	parsed, _ := strconv.ParseInt(value, 10, 32) // The scenario has checked it, where it is a number.
	number := new(int32(parsed))
	switch action {
	case scenario.SetDesired:
		return a.resize(g, nil, number, nil, outsider)
	case scenario.SetMin:
		return a.resize(g, number, nil, nil, outsider)
	case scenario.SetMax:
		return a.resize(g, nil, nil, number, outsider)
	case scenario.AgentExits:
		i, err := a.instanceFor(g.id)
		if err != nil {
			return err
		}
		_, err = a.terminateMembers(g, []*member{i.member}, true, outsider)
		return err
	case scenario.NewImage:
		g.willChange()
		g.source = a.publishImage(g, value)
		return nil
	case scenario.NewType:
		g.willChange()
		g.source = g.source.overridden(astypes.LaunchTemplateOverrides{InstanceType: &value})
		return nil
	}
	request := &autoscaling.StartInstanceRefreshInput{}
	switch {
	case action == scenario.NativeSwap:
		request.Strategy = astypes.RefreshStrategyReplaceRootVolume
		request.DesiredConfiguration = g.source.overridden(astypes.LaunchTemplateOverrides{ImageId: &value}).configuration()
	case strings.Contains(value, "."):
		request.DesiredConfiguration = g.source.overridden(astypes.LaunchTemplateOverrides{InstanceType: &value}).configuration()
	case value != "":
		request.DesiredConfiguration = a.publishImage(g, value).configuration()
	}
	_, err := a.beginRefresh(g, request)
	return err
}

// publishImage puts an image where the group's owner would: in the overrides if
// they have one, else in a new template version. It returns the source that uses it.
func (a *Account) publishImage(g *group, imageID string) source {
	next := g.source
	if next.override().ImageId != nil {
		return next.overridden(astypes.LaunchTemplateOverrides{ImageId: &imageID})
	}
	data := cmp.Or(next.current(), next.template.resolve("$Latest")).data
	data.ImageId = &imageID
	added := a.addVersion(next.template, data, "")
	switch next.version {
	case "$Latest":
	case "$Default":
		next.template.defaultVersion = added.number
	default:
		next.version = strconv.FormatInt(added.number, 10)
	}
	return next
}
