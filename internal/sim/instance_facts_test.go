package sim_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/ssm"
)

func TestAKeptInterfaceAndVolumeAreFreeOnlyAfterAWhile(t *testing.T) { // I1, I2, I6
	result := play(t, "instances: [{id: MAC, host: OWN, image: OLD, dataVolumes: 1, elasticIp: true, tags: {a: b}}]", func(s *session) {
		equal(t, "a reserved tag", s.tag(mac, "aws:mine", ""), "InvalidParameterValue")
		s.tag(mac, "macwarden:operation", "op")
		s.setDeletion(mac, false)
		old := s.instance(mac)
		data := old.BlockDeviceMappings[1]
		s.terminate(mac)
		s.sleep("10m")
		dead := s.instance(mac)
		equal(t, "what is left", fmt.Sprint(dead.State.Name, len(dead.Tags), len(dead.NetworkInterfaces), len(dead.BlockDeviceMappings)), "terminated0 0 0")
		request := successorOn(spareHost)
		request.NetworkInterfaces = []types.InstanceNetworkInterfaceSpecification{{DeviceIndex: new(int32(0)), NetworkInterfaceId: old.NetworkInterfaces[0].NetworkInterfaceId}}
		equal(t, "the interface at once", s.tryLaunch(request), "InvalidNetworkInterface.InUse")
		equal(t, "the volume at once", s.volume(data.Ebs.VolumeId).State, "in-use")
		s.sleep("30s")
		successor := s.launch(request)
		attach := &ec2.AttachVolumeInput{InstanceId: &successor, VolumeId: data.Ebs.VolumeId, Device: data.DeviceName}
		equal(t, "attaching while pending", codeOf(s.ec2.AttachVolume(s.ctx, attach)), "IncorrectState")
		s.sleep("11m")
		equal(t, "booting", s.status(successor), "running initializing")
		must(s.ec2.AttachVolume(s.ctx, attach))
		s.sleep("1m")
		equal(t, "booted", s.status(successor), "running ok")
		s.setDeletion(successor, true)
		now := s.instance(successor)
		equal(t, "addresses", *now.PrivateIpAddress+*now.PublicIpAddress, *old.PrivateIpAddress+*old.PublicIpAddress)
		s.untag(successor, "macwarden:operation")
		s.sleep("1h")
		equal(t, "an hour later", codeOf(s.ec2.DescribeInstances(s.ctx, &ec2.DescribeInstancesInput{InstanceIds: []string{mac}})), "InvalidInstanceID.NotFound")
	})
	equal(t, "violations of a careful replace", fmt.Sprint(result.Violations), "[]")
}

func TestReadsAreStaleForAFewSeconds(t *testing.T) { // I3
	play(t, "timings: {}", func(s *session) {
		id := s.launch(launchOn(spareHost))
		s.stop(mac)
		seen := map[string]bool{}
		for range 50 {
			seen[codeOf(s.ec2.DescribeInstances(s.ctx, &ec2.DescribeInstancesInput{InstanceIds: []string{id}}))] = true
			seen[string(s.instance(mac).State.Name)] = true
		}
		equal(t, "answers", fmt.Sprint(slices.Sorted(maps.Keys(seen))), "[InvalidInstanceID.NotFound ok running stopping]")
		s.sleep("5s")
		equal(t, "later", s.status(id)+", "+s.status(mac), "pending not-applicable, stopping not-applicable")
	})
}

func TestAClientTokenHoldsForOneZone(t *testing.T) { // I4
	result := play(t, "zones: [{name: us-east-1a}, {name: us-east-1b}]\nimages: [{id: OLD}, {id: NEW, arch: x86_64}]", func(s *session) {
		request := func(instanceType types.InstanceType, zone string) *ec2.RunInstancesInput {
			in := launchOn("")
			in.InstanceType, in.Placement, in.ClientToken = instanceType, &types.Placement{AvailabilityZone: &zone}, new("token")
			return in
		}
		first := s.launch(request("m5.large", "us-east-1a"))
		equal(t, "again", s.launch(request("m5.large", "us-east-1a")), first)
		equal(t, "changed", s.tryLaunch(request("m5.xlarge", "us-east-1a")), "IdempotentParameterMismatch")
		equal(t, "elsewhere", s.launch(request("m5.large", "us-east-1b")) != first, true)
		s.sleep("2m")
		equal(t, "an ordinary boot", s.status(first), "running ok")
	})
	equal(t, "launched", result.Launched, 2)
}

func TestAStoppedMacMovesWithItsDisksAndSoRecoversFromAHang(t *testing.T) { // I6, I7, I8
	const account = "hosts: [{id: OWN}, {id: SPARE, type: mac-m4.metal}]\ninstances: [{id: MAC, host: OWN, image: OLD, publicIp: true}]\n"
	retype := func(s *session, to string) string {
		return codeOf(s.ec2.ModifyInstanceAttribute(s.ctx, &ec2.ModifyInstanceAttributeInput{InstanceId: new(mac), InstanceType: &types.AttributeValue{Value: &to}}))
	}
	result := play(t, account+"steps: [{outside: hang, target: MAC}, {run: script}]", func(s *session) {
		root, address := *s.root(mac), *s.instance(mac).PublicIpAddress
		must(s.ec2.RebootInstances(s.ctx, &ec2.RebootInstancesInput{InstanceIds: []string{mac}}))
		s.sleep("13m")
		equal(t, "after a reboot", s.status(mac), "running impaired")
		s.stop(mac)
		equal(t, "while stopping", retype(s, "mac-m4.metal"), "IncorrectInstanceState")
		s.sleep("16m")
		equal(t, "on its scrubbing host", s.tryStart(mac), "InvalidHostState")
		equal(t, "another architecture", retype(s, "mac1.metal"), "InvalidParameterCombination")
		equal(t, "another family", retype(s, "mac-m4.metal"), "ok")
		must(s.ec2.ModifyInstancePlacement(s.ctx, &ec2.ModifyInstancePlacementInput{InstanceId: new(mac), HostId: new(spareHost)}))
		equal(t, "on the other host", s.tryStart(mac), "ok")
		equal(t, "same root, new address", *s.root(mac) == root && *s.instance(mac).PublicIpAddress != address, true)
	})
	equal(t, "in service", result.OnType["mac-m4.metal"], 1)
	play(t, account+"assume: {moveBetweenFamilies: false}", func(s *session) {
		s.stop(mac)
		s.sleep("16m")
		equal(t, "if not assumed", retype(s, "mac-m4.metal"), "UnsupportedOperation")
	})
}

func TestStatusChecksPassBeforeTheAgentConnectsAndWhenSetUpHasFailed(t *testing.T) { // I9
	result := play(t, `images: [{id: OLD}, {id: NEW, setupFails: true}]
instances: [{id: MAC, host: OWN, image: OLD, tags: {"macwarden:ready": check}}]`, func(s *session) {
		s.trySwap(mac, newImage)
		s.sleep("15m")
		equal(t, "checks", s.status(mac), "running ok")
		equal(t, "at once", codeOf(s.send("check", mac)), "InvalidInstanceId")
		s.sleep("20s")
		command := must(s.send("check", mac)).Command.CommandId
		s.sleep("11s")
		invocation := must(ssm.NewFromConfig(s.AWS).GetCommandInvocation(s.ctx, &ssm.GetCommandInvocationInput{CommandId: command, InstanceId: new(mac)}))
		equal(t, "the ready document", invocation.Status, "Failed")
	})
	equal(t, "in service", len(result.OnImage), 0)
}

func (s *session) swapState() types.ReplaceRootVolumeTaskState {
	tasks := must(s.ec2.DescribeReplaceRootVolumeTasks(s.ctx, nil)).ReplaceRootVolumeTasks
	return tasks[len(tasks)-1].TaskState
}

func TestASwapSucceedsBeforeTheMacHasBooted(t *testing.T) { // S1, S3, S4, S5, S7, S8, S9
	result := play(t, "images: [{id: OLD}, {id: NEW, rootGiB: 200}]\ninstances: [{id: MAC, host: OWN, image: OLD, protected: true, rootIops: 9000}]", func(s *session) {
		old := s.root(mac)
		equal(t, "despite protection", s.trySwap(mac, newImage), "ok")
		for _, step := range [][2]string{{"1m", "in-progress running ok"}, {"5m", "succeeded running ok"}, {"2m", "succeeded running initializing"}, {"7m", "succeeded running ok"}} {
			s.sleep(step[0])
			equal(t, "after "+step[0], string(s.swapState())+" "+s.status(mac), step[1])
		}
		root := s.volume(s.root(mac))
		equal(t, "the new root", fmt.Sprint(*s.instance(mac).ImageId, " ", *root.Size, *root.Iops), newImage+" 200 3000")
		equal(t, "the host", s.hostLooks(ownHost), "available 0 1")
		must(s.ec2.CreateReplaceRootVolumeTask(s.ctx, &ec2.CreateReplaceRootVolumeTaskInput{InstanceId: new(mac), VolumeId: old}))
		s.sleep("16m")
		equal(t, "the image shown after a swap from a volume", *s.instance(mac).ImageId, newImage)
	})
	equal(t, "outcome", fmt.Sprint(result.Swapped, result.OnImage[oldImage], result.Violations), "2 1 []")
}

func TestASwappedRootIsTheLargerOfTheImagesAndThePresentOne(t *testing.T) { // S2
	const account = "images: [{id: OLD}, {id: NEW, rootGiB: 200}]\ninstances: [{id: MAC, host: OWN, image: OLD, rootGiB: 150}]\n"
	play(t, account, func(s *session) {
		for _, step := range [][2]string{{oldImage, "ok 150"}, {newImage, "ok 200"}, {oldImage, "ok 200"}} {
			answer := s.trySwap(mac, step[0])
			s.sleep("16m")
			equal(t, "a swap to "+step[0], fmt.Sprint(answer, " ", *s.volume(s.root(mac)).Size), step[1])
		}
	})
	play(t, account+"assume: {swapKeepsLargerRoot: false}", func(s *session) {
		equal(t, "where a smaller image is refused", s.trySwap(mac, oldImage), "InvalidParameterValue")
	})
}

func TestASwapIsRefusedOrFails(t *testing.T) { // S2, S3, S6
	for account, want := range map[string]string{
		"images: [{id: OLD}, {id: NEW, marketplace: true}]":             "InvalidParameterValue",
		"images: [{id: OLD}, {id: NEW, arch: x86_64_mac}]":              "InvalidParameterValue",
		"instances: [{id: MAC, host: OWN, image: OLD, state: stopped}]": "IncorrectInstanceState",
		"assume: {swapFromImage: false}":                                "UnsupportedOperation",
		`deny: ["ec2:CreateReplace*"]`:                                  "UnauthorizedOperation",
	} {
		play(t, account, func(s *session) { equal(t, account, s.trySwap(mac, newImage), want) })
	}
	for ending, want := range map[string]string{"failed": "failing failed running ok", "failed-detached": "failing-detached failed-detached running impaired"} {
		play(t, "instances: [{id: MAC, host: OWN, image: OLD, swapEnds: "+ending+"}]", func(s *session) {
			s.trySwap(mac, newImage)
			s.sleep("3m")
			midway := s.swapState()
			s.sleep("13m")
			equal(t, ending, fmt.Sprint(midway, " ", s.swapState(), " ", s.status(mac)), want)
		})
	}
}
