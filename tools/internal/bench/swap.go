package bench

import (
	"context"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/macwarden/macwarden/internal/sim"
)

// swapInTurn is a script that replaces as many root volumes at a time as the floor allows, and looks each minute.
func (w Workload) swapInTurn(ctx context.Context, process sim.Process) error {
	client, next := ec2.NewFromConfig(process.AWS), 0
	// Status checks go on passing for a while after a swap begins (S8), so a Mac is back only once it has been seen down.
	seenDown := map[string]bool{}
	for began := process.Clock.Now(); process.Clock.Now().Sub(began) < giveUp; {
		out, err := client.DescribeInstanceStatus(ctx, &ec2.DescribeInstanceStatusInput{})
		if err != nil {
			return err
		}
		for id, down := range seenDown {
			passes := slices.ContainsFunc(out.InstanceStatuses, func(s types.InstanceStatus) bool {
				return *s.InstanceId == id && s.InstanceStatus.Status == types.SummaryStatusOk
			})
			if seenDown[id] = down || !passes; down && passes {
				delete(seenDown, id)
			}
		}
		for ; next < w.Macs && len(seenDown) < w.Macs-w.floor(); next++ {
			seenDown[instanceID(next)] = false
			if _, err := client.CreateReplaceRootVolumeTask(ctx, &ec2.CreateReplaceRootVolumeTaskInput{InstanceId: new(instanceID(next)), ImageId: new(newImage)}); err != nil {
				return err
			}
		}
		if len(seenDown) == 0 {
			return nil
		}
		if err := process.Clock.Sleep(ctx, time.Minute); err != nil {
			return err
		}
	}
	return nil
}
