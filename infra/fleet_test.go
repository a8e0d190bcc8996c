package infra_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsautoscaling"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"

	"github.com/macwarden/macwarden/infra"
	"github.com/macwarden/macwarden/internal/config"
	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/rollout"
	"github.com/macwarden/macwarden/internal/fleet/rollout/asg"
	"github.com/macwarden/macwarden/internal/generatedtest"
)

const (
	groupType    = "AWS::AutoScaling::AutoScalingGroup"
	templateType = "AWS::EC2::LaunchTemplate"
)

func newWarden(t *testing.T, settings infra.Config) (awscdk.App, *infra.Warden) {
	app, stack := newStack(t)
	warden, err := infra.NewWarden(stack, "Warden", infra.WardenProps{Config: settings})
	if err != nil {
		t.Fatal(err)
	}
	return app, warden
}

// fleets are the stacks of the examples' fleets, and the Warden's as "test".
type fleets map[string]map[string]any

func everyFleetKey(t *testing.T) infra.Config {
	settings, err := infra.LoadConfig("../examples/every-fleet-key/macwarden.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return settings
}

func synthesizeFleets(t *testing.T) fleets {
	settings := everyFleetKey(t)
	least := infra.FleetSettings{Type: "mac2.metal", Image: "ami-0123456789abcdef0", Network: infra.Network{VPC: "vpc-0123456789abcdef0"}}
	pinned := least
	pinned.Template.Version, pinned.BlockDevices = "3", []infra.BlockDevice{{}, {Device: "/dev/sdf", GiB: new(20)}}
	pinned.Hosts.Licenses = []string{"arn:aws:license-manager:us-east-1:111122223333:license-configuration:lic-0123"}
	settings.Fleets["least"], settings.Fleets["pinned"] = least, pinned
	app, warden := newWarden(t, settings)
	for name, declared := range settings.Fleets {
		if _, err := infra.NewFleet(awscdk.NewStack(app, &name, nil), "Fleet", infra.FleetProps{Name: name, Settings: declared, Warden: warden}); err != nil {
			t.Fatal(err)
		}
	}
	all := fleets{}
	for _, stack := range *app.Synth(nil).Stacks() {
		all[*stack.StackName()] = stack.Template().(map[string]any)
	}
	return all
}

// of is the JSON of a fleet's resources of one type, with their references resolved.
func (all fleets) of(t *testing.T, name, resourceType string) (text string) {
	from := templateOf(t, all[name])
	for _, id := range slices.Sorted(maps.Keys(from)) {
		if from[id].Type == resourceType {
			text += string(from[id].Properties)
		}
	}
	return text
}

func TestFleets(t *testing.T) {
	all := synthesizeFleets(t)
	const hosts, policies = "AWS::ResourceGroups::Group", "AWS::AutoScaling::ScalingPolicy"
	for _, c := range []struct {
		behaviour, fleet, resourceType string
		has, lacks                     []string
	}{
		{"subnets come from the custom resource", "least", groupType, []string{`"VPCZoneIdentifier":{"Fn::Split":[",","Fleetfleetsubnets`}, nil},
		{"a new version is left to the Warden", "least", groupType, []string{`.LatestVersionNumber"`, `{"Key":"macwarden:refresh","PropagateAtLaunch":false,"Value":"auto"}`, `{"Key":"macwarden:managed","PropagateAtLaunch":true`}, nil},
		{"the version can be set", "pinned", groupType, []string{`"Version":"3"`}, nil},
		{"the template can be named and tagged", "macs", templateType, []string{`"LaunchTemplateName":"macs"`, `{"Key":"macwarden:fleet","Value":"macs"},{"Key":"owner","Value":"mobile"}`}, nil},
		{"no desired size unless given", "macs", groupType, nil, []string{"DesiredCapacity"}},
		{"a desired size if given", "spot", groupType, []string{`"DesiredCapacity":"2"`, `"MaxSize":"2"`}, nil},
		{"a Mac's lifetime goes through a refresh", "macs", groupType, []string{"macwarden:max-lifetime"}, []string{"MaxInstanceLifetime"}},
		{"an ordinary lifetime is Auto Scaling's", "spot", groupType, []string{`"MaxInstanceLifetime":604800`}, []string{"macwarden:max-lifetime"}},
		{"no licence is needed, and no host is bought unasked", "least", hosts, []string{"LICENSE_CONFIGURATION_NOT_REQUIRED", `{"Name":"auto-allocate-host","Values":["false"]}`}, nil},
		{"a licence can be named", "pinned", hosts, []string{"lic-0123"}, []string{"NOT_REQUIRED"}},
		{"a Mac launches through its resource group", "pinned", templateType, []string{`"Placement":{"HostResourceGroupArn":"FleetHosts`, `"Tenancy":"host"`, `lic-0123`}, nil},
		{"each policy has its own fields", "macs", policies, []string{
			`"Cooldown":"3600","PolicyType":"SimpleScaling","ScalingAdjustment":-1}`,
			`"EstimatedInstanceWarmup":1200,"MetricAggregationType":"Maximum","PolicyType":"StepScaling","StepAdjustments":[{"MetricIntervalLowerBound":0,"MetricIntervalUpperBound":10,"ScalingAdjustment":1},{"MetricIntervalLowerBound":10,"ScalingAdjustment":3}]}`,
		}, []string{"TargetTracking"}},
		{"target tracking adjusts nothing itself", "spot", policies, []string{"ASGAverageCPUUtilization", "BacklogPerInstance"}, []string{"Adjustment", "Cooldown"}},
		{"an alarm runs its policy", "macs", "AWS::CloudWatch::Alarm", []string{`"AlarmActions":["Fleetstepqueue`, `"Threshold":0`}, nil},
		{"a schedule sets only what it names", "macs", "AWS::AutoScaling::ScheduledAction", []string{`"MinSize":3,"Recurrence":"0 6 * * 1","TimeZone":"Europe/Berlin"`}, []string{"Desired", "MaxSize"}},
		{"a block device has only what it names", "pinned", templateType, []string{`"BlockDeviceMappings":[{"DeviceName":"/dev/sdf","Ebs":{"VolumeSize":20}}]`}, nil},
		{"IMDSv2, and no placeholder", "least", templateType, []string{`"MetadataOptions":{"HttpTokens":"required"}`}, []string{`""`, "[]", "{}", "null", "UserData", "KeyName", "BlockDevice"}},
		{"no shutdown behaviour", "macs", templateType, []string{`"InstanceMetadataTags":"enabled"`}, []string{"Shutdown"}},
		{"an empty tag is kept and a null one dropped", "macs", templateType, []string{`{"ResourceType":"volume","Tags":[{"Key":"reviewed","Value":""},{"Key":"team","Value":"mobile"}]}`}, []string{"retired"}},
		{"the group's tags reach its instances", "macs", groupType, []string{`{"Key":"reviewed","PropagateAtLaunch":true,"Value":""}`}, []string{"retired"}},
		{"Spot, with its tags", "spot", templateType, []string{`{"MarketType":"spot","SpotOptions":{"MaxPrice":"0.05"}}`, "spot-instances-request"}, []string{"Placement"}},
		{"a mixed instances policy", "mixed", groupType, []string{`"OnDemandPercentageAboveBaseCapacity":25`, `{"MemoryMiB":{"Min":4096},"VCpuCount":{"Max":8,"Min":2}}`}, nil},
		{"an existing profile and security group", "mixed", templateType, []string{"instance-profile/batch", "sg-0123456789abcdef0"}, nil},
		{"an existing template", "adopted", groupType, []string{`{"LaunchTemplateId":"lt-0123456789abcdef0","Version":"7"}`}, nil},
		{"an existing group gets tags, and starts no refresh unasked", "inherited", "Custom::MacwardenAdoption", []string{
			`"Group":"ci-macs-2024"`, `"macwarden:drain":"macwarden-buildkite-drain"`, `"macwarden:managed":"true"`, `"macwarden:refresh:minHealthy":"80"`,
		}, []string{`"macwarden:refresh":`, "null"}},
		{"its hooks follow its tags", "inherited", "AWS::AutoScaling::LifecycleHook", []string{`"AutoScalingGroupName":"Fleetfleetadoption`, "macwarden-launch", "macwarden-terminate", "macwarden-hook-handler"}, []string{"ci-macs-2024"}},
		{"it can be scaled", "inherited", "AWS::AutoScaling::ScheduledAction", []string{`"AutoScalingGroupName":"Fleetfleetadoption`}, nil},
		{"no other group can be tagged", "inherited", "AWS::IAM::Role", []string{"autoScalingGroupName/ci-macs-2024", `"aws:ResourceTag/aws:autoscaling:groupName":["ci-macs-2024"]`}, nil},
		{"target groups", "spot", groupType, []string{"targetgroup/web"}, nil},
		{"names, addresses and the owner's hooks", "macs", groupType, []string{"mac-{index}.ci.example.com", "macwarden:addresses", `"HeartbeatTimeout":600,"LifecycleHookName":"save-logs"`}, nil},
		{"the addresses are in the group's pool", "macs", "AWS::EC2::EIP", []string{`{"Key":"macwarden:addresses","Value":"macs"},{"Key":"macwarden:managed","Value":"true"}`}, nil},
	} {
		t.Run(c.behaviour, func(t *testing.T) {
			text := all.of(t, c.fleet, c.resourceType)
			if text == "" || slices.ContainsFunc(c.has, func(s string) bool { return !strings.Contains(text, s) }) ||
				slices.ContainsFunc(c.lacks, func(s string) bool { return strings.Contains(text, s) }) {
				t.Errorf("want %s and none of %s in:\n%s", c.has, c.lacks, text)
			}
		})
	}
	t.Run("every statement means something to AWS", all.checkStatements)
	t.Run("the watcher reads every preference", all.checkPreferences)
	t.Run("CloudFormation replaces no instance, and deletes in order", all.checkOrder)
	t.Run("a disabled fleet has nothing", func(t *testing.T) {
		wantSame(t, "its resources", 1, len(templateOf(t, all["someday"])))
		templateOf(t, all["someday"]).only(t, "AWS::CloudFormation::WaitConditionHandle")
	})
	t.Run("two syntheses are identical", func(t *testing.T) { wantSame(t, "the templates", all, synthesizeFleets(t)) })
	t.Run("an upgrade refreshes no Mac", all.checkGolden)
}

func (all fleets) checkPreferences(t *testing.T) {
	var group struct{ Tags []struct{ Key, Value string } }
	convert(t, json.RawMessage(all.of(t, "macs", groupType)), &group)
	tags, got := fleet.Tags{}, asg.DefaultRequest("macs")
	for _, tag := range group.Tags {
		tags[tag.Key] = tag.Value
	}
	if err := got.ApplyTags(tags); err != nil || tags.Mistakes() != nil {
		t.Fatal(err, tags.Mistakes())
	}
	wantSame(t, "the request", asg.Request{
		Group: "macs", Protected: "refresh", Standby: "ignore", Policy: rollout.Policy{
			Change: fleet.Change{Strategy: fleet.Swap}, MinHealthy: 75, MaxHealthy: 150, Canary: 1, Checkpoints: []int{50, 100},
			CheckpointDelay: fleet.Duration(30 * time.Minute), BakeTime: fleet.Duration(time.Hour), Warmup: fleet.Duration(5 * time.Minute),
			Alarms: []string{"builds-failing", "queue-too-long"}, NoRollback: true, Hold: true, Tolerate: 1,
		},
	}, got)
	wantSame(t, "the lifetime", 14*24*time.Hour, fleet.Group{Tags: tags}.MaxLifetime())
	wantSame(t, "the documents", fleet.Documents{Drain: "macwarden-buildkite-drain", Undrain: "macwarden-buildkite-undrain", Ready: "XcodeIsInstalled"}, fleet.DocumentsOf(tags))
}

func (all fleets) checkOrder(t *testing.T) {
	var stack struct {
		Resources map[string]struct {
			DependsOn    []string
			UpdatePolicy map[string]map[string]bool
		}
	}
	convert(t, all["macs"], &stack)
	resources := templateOf(t, all["macs"])
	group := stack.Resources[resources.only(t, groupType)]
	wantSame(t, "the update policy", map[string]map[string]bool{"AutoScalingScheduledAction": {"IgnoreUnmodifiedGroupSizeProperties": true}}, group.UpdatePolicy)
	if !slices.Contains(group.DependsOn, resources.only(t, "Custom::MacwardenTeardown")) {
		t.Errorf("the hosts could leave their resource group before the instances have gone: %v", group.DependsOn)
	}
	if hosts := stack.Resources[resources.only(t, "AWS::ResourceGroups::Group")]; !slices.Contains(hosts.DependsOn, resources.only(t, "Custom::MacwardenLicensing")) {
		t.Errorf("the resource group could be made before License Manager has its role: %v", hosts.DependsOn)
	}
	wantSame(t, "hooks that keep the Warden from being deleted", 2, strings.Count(all.of(t, "macs", groupType), `{"Fn::ImportValue":"macwarden-hook-handler"}`))
	wantSame(t, "the Warden's exports, which must not depend on its fleets", 2, strings.Count(fmt.Sprint(all["test"]["Outputs"]), "Export:"))
	if !strings.Contains(fmt.Sprint(all["test"]["Outputs"]), "Export:map[Name:macwarden-hook-handler]") {
		t.Error("the Warden does not export what the hooks import")
	}
}

// checkGolden covers what an instance is made from, by logical id: a new id replaces a resource,
// and any other change may refresh every user's Macs.
func (all fleets) checkGolden(t *testing.T) {
	for _, name := range []string{"least", "macs"} {
		resources := templateOf(t, all[name])
		maps.DeleteFunc(resources, func(id string, _ resource) bool { return strings.HasPrefix(id, "Fleetfleet") })
		got, err := json.MarshalIndent(resources, "", " ")
		if err != nil {
			t.Fatal(err)
		}
		generatedtest.Check(t, filepath.Join("testdata", name+".json"), string(got)+"\n")
	}
}

func TestWhatAFleetCannotHaveIsRefusedAtSynthesis(t *testing.T) {
	app, warden := newWarden(t, infra.Config{Allow: infra.Allow{Fleets: []string{"ci"}}})
	folder, stack := t.TempDir(), awscdk.NewStack(app, new("fleet"), nil)
	declare := func(instanceType, line string) (*infra.Fleet, error) {
		text := "fleets:\n  ci:\n    type: " + instanceType + "\n    image: ami-0123456789abcdef0\n    network: {vpc: vpc-0123456789abcdef0}\n    " + line
		settings, err := config.Parse(filepath.Join(folder, "macwarden.yaml"), []byte(text))
		if err != nil {
			t.Fatal(err)
		}
		return infra.NewFleet(stack, "Fleet", infra.FleetProps{Name: "ci", Settings: settings.Fleets["ci"], Warden: warden})
	}
	for name, text := range map[string]string{"large.sh": strings.Repeat("#", 17000), "windows.sh": "\ufeff#!/bin/sh\r\ntrue\r\n"} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range [][3]string{
		{"mac2.metal", "spot: {}", "yaml:6: fleets.ci.spot: a Mac runs only on a Dedicated Host"},
		{"mac2.metal", "mixedInstances: {}", "nothing to mix"},
		{"mac2.metal", "instanceRequirements: {}", "nothing to choose"},
		{"m5.large", "resourceTags: {spot-instances-request: {a: b}}", "yaml:6: fleets.ci.resourceTags.spot-instances-request: an On-Demand launch"},
		{"m5.large", "spot: {maxPrize: 1}", `yaml:6: fleets.ci.spot: unknown key "maxPrize"; did you mean "maxPrice"?`},
		{"m5.large", "instanceRequirements: {vCpuCount: {mim: 1}}", `did you mean "min"?`},
		{"m5.large", "mixedInstances: {overrides: [{instanceRequirements: {vCpuCount: {min: 1}}}]}", "memoryMiB is missing"},
		{"m5.large", "userDataFile: missing.sh", "yaml:6: fleets.ci.userDataFile: open"},
		{"m5.large", "userDataFile: large.sh", "16 KiB"},
		{"m5.large", "documents: {drain: Other}", "add it to allow.documents"},
	} {
		if _, err := declare(c[0], c[1]); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s\n got %v\nwant %s", c[1], err, c[2])
		}
	}
	follower := infra.FleetSettings{Type: "m5.large", Image: "resolve:ssm:/aws/service/linux", Network: infra.Network{VPC: "vpc-0123456789abcdef0"}}
	for _, purchasing := range []infra.Purchasing{
		{InstanceRequirements: &awsec2.CfnLaunchTemplate_InstanceRequirementsProperty{}},
		{MixedInstances: &infra.MixedInstances{Overrides: []*awsautoscaling.CfnAutoScalingGroup_LaunchTemplateOverridesProperty{
			{InstanceRequirements: &awsautoscaling.CfnAutoScalingGroup_InstanceRequirementsProperty{}},
		}}},
	} {
		_, err := infra.NewFleet(stack, "Follower", infra.FleetProps{Name: "ci", Warden: warden, Settings: follower, Purchasing: purchasing})
		if want := "an image from a parameter together with instance requirements"; err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	inCode := infra.FleetProps{Name: "ci", Warden: warden, Settings: infra.FleetSettings{Type: "mac2.metal"}, Purchasing: infra.Purchasing{Spot: &awsec2.CfnLaunchTemplate_SpotOptionsProperty{}}}
	_, err := infra.NewFleet(awscdk.Stack_Of(warden.Construct), "Beside", inCode)
	for _, want := range []string{"in another stack", "never Spot", "image is missing"} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}

	made, err := declare("m5.large", "userDataFile: windows.sh\n    instanceRequirements: {vCpuCount: {min: '2'}, memoryGiBPerVCpu: {min: 1.5}, memoryMiB: {min: 1}}")
	if err != nil || made.Group == nil {
		t.Fatal(err)
	}
	template := fleets{"ci": app.Synth(nil).GetStackByName(stack.StackName()).Template().(map[string]any)}.of(t, "ci", templateType)
	for _, want := range []string{base64.StdEncoding.EncodeToString([]byte("#!/bin/sh\ntrue\n")), `"MemoryGiBPerVCpu":{"Min":1.5}`, `"VCpuCount":{"Min":2}`} {
		if !strings.Contains(template, want) || strings.Contains(template, `"InstanceType"`) {
			t.Errorf("want %s and no type in %s", want, template)
		}
	}
}
