package sim_test

import (
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	astypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/resourcegroups"
)

func (s *session) giveTemplate(version string) string {
	template := &astypes.LaunchTemplateSpecification{LaunchTemplateName: new("ci-template"), Version: &version}
	in := &autoscaling.UpdateAutoScalingGroupInput{AutoScalingGroupName: ci, LaunchTemplate: template}
	if policy := s.group().MixedInstancesPolicy; policy != nil {
		in.LaunchTemplate, in.MixedInstancesPolicy = nil, &astypes.MixedInstancesPolicy{LaunchTemplate: &astypes.LaunchTemplate{LaunchTemplateSpecification: template}}
	}
	return codeOf(s.scaling().UpdateAutoScalingGroup(s.ctx, in))
}

func following(keys string) string {
	return "parameters: {/mac: OLD}\n" + strings.Replace(fleet(keys), "OLD", `"resolve:ssm:/mac"`, 1)
}

func TestGivingAGroupATemplateTakesTheRightsOfALaunch(t *testing.T) { // P1, P3
	for denied, want := range map[string]string{
		"ec2:RunInstances": "AccessDenied", "iam:PassRole": "AccessDenied", "ssm:GetParameters": "AccessDenied", "ssm:GetParameter": "ok",
	} {
		play(t, following("size: 1, role: ci")+"deny: ['"+denied+"']", func(s *session) {
			equal(t, "without "+denied, s.giveTemplate("1"), want)
			equal(t, "a resize without "+denied, codeOf(s.scaling().UpdateAutoScalingGroup(s.ctx, &autoscaling.UpdateAutoScalingGroupInput{AutoScalingGroupName: ci})), "ok")
		})
	}
}

func TestATemplatesParameterNeedsItsDataTypeAndNoInstanceRequirements(t *testing.T) { // P3
	play(t, following("size: 1, textParameter: true"), func(s *session) {
		equal(t, "a text parameter", s.giveTemplate("1"), "ValidationError")
	})
	play(t, "images: [{id: OLD, arch: x86_64}]\nparameters: {/linux: OLD}\n"+fleet("size: 1, type: m5.large, source: requirements"), func(s *session) {
		must(s.ec2.CreateLaunchTemplateVersion(s.ctx, &ec2.CreateLaunchTemplateVersionInput{
			LaunchTemplateName: new("ci-template"), SourceVersion: new("1"), LaunchTemplateData: &types.RequestLaunchTemplateData{ImageId: new("resolve:ssm:/linux")},
		}))
		equal(t, "requirements and an id", s.giveTemplate("1"), "ok")
		equal(t, "requirements and a parameter", s.giveTemplate("2"), "ValidationError")
	})
}

func TestANewTemplateVersionDropsItsSourcesSnapshots(t *testing.T) { // G15
	play(t, fleet("size: 1, volumes: [{device: /dev/sdf, gib: 50, snapshot: snap-1}]"), func(s *session) {
		disk := s.addVersion("a").LaunchTemplateData.BlockDeviceMappings[0].Ebs
		equal(t, "the size", *disk.VolumeSize, 50)
		equal(t, "the snapshot", aws.ToString(disk.SnapshotId), "")
	})
}

func TestAHostThatIsPendingInAResourceGroupCannotBeUsedYet(t *testing.T) { // G16
	play(t, "resourceGroups: [{name: macs, joinTakes: 5m}]", func(s *session) {
		groups, group := resourcegroups.NewFromConfig(s.AWS), "arn:aws:resource-groups:us-east-1:123456789012:group/macs"
		added := must(groups.GroupResources(s.ctx, &resourcegroups.GroupResourcesInput{Group: &group, ResourceArns: []string{"arn:aws:ec2:us-east-1:123456789012:dedicated-host/" + spareHost}}))
		equal(t, "pending and succeeded", [2]int{len(added.Pending), len(added.Succeeded)}, [2]int{1, 0})
		equal(t, "its status", must(groups.ListGroupResources(s.ctx, &resourcegroups.ListGroupResourcesInput{Group: &group})).Resources[0].Status.Name, "PENDING")
		in := launchOn("")
		in.Placement = &types.Placement{HostResourceGroupArn: &group}
		equal(t, "a launch meanwhile", s.tryLaunch(in), "InsufficientHostCapacity")
		s.sleep("5m")
		equal(t, "a launch afterwards", s.tryLaunch(in), "ok")
	})
}

func TestANativeSwapTakesAMemberThroughBothHooks(t *testing.T) { // G5
	text := fleet(`size: 1, source: images, version: "1", hooks: true`) + "assume: {nativeSwapOnHosts: true}\nsteps: [{outside: native-swap, target: ci, value: NEW}, {run: script}]"
	result := play(t, text, func(s *session) {
		s.sleep("2m")
		equal(t, "before the swap", s.states(), "ReplacingRootVolume:Wait")
		equal(t, "the terminate hook", s.complete("macwarden-terminate", s.member(0)), "ok")
		equal(t, "during it", s.states(), "ReplacingRootVolume:Proceed")
		s.sleep("16m")
		equal(t, "after it", s.states(), "Pending:Wait")
		equal(t, "the launch hook", s.complete("macwarden-launch", s.member(0)), "ok")
	})
	equal(t, "swapped, terminated and on the new image", [3]int{result.Swapped, result.Terminated, result.OnImage[newImage]}, [3]int{1, 0, 1})
}

func TestATerminationPolicyChoosesInAScaleInOnly(t *testing.T) { // G17
	play(t, fleet("size: 3, min: 0, terminationPolicy: newest"), func(s *session) {
		s.setDesired(2)
		s.sleep("1m")
		equal(t, "the members", s.states(), "InService InService Terminating")
	})
	play(t, fleet("size: 3, min: 0, terminationPolicy: nobody"), func(s *session) {
		s.setDesired(2)
		s.sleep("1h")
		equal(t, "after empty answers", s.states(), "InService InService InService")
		s.dismiss(s.member(0), false)
		equal(t, "after a call that names one", s.states(), "Terminating InService InService")
	})
}

func TestARegionInitializesVolumesAt5000MiBASecond(t *testing.T) { // I10
	play(t, "images: [{id: OLD}, {id: NEW}, {id: ami-0ccccccccccccccc3, arch: x86_64}]", func(s *session) {
		launch := func(rate int32) string {
			s.sleep("1s") // RunInstances may be called twice a second (I5).
			return s.tryLaunch(&ec2.RunInstancesInput{
				MinCount: new(int32(1)), MaxCount: new(int32(1)), ImageId: new("ami-0ccccccccccccccc3"), InstanceType: "m5.large",
				BlockDeviceMappings: []types.BlockDeviceMapping{{DeviceName: new("/dev/sda1"), Ebs: &types.EbsBlockDevice{VolumeSize: new(int32(100)), VolumeInitializationRate: optional(rate)}}},
			})
		}
		swap := func(rate int64) string {
			return codeOf(s.ec2.CreateReplaceRootVolumeTask(s.ctx, &ec2.CreateReplaceRootVolumeTaskInput{InstanceId: new(mac), ImageId: new(newImage), VolumeInitializationRate: &rate}))
		}
		const invalid, exceeded = "InvalidParameterValue", "VolumeInitializationRateLimitExceeded"
		equal(t, "rates out of range", [4]string{launch(99), launch(301), swap(99), swap(301)}, [4]string{invalid, invalid, invalid, invalid})
		for range 16 {
			equal(t, "a launch within the limit", launch(300), "ok")
		}
		equal(t, "a launch and a swap at 5,100", [2]string{launch(300), swap(300)}, [2]string{exceeded, exceeded})
		equal(t, "a swap at 5,000", swap(200), "ok")
		equal(t, "a launch after the swap took the rest", launch(100), exceeded)
		equal(t, "a launch without a rate", launch(0), "ok")
		s.sleep("6m") // 100 GiB at 300 MiB/s take 5m41s.
		equal(t, "a launch once they have loaded", launch(300), "ok")
		equal(t, "the new root's rate", aws.ToInt32(s.volume(s.root(mac)).VolumeInitializationRate), 200)
	})
}

func optional(rate int32) *int32 {
	if rate == 0 {
		return nil
	}
	return &rate
}
