package sim_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
)

func TestAHostLooksAvailableLongBeforeItTakesALaunch(t *testing.T) { // H2, H4, H5, H7
	result := play(t, "", func(s *session) {
		s.terminate(mac)
		for _, step := range []struct{ wait, looks, launch string }{
			{"9m", "available 0 1", "InsufficientCapacityOnHost"},
			{"1m10s", "available 0 0", "InsufficientCapacityOnHost"},
			{"30s", "pending absent 0", "InvalidHostState"},
			{"109m", "pending absent 0", "InvalidHostState"},
			{"30s", "available 1 0", "InvalidHostState"},
			{"3m", "available 1 0", "ok"},
			{"1s", "available 0 1", "InsufficientCapacityOnHost"},
		} {
			s.sleep(step.wait)
			equal(t, "the host after "+step.wait, s.hostLooks(ownHost), step.looks)
			equal(t, "a launch after "+step.wait, s.tryLaunch(launchOn(ownHost)), step.launch)
		}
	})
	equal(t, "failed launches", result.FailedLaunches, 6)
	equal(t, "on the new image", result.OnImage[newImage], 1)
}

func TestAMacNeedsAHostThatIsFitForIt(t *testing.T) { // H1, H3, H6, H7
	play(t, "hosts: [{id: OWN, state: something-new}, {id: SPARE, noCapacity: true}]\ninstances: []", func(s *session) {
		shared, untargeted := launchOn(""), launchOn("")
		shared.Placement, untargeted.Placement.HostId = nil, nil
		equal(t, "on shared hardware", s.tryLaunch(shared), "InvalidParameterValue")
		equal(t, "untargeted", s.tryLaunch(untargeted), "InsufficientHostCapacity")
		equal(t, "in an unknown state", s.hostLooks(ownHost)+" "+s.tryLaunch(launchOn(ownHost)), "something-new absent 0 InvalidHostState")
		equal(t, "without capacity", s.hostLooks(spareHost)+" "+s.tryLaunch(launchOn(spareHost)), "available absent 0 InsufficientCapacityOnHost")
	})
	play(t, "assume: {usualRefusalCodes: false}", func(s *session) {
		equal(t, "with other codes", s.tryLaunch(launchOn(ownHost)), "InsufficientHostCapacity")
	})
}

func TestHostsComeInPagesAndTheStateFilterMissesPendingOnes(t *testing.T) { // H9
	hosts := "instances: []\nhosts:\n- {id: OWN, scrubLeft: 1h}"
	for n := range 11 {
		hosts += fmt.Sprintf("\n- {id: h-%08d}", n)
	}
	play(t, hosts, func(s *session) {
		var sizes []int
		for pages := ec2.NewDescribeHostsPaginator(s.ec2, &ec2.DescribeHostsInput{MaxResults: new(int32(5))}); pages.HasMorePages(); {
			sizes = append(sizes, len(must(pages.NextPage(s.ctx)).Hosts))
		}
		equal(t, "pages", fmt.Sprint(sizes), "[5 5 2]")
		equal(t, "a small page", codeOf(s.ec2.DescribeHosts(s.ctx, &ec2.DescribeHostsInput{MaxResults: new(int32(4))})), "InvalidParameterValue")
		equal(t, "ids and a page size", codeOf(s.ec2.DescribeHosts(s.ctx, &ec2.DescribeHostsInput{MaxResults: new(int32(5)), HostIds: []string{ownHost}})), "InvalidParameterCombination")
		byFilter := func(name string) *ec2.DescribeHostsInput {
			return &ec2.DescribeHostsInput{Filter: []types.Filter{{Name: &name, Values: []string{"pending"}}}}
		}
		equal(t, "pending hosts by filter", len(must(s.ec2.DescribeHosts(s.ctx, byFilter("state"))).Hosts), 0)
		equal(t, "an unknown filter", codeOf(s.ec2.DescribeHosts(s.ctx, byFilter("mood"))), "InvalidParameterValue")
	})
}

func TestAReleaseFailsWithHTTP200(t *testing.T) { // H9, H10
	const hosts = "hosts: [{id: OWN}, {id: SPARE, age: 23h}, {id: h-00000001, scrubLeft: 9h}]\n"
	release := func(s *session, id string) string {
		if out := must(s.ec2.ReleaseHosts(s.ctx, &ec2.ReleaseHostsInput{HostIds: []string{id}})); len(out.Unsuccessful) > 0 {
			return *out.Unsuccessful[0].Error.Code
		}
		return "ok"
	}
	play(t, hosts, func(s *session) {
		equal(t, "occupied", release(s, ownHost), "Client.InvalidHost.Occupied")
		equal(t, "young", release(s, spareHost), "Client.HostMinAllocationPeriodUnexpired")
		equal(t, "pending", release(s, "h-00000001"), "Client.InvalidHostState")
		s.sleep("1h")
		equal(t, "a day old", release(s, spareHost), "ok")
		equal(t, "still listed", s.host(spareHost).State, "released")
		s.sleep("61m")
		equal(t, "hosts listed later", len(must(s.ec2.DescribeHosts(s.ctx, nil)).Hosts), 2)
	})
	play(t, hosts+"assume: {releaseWhilePending: true}", func(s *session) { equal(t, "pending", release(s, "h-00000001"), "ok") })
}

func TestAllocationHasThreeRefusalsAndAToken(t *testing.T) { // H11, H13
	result := play(t, "quotas: {mac2: 3}\nzones: [{name: us-east-1a}, {name: us-east-1b, capacity: 0}, {name: us-east-1e, offers: []}]", func(s *session) {
		equal(t, "not offered", codeOf(s.allocate("mac2.metal", "us-east-1e", nil)), "UnsupportedHostConfiguration")
		_, err := s.allocate("mac2.metal", "us-east-1b", nil)
		equal(t, "sold out is HTTP 500", strings.Contains(err.Error(), "StatusCode: 500") && codeOf(0, err) == "InsufficientHostCapacity", true)
		first, again := must(s.allocate("mac2.metal", "us-east-1a", new("a"))), must(s.allocate("mac2.metal", "us-east-1a", new("a")))
		equal(t, "the same token", again.HostIds[0], first.HostIds[0])
		must(s.ec2.ReleaseHosts(s.ctx, &ec2.ReleaseHostsInput{HostIds: []string{spareHost}}))
		equal(t, "just after a release", codeOf(s.allocate("mac2.metal", "us-east-1a", nil)), "HostLimitExceeded")
		s.sleep("6m")
		equal(t, "later", codeOf(s.allocate("mac2.metal", "us-east-1a", nil)), "ok")
		offerings := must(s.ec2.DescribeInstanceTypeOfferings(s.ctx, &ec2.DescribeInstanceTypeOfferingsInput{
			LocationType: "availability-zone", Filters: []types.Filter{{Name: new("instance-type"), Values: []string{"mac2.metal"}}},
		}))
		equal(t, "zones that offer it", len(offerings.InstanceTypeOfferings), 2)
	})
	equal(t, "allocated", result.HostsAllocated, 2)
}

func TestOnlyAScrubUpdatesTheFirmware(t *testing.T) { // H6, H14
	play(t, `images: [{id: OLD}, {id: NEW, macOS: "15.6"}]
hosts: [{id: OWN, macOS: ["15.3"]}, {id: SPARE, cannotBoot: [NEW]}]`, func(s *session) {
		firmware := func() []string {
			return must(s.ec2.DescribeMacHosts(s.ctx, &ec2.DescribeMacHostsInput{HostIds: []string{ownHost}})).MacHosts[0].MacOSLatestSupportedVersions
		}
		image := must(s.ec2.DescribeImages(s.ctx, &ec2.DescribeImagesInput{ImageIds: []string{newImage}})).Images[0]
		equal(t, "the image's name", *image.Name, "amzn-ec2-macos-15.6-20250101-000000-arm64")
		equal(t, "firmware", fmt.Sprint(firmware()), "[15.3]")
		unlucky := s.launch(launchOn(spareHost))
		s.trySwap(mac, newImage)
		s.sleep("16m")
		equal(t, "on old firmware", s.status(mac), "running impaired")
		equal(t, "on a host that cannot boot it", s.status(unlucky), "running impaired")
		s.terminate(mac)
		s.sleep("124m")
		successor := s.launch(launchOn(ownHost))
		s.sleep("13m")
		equal(t, "after the scrub, on "+fmt.Sprint(firmware()), s.status(successor), "running ok")
	})
}

func TestHostRecoveryMovesTheInstanceWithoutConsent(t *testing.T) { // H15
	result := play(t, "hosts: [{id: OWN, recovery: true}]\nsteps: [{outside: fail-host, target: OWN}, {at: 30m, run: script}]", func(s *session) {
		equal(t, "the old host", s.host(ownHost).State, "released-permanent-failure")
		equal(t, "moved", *s.instance(mac).Placement.HostId != ownHost, true)
	})
	equal(t, "outcome", fmt.Sprint(result.HostsAllocated, result.MinInService, result.OnImage[oldImage], result.Violations), "1 0 1 []")
}
