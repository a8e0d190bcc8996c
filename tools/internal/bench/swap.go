package bench

import (
	"context"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/macwarden/macwarden/internal/sim"
)

// swaps are the Macs whose swap has begun, and whether each has been seen down. Status
// checks go on passing for a while after a swap begins (S8), so a Mac is back only after that.
type swaps map[string]bool

// follow forgets the Macs that are back, and returns all that pass their status checks.
func (s swaps) follow(ctx context.Context, client *ec2.Client) (passing map[string]bool, err error) {
	out, err := client.DescribeInstanceStatus(ctx, &ec2.DescribeInstanceStatusInput{})
	if err != nil {
		return nil, err
	}
	passing = map[string]bool{}
	for _, status := range out.InstanceStatuses {
		passing[*status.InstanceId] = status.InstanceStatus.Status == types.SummaryStatusOk
	}
	for id, seenDown := range s {
		if s[id] = seenDown || !passing[id]; seenDown && passing[id] {
			delete(s, id)
		}
	}
	return passing, nil
}

func (s swaps) begin(ctx context.Context, client *ec2.Client, id string) error {
	s[id] = false
	_, err := client.CreateReplaceRootVolumeTask(ctx, &ec2.CreateReplaceRootVolumeTaskInput{InstanceId: &id, ImageId: new(newImage)})
	return err
}

// swapInTurn is a script that replaces as many root volumes at a time as the floor allows, and looks each minute.
func (w Workload) swapInTurn(ctx context.Context, process sim.Process) error {
	client, swapping, next := ec2.NewFromConfig(process.AWS), swaps{}, 0
	for began := process.Clock.Now(); process.Clock.Now().Sub(began) < giveUp; {
		if _, err := swapping.follow(ctx, client); err != nil {
			return err
		}
		for ; next < w.Macs && len(swapping) < w.Macs-w.floor(); next++ {
			if err := swapping.begin(ctx, client, instanceID(next)); err != nil {
				return err
			}
		}
		if len(swapping) == 0 {
			return nil
		}
		if err := process.Clock.Sleep(ctx, time.Minute); err != nil {
			return err
		}
	}
	return nil
}
