package bench

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatch"
	cwtypes "github.com/aws/aws-sdk-go-v2/service/cloudwatch/types"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/macwarden/macwarden/internal/sim"
)

// coolDown is how long a need has to be gone before a scaler acts on that.
const coolDown = 10

// A scaler sets a group's size each minute, and leaves its hosts to the resource group. A busy Mac protects itself from scale-in.
type scaler struct {
	Demand
	sim.Process
	groups  *autoscaling.Client
	metrics *cloudwatch.Client
	hosts   *ec2.Client
	desired int
}

func (d Demand) scale(ctx context.Context, process sim.Process, c Contender) error {
	s := &scaler{d, process, autoscaling.NewFromConfig(process.AWS), cloudwatch.NewFromConfig(process.AWS), ec2.NewFromConfig(process.AWS), 1}
	began, needs := process.Clock.Now(), []int(nil)
	for at := time.Duration(0); at < d.length()-time.Hour; at += time.Minute {
		need, err := s.need(ctx, at)
		if err != nil {
			return err
		}
		needs = append(needs[max(0, len(needs)-coolDown):], need)
		switch need = slices.Max(needs); {
		case need < s.desired && c == SimpleRule && at%(5*time.Minute) == 0:
			err = s.endIdleOnOldHosts(ctx, need)
		case need > s.desired, need < s.desired && c == AutoScaler:
			s.desired = need
			_, err = s.groups.SetDesiredCapacity(ctx, &autoscaling.SetDesiredCapacityInput{AutoScalingGroupName: new(groupName), DesiredCapacity: new(int32(need))})
		}
		if err := cmp.Or(err, process.Clock.Sleep(ctx, began.Add(at+time.Minute).Sub(process.Clock.Now()))); err != nil {
			return err
		}
	}
	return nil
}

func (s *scaler) need(ctx context.Context, at time.Duration) (int, error) {
	if s.Scheduled {
		return max(s.macsAt(at), s.macsAt(at+lead)), nil
	}
	now := s.Clock.Now()
	input := &cloudwatch.GetMetricDataInput{StartTime: new(now.Add(-3 * time.Minute)), EndTime: &now, ScanBy: cwtypes.ScanByTimestampAscending}
	for id, name := range []string{"ScheduledJobsCount", "RunningJobsCount"} {
		metric := &cwtypes.Metric{Namespace: new("Buildkite"), MetricName: &name, Dimensions: []cwtypes.Dimension{{Name: new("Org"), Value: new("example")}, {Name: new("Queue"), Value: new(groupName)}}}
		input.MetricDataQueries = append(input.MetricDataQueries, cwtypes.MetricDataQuery{Id: new(fmt.Sprint("m", id)), MetricStat: &cwtypes.MetricStat{Metric: metric, Period: new(int32(60)), Stat: new("Maximum")}})
	}
	out, err := s.metrics.GetMetricData(ctx, input)
	if err != nil {
		return 0, err
	}
	jobs := 0
	for _, result := range out.MetricDataResults {
		if n := len(result.Values); n > 0 {
			jobs += int(result.Values[n-1])
		}
	}
	return max(1, min(jobs, mostHosts)), nil
}

// endIdleOnOldHosts also gives up the places that never got a Mac.
func (s *scaler) endIdleOnOldHosts(ctx context.Context, need int) error {
	groups, err := s.groups.DescribeAutoScalingGroups(ctx, &autoscaling.DescribeAutoScalingGroupsInput{AutoScalingGroupNames: []string{groupName}})
	if err != nil {
		return err
	}
	hosts, err := s.hosts.DescribeHosts(ctx, &ec2.DescribeHostsInput{})
	if err != nil {
		return err
	}
	members := 0
	for _, member := range groups.AutoScalingGroups[0].Instances {
		if !strings.HasPrefix(string(member.LifecycleState), "Terminat") {
			members++
		}
	}
	if members < s.desired {
		s.desired = max(members, need)
		_, err = s.groups.SetDesiredCapacity(ctx, &autoscaling.SetDesiredCapacityInput{AutoScalingGroupName: new(groupName), DesiredCapacity: new(int32(s.desired))})
	}
	for _, member := range groups.AutoScalingGroups[0].Instances {
		old := slices.ContainsFunc(hosts.Hosts, func(h ec2types.Host) bool {
			return len(h.Instances) > 0 && *h.Instances[0].InstanceId == *member.InstanceId && s.Clock.Now().Sub(*h.AllocationTime) >= day
		})
		if err == nil && s.desired > need && old && member.LifecycleState == "InService" && !*member.ProtectedFromScaleIn {
			s.desired--
			_, err = s.groups.TerminateInstanceInAutoScalingGroup(ctx, &autoscaling.TerminateInstanceInAutoScalingGroupInput{InstanceId: member.InstanceId, ShouldDecrementDesiredCapacity: new(true)})
		}
	}
	return err
}
