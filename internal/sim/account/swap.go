package account

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/macwarden/macwarden/internal/sim/scenario"
	"github.com/macwarden/macwarden/internal/sim/wire"
)

// staleStatus is how long the old "ok" outlasts a swap (S8).
const staleStatus = 2 * time.Minute

// A swap is a root volume replacement task. With neither image nor volume, it
// returns to the launch state.
type swap struct {
	*resource
	instance           *instance
	image              *image
	volume             *volume
	deleteOld          bool
	initializationRate int32
	state              types.ReplaceRootVolumeTaskState
	ended              time.Time
	by                 actor
}

func (s *swap) view() types.ReplaceRootVolumeTask {
	view := types.ReplaceRootVolumeTask{
		ReplaceRootVolumeTaskId: &s.id, InstanceId: &s.instance.id, TaskState: s.state,
		StartTime: new(s.created.Format(time.RFC3339)), DeleteReplacedRootVolume: &s.deleteOld, Tags: s.tags.list(),
	}
	if s.image != nil {
		view.ImageId = &s.image.id
	}
	if !s.ended.IsZero() {
		view.CompleteTime = new(s.ended.Format(time.RFC3339))
	}
	return view
}

func (a *Account) createReplaceRootVolumeTask(call *wire.Call, in *ec2.CreateReplaceRootVolumeTaskInput) (*ec2.CreateReplaceRootVolumeTaskOutput, error) {
	s, accesses, err := a.planSwap(in)
	initial, badTags := tagsAtCreation(in.TagSpecifications, swapKind, volumeKind)
	if err = cmp.Or(err, badTags); err != nil {
		return nil, err
	}
	accesses = slices.Concat(accesses, a.creating(call, swapKind, initial[swapKind]), a.creating(call, volumeKind, initial[volumeKind]))
	if err := call.Authorize(accesses...); err != nil {
		if wire.PassedDryRun(err) {
			err = cmp.Or(a.checkSwap(s), err) // I11
		}
		return nil, err
	}
	ids, err := a.recall(call.Action, in.ClientToken, in)
	if err != nil {
		return nil, err
	}
	if ids == nil {
		if err := a.checkSwap(s); err != nil {
			return nil, err
		}
		if s.volume == nil {
			loading := a.initializing(s.initializationRate, cmp.Or(s.image, s.instance.image).given.RootGiB)
			if err := a.checkRegionalRate(loading); err != nil {
				return nil, err
			}
			a.initializations = append(a.initializations, loading...)
		}
		if s.by = actorOf(call); s.instance.member != nil && s.image != nil && s.by == product {
			a.auditCanary(s.instance.member, s.image, false)
		}
		a.startSwap(s, initial)
		ids = []string{s.id}
		a.remember(call.Action, in.ClientToken, in, ids...)
	}
	task := a.views.swaps.only(ids)[0].render()
	return &ec2.CreateReplaceRootVolumeTaskOutput{ReplaceRootVolumeTask: &task}, nil
}

func (a *Account) planSwap(in *ec2.CreateReplaceRootVolumeTaskInput) (*swap, []wire.Access, error) {
	rate := aws.ToInt64(in.VolumeInitializationRate)
	i, err := find(a, a.instanceByID, instanceKind, in.InstanceId)
	if err = cmp.Or(err, checkInitializationRate(rate)); err != nil {
		return nil, nil, err
	}
	s := &swap{instance: i, deleteOld: aws.ToBool(in.DeleteReplacedRootVolume), initializationRate: int32(rate)}
	accesses := []wire.Access{on(i.resource)}
	switch {
	case in.ImageId != nil && in.VolumeId != nil:
		return nil, nil, invalidCombination("Specify an image or a volume, not both.")
	case strings.HasPrefix(aws.ToString(in.ImageId), "resolve:"):
		return nil, nil, imageKind.missing(*in.ImageId)
	case in.ImageId != nil:
		if s.image, err = a.usableImage(*in.ImageId); err == nil {
			accesses = append(accesses, s.image.access())
		}
	case in.VolumeId != nil:
		if s.volume, err = find(a, a.volumes, volumeKind, in.VolumeId); err == nil {
			accesses = append(accesses, on(s.volume.resource))
		}
	}
	return s, accesses, err
}

// checkSwap does not look at termination protection, and neither does AWS (S5).
func (a *Account) checkSwap(s *swap) error {
	i := s.instance
	root, mac := i.root(), scenario.IsMac(i.instanceType)
	switch {
	case i.state != types.InstanceStateNameRunning:
		return i.wrongState()
	case i.swap != nil:
		return wire.Errorf("IncorrectInstanceState", "The instance '%s' already has a root volume replacement in progress.", i.id)
	case root == nil:
		return invalidValue("The instance '%s' has no root volume attached.", i.id)
	case mac && (s.image != nil && !a.assume.SwapFromImage || s.volume != nil && !a.assume.SwapFromVolume):
		return wire.Errorf("UnsupportedOperation", "This kind of root volume replacement is not supported for %s instances.", i.instanceType)
	case s.image != nil:
		return a.checkSwapImage(i, s.image)
	case s.volume == nil:
		return nil
	case s.volume.instance != nil:
		return s.volume.inUse()
	case s.volume.zone != i.zone:
		return wire.Errorf("InvalidVolume.ZoneMismatch", "The volume '%s' is not in the same availability zone as instance '%s'", s.volume.id, i.id)
	case s.volume.image != nil && s.volume.image.given.Marketplace != i.image.given.Marketplace:
		return invalidValue("The product codes of volume %s do not match those of instance %s.", s.volume.id, i.id)
	case root.key != "" && s.volume.key == "":
		return invalidValue("The volume '%s' must be encrypted, as the root volume is.", s.volume.id)
	}
	return nil
}

// checkSwapImage is S2.
func (a *Account) checkSwapImage(i *instance, m *image) error {
	switch {
	case m.given.Arch != i.image.given.Arch:
		return invalidValue("The architecture of image %s does not match that of instance %s.", m.id, i.id)
	case m.given.Marketplace || i.image.given.Marketplace:
		return invalidValue("The product codes of image %s and instance %s do not allow a root volume replacement.", m.id, i.id)
	case m.given.RootGiB < i.root().size && !a.assume.SwapKeepsLargerRoot:
		return invalidValue("The root volume of image %s (%d GiB) is smaller than that of instance %s (%d GiB).", m.id, m.given.RootGiB, i.id, i.root().size)
	}
	return nil
}

func (a *Account) startSwap(s *swap, initial map[kind]tags) {
	i := s.instance
	s.resource, s.state = a.newResource(swapKind, "", initial[swapKind]), types.ReplaceRootVolumeTaskStatePending
	a.views.swaps.add(a, s.resource, s.view)
	a.takeDown(i, Swapping, s.by)
	i.swap = s
	a.noteReboot(i, s.by)
	if !a.assume.StaleStatusAfterSwap {
		i.check = types.SummaryStatusInitializing
	}
	total := a.timingsOf(i.instanceType).swap
	exchange := total / 3
	outcome := cmp.Or(i.nextSwapEnds, types.ReplaceRootVolumeTaskStateSucceeded)
	i.nextSwapEnds = ""
	a.then(i, exchange/30, func() { s.enter(types.ReplaceRootVolumeTaskStateInProgress) })
	if outcome != types.ReplaceRootVolumeTaskStateSucceeded {
		a.failSwap(s, outcome, exchange)
	} else {
		a.then(i, exchange, func() { a.exchangeRoot(s, initial[volumeKind]) })
	}
	a.then(i, min(exchange+staleStatus, 2*exchange), func() { i.check = types.SummaryStatusInitializing })
	a.then(i, total, func() {
		if i.swap == s {
			a.endSwap(s, outcome)
		}
		a.finishBoot(i)
	})
}

func (s *swap) enter(state types.ReplaceRootVolumeTaskState) {
	s.willChange()
	s.state = state
}

func (a *Account) endSwap(s *swap, state types.ReplaceRootVolumeTaskState) {
	s.enter(state)
	s.ended, s.instance.swap = a.time.Now(), nil
}

// failSwap goes through "failing" or "failing-detached" (S3).
func (a *Account) failSwap(s *swap, outcome types.ReplaceRootVolumeTaskState, after time.Duration) {
	i := s.instance
	a.then(i, after/2, func() {
		s.enter(types.ReplaceRootVolumeTaskState(strings.Replace(string(outcome), "failed", "failing", 1)))
		if outcome == types.ReplaceRootVolumeTaskStateFailedDetached {
			a.detach(i.root(), 0)
		}
	})
	a.then(i, after, func() {
		a.endSwap(s, outcome)
		a.recordInstance(i, Booting)
	})
}

func (a *Account) exchangeRoot(s *swap, initial tags) {
	i, old, next := s.instance, s.instance.root(), s.volume
	if next != nil && (next.gone || next.instance != nil) {
		a.endSwap(s, types.ReplaceRootVolumeTaskStateFailed)
		return
	}
	if next == nil {
		next = a.addVolume(a.diskAfterSwap(s, old.disk), i.zone, initial)
	}
	deleteOnTermination := old.deleteOnTermination
	a.detach(old, 0)
	a.attach(next, i, rootDevice, deleteOnTermination)
	if s.deleteOld {
		a.auditVolumeLoss(old, s.by)
		old.remove()
	}
	if next.image != nil && (s.image != nil || s.volume != nil && !a.assume.VolumeSwapKeepsImage) {
		i.image = next.image
	}
	a.totals.Swapped++
	a.recordInstance(i, Booting)
	if a.assume.SucceededBeforeBoot {
		a.endSwap(s, types.ReplaceRootVolumeTaskStateSucceeded)
	}
}

// diskAfterSwap is S2 and S9.
func (a *Account) diskAfterSwap(s *swap, d disk) disk {
	d.initializationRate = s.initializationRate
	if s.image != nil {
		d.image, d.size, d.snapshot = s.image, max(d.size, s.image.given.RootGiB), s.image.snapshot()
	}
	if a.assume.SwapLosesPerformance && d.volumeType == types.VolumeTypeGp3 {
		d.iops, d.throughput = 0, 0
	}
	return d
}

func (a *Account) describeReplaceRootVolumeTasks(_ *wire.Call, in *ec2.DescribeReplaceRootVolumeTasksInput) (*ec2.DescribeReplaceRootVolumeTasksOutput, error) {
	found, next, err := describe(a, &a.views.swaps, listing[types.ReplaceRootVolumeTask]{
		kind: swapKind, maxPage: 50,
		fields: map[string]func(*types.ReplaceRootVolumeTask) []string{
			"instance-id": func(t *types.ReplaceRootVolumeTask) []string { return text(t.InstanceId) },
		},
	}, query{in.ReplaceRootVolumeTaskIds, in.Filters, in.MaxResults, in.NextToken})
	return &ec2.DescribeReplaceRootVolumeTasksOutput{ReplaceRootVolumeTasks: found, NextToken: next}, err
}
