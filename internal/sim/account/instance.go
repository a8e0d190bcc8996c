package account

import (
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/macwarden/macwarden/internal/sim/wire"
)

// pendingTime is how long an instance is "pending". It is part of the boot (I1).
const pendingTime = 30 * time.Second

type instance struct {
	*resource
	// settings is the launch request, kept for the options that are only shown.
	settings     ec2.RunInstancesInput
	instanceType string
	zone         *zone
	// image is the one that EC2 shows, which may not be the root volume's (S4).
	image      *image
	placement  placement
	host       *host
	state      types.InstanceStateName
	started    time.Time
	volumes    []*volume
	interfaces []*networkInterface

	// check is what the instance status check says; up is the truth (S8).
	check types.SummaryStatus
	up    bool
	// upSince is when it last came up.
	upSince time.Time
	// hung lasts until the instance boots on other hardware than hungOn.
	hung   bool
	hungOn *host
	steps  []*transition
	swap   *swap
	// nextSwapEnds is empty if the next swap will succeed.
	nextSwapEnds types.ReplaceRootVolumeTaskState
	notices      []types.InstanceStatusEvent

	// endModification is set during a change of System Integrity Protection.
	endModification func(types.MacModificationTaskState)
	// bystander is true for a copied instance that never counts as in service.
	bystander bool
	inService bool
	phase     Phase
	// member is nil outside a group.
	member *member
	// needsDrain is true from when it may have taken work until a drain succeeds.
	needsDrain  bool
	drain       *invocation
	invocations []*invocation
	// job is the build that it runs for jobGroup, and the last of jobs.
	job      *Job
	jobGroup *group
	jobs     []*Job
	lineage
}

func (i *instance) root() *volume { return i.volumeAt(rootDevice) }

func (i *instance) volumeAt(device string) *volume {
	for _, v := range i.volumes {
		if v.device == device {
			return v
		}
	}
	return nil
}

// bootImage is the id of the image that the root volume came from.
func (i *instance) bootImage() string {
	if root := i.root(); root != nil && root.image != nil {
		return root.image.id
	}
	return "no image"
}

func (i *instance) active() bool {
	return i.state == types.InstanceStateNamePending || i.state == types.InstanceStateNameRunning
}

func (i *instance) ending() bool {
	return i.state == types.InstanceStateNameShuttingDown || i.state == types.InstanceStateNameTerminated
}

func (i *instance) wrongState() error {
	return wire.Errorf("IncorrectInstanceState", "The instance '%s' is %s, which does not allow this.", i.id, i.state)
}

// then schedules a step in the instance's life, which its next halt cancels.
func (a *Account) then(i *instance, d time.Duration, step func()) {
	i.steps = append(i.steps, a.after(d, func() {
		i.willChange()
		step()
	}))
}

func (a *Account) setState(i *instance, state types.InstanceStateName) {
	i.willChange()
	i.state = state
	a.emit("aws.ec2", "EC2 Instance State-change Notification", detail{"instance-id": i.id, "state": state}, i.arn)
	a.tellGroup(i)
}

// halt ends whatever the instance was doing.
func (a *Account) halt(i *instance) {
	i.willChange()
	for _, step := range i.steps {
		step.cancel()
	}
	i.steps, i.up = nil, false
	a.abortCommands(i)
	if i.swap != nil {
		a.endSwap(i.swap, types.ReplaceRootVolumeTaskStateFailed)
	}
	if i.endModification != nil {
		i.endModification(types.MacModificationTaskStateFailed)
	}
}

// takeDown is halt for a reboot, stop or termination that someone asked for.
func (a *Account) takeDown(i *instance, phase Phase, by actor) {
	a.auditDrain(i, phase, by)
	a.auditJob(i, phase, by)
	a.leaveService(i, phase, by)
	a.halt(i)
	a.killJob(i)
}

func (a *Account) enterService(i *instance) {
	if i.member != nil && i.member.leaving() {
		return
	}
	if !i.inService && !i.bystander {
		i.inService = true
		a.totals.inService++
	}
	if i.needsDrain, i.drain = true, nil; i.member != nil {
		i.member.group.owner.trial.noteInService(i, a.time.Now())
	}
	a.recordInstance(i, Serving)
	if i.member != nil && len(i.member.group.queue.waiting) > 0 {
		a.dispatch(i.member.group)
	}
}

func (a *Account) leaveService(i *instance, phase Phase, by actor) {
	if i.inService {
		i.inService = false
		a.totals.inService--
		a.totals.MinInService = min(a.totals.MinInService, a.totals.inService)
		a.auditFloor(i, by)
	}
	a.recordInstance(i, phase)
}

// powerOn launches or starts an instance, on h unless that is nil.
func (a *Account) powerOn(i *instance, h *host) {
	if h != nil {
		a.occupy(h, i)
	}
	a.setState(i, types.InstanceStateNamePending)
	i.started = a.time.Now()
	i.hung = i.hung && h != nil
	if primary := i.interfaces[0]; primary.wantsPublicIP && len(i.interfaces) == 1 {
		a.setPublicIP(primary, a.newPublicIP())
	}
	boot := a.timingsOf(i.instanceType).boot
	a.then(i, min(pendingTime, boot), func() { a.setState(i, types.InstanceStateNameRunning) })
	a.boot(i, boot)
}

func (a *Account) boot(i *instance, takes time.Duration) {
	i.check = types.SummaryStatusInitializing
	a.recordInstance(i, Booting)
	a.then(i, takes, func() { a.finishBoot(i) })
}

func (a *Account) finishBoot(i *instance) {
	i.hung = i.hung && i.host == i.hungOn
	root := i.root()
	bootable := root != nil && root.image != nil && root.image.given.Boots
	if i.hung || !bootable || i.host != nil && (i.host.failed() || !i.host.boots(root.image)) {
		a.impair(i)
		return
	}
	i.check, i.up, i.upSince = types.SummaryStatusOk, true, a.time.Now()
	if i.document(readyTag) == "" {
		a.enterService(i)
	}
	a.tellGroup(i)
}

// impair leaves the instance "running": only its status checks tell (I8).
func (a *Account) impair(i *instance) {
	if i.state != types.InstanceStateNameRunning {
		return // One that is still pending fails at the end of its boot.
	}
	a.halt(i)
	i.check = types.SummaryStatusImpaired
	a.leaveService(i, Impaired, outsider)
	a.killJob(i)
	a.tellGroup(i)
}

func (a *Account) reboot(i *instance, by actor) {
	a.takeDown(i, Booting, by)
	a.boot(i, a.timingsOf(i.instanceType).boot)
	a.noteReboot(i, by)
}

func (a *Account) stop(i *instance, by actor) {
	if !i.active() {
		return
	}
	a.takeDown(i, Stopping, by)
	a.blame(i, by)
	a.setState(i, types.InstanceStateNameStopping)
	a.then(i, a.timingsOf(i.instanceType).stop, func() {
		a.recordInstance(i, Stopped)
		a.powerOff(i)
		a.setState(i, types.InstanceStateNameStopped)
	})
}

func (a *Account) powerOff(i *instance) {
	for n := range i.notices {
		i.complete(n)
	}
	if i.host != nil && i.host.occupant == i {
		a.vacate(i.host)
	}
	a.setPublicIP(i.interfaces[0], "")
}

func (a *Account) terminate(i *instance, by actor) {
	if i.ending() {
		return
	}
	takes := a.timingsOf(i.instanceType).terminate
	if i.state == types.InstanceStateNameStopped {
		takes = min(takes, pendingTime)
	}
	a.takeDown(i, Terminating, by)
	a.auditTermination(i, by)
	a.blame(i, by)
	a.totals.Terminated++
	a.setState(i, types.InstanceStateNameShuttingDown)
	a.then(i, takes, func() { a.finishTermination(i) })
}

// finishTermination leaves an entry with little in it, for a while (I2).
func (a *Account) finishTermination(i *instance) {
	a.recordInstance(i, Terminated)
	a.powerOff(i)
	lag := time.Duration(a.scenario.Timings.Detach)
	if !a.assume.LateDetach {
		lag = 0
	}
	for _, v := range slices.Clone(i.volumes) {
		if v.deleteOnTermination {
			a.auditVolumeLoss(v, i.endedBy)
			v.remove()
		} else {
			a.detach(v, lag)
		}
	}
	for _, n := range i.interfaces {
		a.freeInterface(n, lag)
	}
	i.volumes, i.interfaces, i.tags, i.settings.UserData = nil, nil, tags{}, nil
	a.setState(i, types.InstanceStateNameTerminated)
	a.time.After(listedFor, i.remove)
}
