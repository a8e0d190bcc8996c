package terraform_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/macwarden/macwarden/internal/plan/terraform"
	"github.com/macwarden/macwarden/internal/wording"
)

const (
	mac       = `"id":"i-0c00000000000000c","ami":"ami-0aaaaaaaaaaaaaaa1","instance_type":"mac2.metal","host_id":"h-1"`
	template  = `"id":"lt-1","instance_type":"mac2.metal","latest_version":1`
	refreshes = `"name":"ci","instance_refresh":[{}],`
	onVersion = `"launch_template":[{"id":"lt-1","version":"1"}]`
	onLatest  = `"launch_template":[{"id":"lt-1","version":"$Latest"}]`
	onNext    = `"launch_template":[{"id":"lt-1"}]`
	waits     = `{"address":"aws_instance.mac","depends_on":["terraform_data.gate"]}`
)

var (
	replacement = resource("aws_instance.mac", "delete create", mac, mac, "")
	stays       = resource("aws_instance.mac", "no-op", mac, mac, "")
	newVersion  = resource("aws_launch_template.ci", "update", template, template, "")
)

func gate(actions, host string) string {
	return resource("terraform_data.gate", actions, "", `"input":{"macwarden_gate":"`+host+`"}`, "")
}

func group(actions, before, after string) string {
	return resource("aws_autoscaling_group.ci", actions, before, after, "")
}

func TestWhatAPlanDoesToAnInstance(t *testing.T) {
	update := func(after, unknown string) string {
		return planOf("", resource("aws_instance.mac", "update", mac, mac+after, unknown))
	}
	other := func(address, actions, before, after string) string {
		return planOf("", stays, resource(address, actions, before, after, ""))
	}
	const itsID = `"instance_id":"i-0c00000000000000c"`
	wantReviews(t, map[string]expectation{
		"a change of tags":            {update(`,"tags":{"a":"b"}`, ""), ""},
		"new user data":               {update(`,"user_data":"s3cret"`, ""), "stop!"},
		"user data that stays absent": {update(`,"user_data":null,"cpu_options":[]`, `"cpu_options":[]`), ""},
		"user data not yet known":     {update("", `"user_data":true`), "stop!"},
		"a type not yet known":        {update(`,"instance_type":""`, `"instance_type":true`), "stop! unchecked: --type TYPE"},
		"an ordinary type change":     {planOf("", resource("aws_instance.web", "update", `"instance_type":"m5.large"`, `"instance_type":"m5.xlarge"`, "")), "stop!"},
		"a state of stopped":          {other("aws_ec2_instance_state.x", "create", "", itsID+`,"state":"stopped"`), "stop!: scrubbed"},
		"a state of running":          {other("aws_ec2_instance_state.x", "create", "", itsID+`,"state":"running"`), ""},
		"a detachment that stops it":  {other("aws_volume_attachment.x", "delete", itsID+`,"stop_instance_before_detaching":true`, ""), "stop!"},
		"a plain detachment":          {other("aws_volume_attachment.x", "delete", itsID, ""), ""},
		"an image of it":              {other("aws_ami_from_instance.x", "create", "", `"source_instance_id":"i-0c00000000000000c"`), "reboot!"},
		"an action that stops it":     {with(planOf("", stays), `"action_invocations":[{"address":"action.a","type":"aws_ec2_stop_instance","config_values":{`+itsID+`}}]`), "stop!"},
		"a stack that may hold one":   {other("aws_cloudformation_stack.x", "update", "", ""), "unchecked"},
		"changes that were deferred":  {with(planOf(""), `"deferred_changes":[{}]`), "unchecked"},
		"another's terraform_data":    {planOf("", resource("terraform_data.x", "create", "", `"input":[1]`, "")), ""},
	})
}

func TestHostsAreJudgedAcrossTheWholePlan(t *testing.T) {
	const second = `"id":"i-2","instance_type":"mac2.metal","host_id":"h-2"`
	const anywhere, newHost = `"ami":"ami-0aaaaaaaaaaaaaaa1","instance_type":"mac2.metal"`, `"instance_family":"mac2","availability_zone":"us-east-1a","auto_placement":"on"`
	leaves, unplaced := resource("aws_instance.old", "delete", mac, "", ""), resource("aws_instance.mac", "delete create", mac, anywhere, `"host_id":true`)
	wantReviews(t, map[string]expectation{
		"a replacement":              {planOf("", replacement), "scrub!"},
		"an ordinary replacement":    {planOf("", resource("aws_instance.web", "delete create", `"instance_type":"m5.large"`, `"instance_type":"m5.large"`, "")), ""},
		"a stopped Mac is replaced":  {planOf("", resource("aws_instance.mac", "delete create", mac+`,"instance_state":"stopped"`, mac, "")), ""},
		"a replacement elsewhere":    {planOf("", resource("aws_instance.mac", "delete create", mac, mac+`,"host_id":"h-2"`, "")), "replace!: --host h-2 --strategy move"},
		"created first, elsewhere":   {planOf("", resource("aws_instance.mac", "create delete", mac, second, "")), ""},
		"created first, in place":    {planOf("", resource("aws_instance.mac", "create delete", mac, mac, "")), "scrub"},
		"two Macs trade hosts":       {planOf("", resource("aws_instance.a", "delete create", mac, second, ""), resource("aws_instance.b", "delete create", second, mac, "")), "scrub! scrub!"},
		"a new address":              {planOf("", leaves, resource("aws_instance.new", "create", "", mac, "")), "scrub!: moved block"},
		"a new address, on any host": {planOf("", leaves, resource("aws_instance.new", "create", "", anywhere, "")), "scrub!: unless another host is ready"},
		"a new address and host":     {planOf("", leaves, resource("aws_instance.new", "create", "", second, "")), "terminate!"},
		"a host that is held":        {planOf("", stays, resource("aws_instance.new", "create", "", mac, "")), "scrub: aws_instance.mac holds"},
		"a forgotten Mac stays":      {planOf("", resource("aws_instance.old", "forget", mac, "", ""), resource("aws_instance.new", "create", "", mac, "")), "scrub"},
		"two for one host":           {planOf("", resource("aws_instance.a[0]", "create", "", mac, ""), resource("aws_instance.a[1]", "create", "", mac, "")), "scrub"},
		"any host":                   {planOf("", unplaced), "scrub!"},
		"any host, and one is added": {planOf("", unplaced, resource("aws_ec2_host.h", "create", "", newHost, "")), "replace!"},
		"a host from a local":        {planOf(refers("aws_instance.mac", "host_id", "local.host"), unplaced), "replace! unchecked"},
		"its host is released":       {planOf("", leaves, resource("aws_ec2_host.h", "delete", `"id":"h-1"`, "", "")), "release terminate!: --when-allowed"},
		"a gate":                     {planOf(waits, replacement, gate("delete create", "h-1")), "gated!"},
		"a gate that does not run":   {planOf(waits, replacement, gate("no-op", "h-1")), "scrub!"},
		"a gate on another host":     {planOf(waits, replacement, gate("delete create", "h-2")), "scrub!"},
		"a gate that nothing awaits": {planOf("", replacement, gate("delete create", "h-1")), "scrub!"},
		"a host in its template": {planOf("", resource("aws_launch_template.t", "no-op", template+`,"placement":[{"host_id":"h-1"}]`, template+`,"placement":[{"host_id":"h-1"}]`, ""),
			leaves, resource("aws_instance.new", "create", "", onVersion, `"instance_type":true`)), "scrub!: InsufficientCapacityOnHost."},
	})
}

func TestTheProvidersOwnResourcesAreReviewed(t *testing.T) {
	const declared = `"instance_id":"i-0c00000000000000c","instance_state":"running","current_image_id":"ami-0aaaaaaaaaaaaaaa1","current_instance_type":"mac2.metal","launch_template_id":"lt-1"`
	const was = template + `,"image_id":"ami-0aaaaaaaaaaaaaaa1"`
	change := func(toTemplate, toMac string) string {
		return planOf("", resource("aws_launch_template.ci", "update", was, was+toTemplate, ""),
			resource("macwarden_instance.mac", "update", declared, declared+toMac, `"current_image_id":true,"launch_template_version":true`))
	}
	roll := func(size, floor string) string {
		return planOf("", group("no-op", `"id":"ci","desired_capacity":`+size, `"id":"ci","desired_capacity":`+size),
			resource("macwarden_refresh.ci", "update", `"group_name":"ci","launch_template_version":"1"`, `"group_name":"ci","launch_template_version":"2","min_healthy":`+floor, ""))
	}
	wantReviews(t, map[string]expectation{
		"a new image":             {change(`,"image_id":"`+plainImage+`"`, ""), "swap!"},
		"a Marketplace image":     {change(`,"image_id":"`+soldImage+`"`, ""), "replace!"},
		"a new type":              {change(`,"instance_type":"mac2-m2.metal"`, ""), "stop!"},
		"new user data":           {change(`,"user_data":"s3cret"`, ""), "replace!"},
		"what a swap cannot do":   {change(`,"user_data":"s3cret"`, `,"strategy":"swap"`), "refused"},
		"a surge":                 {change(`,"user_data":"s3cret"`, `,"strategy":"surge"`), ""},
		"a new description":       {change(`,"description":"new"`, ""), ""},
		"a replacement":           {planOf("", resource("macwarden_instance.mac", "delete create", declared, declared, "")), "gated!"},
		"a destruction":           {planOf("", resource("macwarden_instance.mac", "delete", declared, "", "")), "terminate!: moved block"},
		"a rollout":               {roll("4", "50"), "refresh"},
		"a rollout with no floor": {roll("4", "0"), "refresh!"},
		"a rollout of one Mac":    {roll("1", "90"), "refresh!"},
	})
}

func TestOnlyASwapThatAWSAllowsIsPromised(t *testing.T) {
	replace := func(image string) string {
		return planOf("", resource("aws_instance.mac", "delete create", mac, mac+`,"ami":"`+image+`"`, ""))
	}
	module := func(image string) string {
		return planOf("", stays, resource("terraform_data.swap", "create", "", `"input":{"macwarden_swap":"i-0c00000000000000c","from":"ami-0aaaaaaaaaaaaaaa1","to":"`+image+`"}`, ""))
	}
	wantReviews(t, map[string]expectation{
		"a plain image":                {replace(plainImage), "scrub!: For the new AMI, the swap module"},
		"a Marketplace image":          {replace(soldImage), "scrub!: ruled out, because " + soldImage + " comes from AWS Marketplace"},
		"an image not yet known":       {replace(""), "scrub! unchecked: If the new AMI has"},
		"an image of another account":  {replace("ami-0dddddddddddddddd"), "scrub! unchecked: If the new AMI has"},
		"the module":                   {module(plainImage), "swap!"},
		"the module, and Marketplace":  {module(soldImage), "refused"},
		"the module, and no image yet": {module(""), "swap! unchecked"},
	})
}

func TestWhatAPlanDoesToAGroup(t *testing.T) {
	const sized, takenOn = `"name":"ci","min_size":2,"desired_capacity":2,` + onLatest, `,"tag":[{"key":"macwarden:managed","value":"true"},{"key":"macwarden:refresh","value":"auto"}]`
	triggered := func(trigger string) string { return `"instance_refresh":[{"triggers":["` + trigger + `"]}],` + sized }
	mixed := func(instanceType string) string {
		return refreshes + `"mixed_instances_policy":[{"launch_template":[{"override":[{"instance_type":"` + instanceType + `"}]}]}]`
	}
	external := func(id, version string) string {
		return refreshes + `"launch_template":[{"id":"` + id + `","version":"` + version + `"}]`
	}
	wantReviews(t, map[string]expectation{
		"a native refresh":           {planOf("", newVersion, group("update", refreshes+onVersion, refreshes+onNext)), "refresh!"},
		"a new version alone":        {planOf("", newVersion, group("update", onVersion, onNext)), ""},
		"a larger size alone":        {planOf("", newVersion, group("update", refreshes+sized, refreshes+sized+`,"max_size":9`)), ""},
		"any trigger":                {planOf("", newVersion, group("update", triggered("max_size"), triggered("max_size")+`,"max_size":9`)), "refresh!: max_size starts"},
		"a trigger that stays":       {planOf("", newVersion, group("update", triggered("tag"), triggered("tag")+`,"max_size":9`)), ""},
		"a refresh that is taken on": {planOf("", newVersion, group("update", refreshes+onVersion, refreshes+onNext+takenOn)), ""},
		"a new type in an override":  {planOf("", group("update", mixed("mac2.metal"), mixed("mac-m4.metal"))), "refresh!"},
		"ordinary overrides":         {planOf("", group("update", mixed("m5.large"), mixed("m5.xlarge"))), ""},
		"a template only AWS has":    {planOf("", group("update", external("lt-macs", "1"), external("lt-macs", "2"))), "refresh!"},
		"a template that nobody has": {planOf("", group("update", external("lt-0", "1"), external("lt-0", "2"))), "unchecked"},
		"it is replaced":             {planOf("", newVersion, group("delete create", sized, sized)), "scrub!"},
		"it is created first":        {planOf("", newVersion, group("create delete", sized, sized)), "scrub"},
		"and not waited for":         {planOf("", newVersion, group("create delete", sized, sized+`,"wait_for_capacity_timeout":"0"`)), "scrub!"},
		"an empty one is replaced":   {planOf("", newVersion, group("delete create", sized+`,"desired_capacity":0`, sized)), ""},
		"it has a new address":       {planOf("", newVersion, group("delete", sized, ""), resource("aws_autoscaling_group.new", "create", "", sized, "")), "scrub!: moved block"},
		"it is deleted":              {planOf("", newVersion, group("delete", sized, "")), "terminate!"},
		"it shrinks":                 {planOf("", newVersion, group("update", sized, sized+`,"max_size":1`)), "terminate: from 2 Macs to 1"},
		"it is emptied":              {planOf("", newVersion, group("update", sized, sized+`,"desired_capacity":0`)), "terminate!"},
		"it loses its only subnet":   {planOf("", newVersion, group("update", sized+`,"vpc_zone_identifier":["subnet-b"]`, sized+`,"vpc_zone_identifier":["subnet-a"]`)), "terminate!"},
	})
}

func TestWhereATypeIsNotOffered(t *testing.T) {
	host := func(fields string) string { return resource("aws_ec2_host.mac", "create", "", fields, "") }
	inB := resource("aws_instance.mac", "create", "", mac+`,"subnet_id":"subnet-b"`, "")
	provided := func(expressions string) string {
		return with(strings.Replace(planOf("", inB), `"configuration":{`, `"configuration":{"provider_config":{"aws":{"expressions":{`+expressions+`}}},`, 1), `"variables":{"region":{"value":"eu-west-1"}}`)
	}
	const linux, both = `"id":"lt-1","instance_type":"m5.large","latest_version":1`, `,"vpc_zone_identifier":["subnet-a","subnet-b"]`
	toMacs := resource("aws_launch_template.ci", "update", linux, `"id":"lt-1","instance_type":"mac2.metal"`, "")
	wantReviews(t, map[string]expectation{
		"a subnet that has the type":     {planOf("", resource("aws_instance.mac", "create", "", mac+`,"subnet_id":"subnet-a"`, "")), ""},
		"a subnet that lacks it":         {planOf("", newVersion, group("create", "", onNext+both)), "not-offered: us-east-1b (subnet-b)"},
		"a subnet of another account":    {planOf("", resource("aws_instance.mac", "create", "", mac+`,"subnet_id":"subnet-z"`, "")), "unchecked"},
		"a host where there are none":    {planOf("", host(`"instance_type":"mac2.metal","availability_zone":"us-east-1b"`)), "not-offered"},
		"a host by family":               {planOf("", host(`"instance_family":"mac2","availability_zone":"us-east-1b"`)), "not-offered: mac2.metal"},
		"a family of many sizes":         {planOf("", host(`"instance_family":"m5","availability_zone":"us-east-1b"`)), "unchecked"},
		"a zone of another Region":       {planOf("", host(`"instance_type":"mac2.metal","availability_zone":"eu-west-1b"`)), ""},
		"the group follows its template": {planOf("", toMacs, group("no-op", onLatest+both, onLatest+both)), "not-offered"},
		"the group is pinned":            {planOf("", toMacs, group("no-op", onVersion+both, onVersion+both)), ""},
		"the provider's Region":          {provided(`"region":{"constant_value":"eu-west-1"}`), ""},
		"a Region from a variable":       {provided(`"region":{"references":["var.region"]}`), ""},
		"a Region from a local":          {provided(`"region":{"references":["local.region"]}`), "unchecked"},
		"a role in this account":         {provided(`"assume_role":[{"role_arn":{"constant_value":"arn:aws:iam::111122223333:role/x"}}]`), "not-offered"},
		"a role in another":              {provided(`"assume_role":[{"role_arn":{"constant_value":"arn:aws:iam::444455556666:role/x"}}]`), "unchecked"},
	})
}

func TestReferencesAreFollowedToNewSubnets(t *testing.T) {
	subnets := func(prefix, first, second string) string {
		return resource(prefix+"aws_subnet.s"+first, "create", "", `"availability_zone":"us-east-1a"`, "") + "," +
			resource(prefix+"aws_subnet.s"+second, "create", "", `"availability_zone_id":"use1-az2"`, "")
	}
	macs := func(addresses ...string) (all []string) {
		for _, address := range addresses {
			all = append(all, resource(address, "create", "", `"instance_type":"mac2.metal"`, `"subnet_id":true`))
		}
		return all
	}
	counted, named := subnets("", "[0]", "[1]"), subnets("", `["a"]`, `["b"]`)
	plan := func(from string, instances []string, references ...string) string {
		return planOf(refers("aws_instance.m", "subnet_id", references...), append(instances, from)...)
	}
	// throughModules passes the subnets of one module to each instance of another.
	throughModules := func(argument, inner string, addresses ...string) string {
		return strings.Replace(planOf("", append(macs(addresses...), subnets("module.net.", "[0]", "[1]"))...), `"resources":[]`, `"module_calls":{
			"net":{"module":{"outputs":{"ids":{"expression":{"references":["aws_subnet.s"]}},"vpc":{"expression":{"references":["aws_vpc.v.id"]}}}}},
			"mac":{"expressions":{"subnet":{"references":[`+argument+`]}},"module":{"resources":[`+refers("aws_instance.m", "subnet_id", strings.Fields(inner)...)+`]}}}`, 1)
	}
	wantReviews(t, map[string]expectation{
		"by a constant key":    {plan(counted, macs("aws_instance.m"), "aws_subnet.s[1].id", "aws_subnet.s[1]", "aws_subnet.s"), "not-offered"},
		"by the other key":     {plan(counted, macs("aws_instance.m"), "aws_subnet.s[0].id", "aws_subnet.s[0]", "aws_subnet.s"), ""},
		"by count":             {plan(counted, macs("aws_instance.m[0]", "aws_instance.m[1]"), "aws_subnet.s", "count.index"), "not-offered: aws_instance.m[1]"},
		"by some arithmetic":   {plan(counted, macs("aws_instance.m[0]"), "aws_subnet.s", "count.index"), "unchecked"},
		"by each key":          {plan(named, macs(`aws_instance.m["a"]`, `aws_instance.m["b"]`), "aws_subnet.s", "each.key"), `not-offered: aws_instance.m["b"]`},
		"by a computed key":    {plan(named, macs(`aws_instance.m["a"]`), "aws_subnet.s", "each.value.zone", "each.value"), "unchecked"},
		"by each value":        {strings.Replace(plan(named, macs(`aws_instance.m["a"]`, `aws_instance.m["b"]`), "each.value.id", "each.value"), `"expressions"`, `"for_each_expression":{"references":["aws_subnet.s"]},"expressions"`, 1), "not-offered"},
		"through a local":      {plan(counted, macs("aws_instance.m"), "local.subnet"), "unchecked"},
		"an output's element":  {throughModules(`"module.net.ids[1]","module.net.ids","module.net"`, "var.subnet", "module.mac.aws_instance.m"), "not-offered"},
		"a variable's element": {throughModules(`"module.net.ids","module.net"`, "var.subnet[0] var.subnet", "module.mac.aws_instance.m"), ""},
		"by a module's count":  {throughModules(`"module.net.ids","module.net","count.index"`, "var.subnet", "module.mac[0].aws_instance.m", "module.mac[1].aws_instance.m"), "not-offered: module.mac[1]"},
		"by an inner count":    {throughModules(`"module.net.ids","module.net"`, "var.subnet count.index", "module.mac.aws_instance.m[0]", "module.mac.aws_instance.m[1]"), "not-offered: aws_instance.m[1]"},
	})
}

func TestAnAccountThatDoesNotAnswerFailsOnlyTheCheckOfZones(t *testing.T) {
	down := terraform.AWS{Connect: func(context.Context, string) (terraform.Account, error) { return nil, errors.New("no network") }, Explain: error.Error}
	newImage := mac + `,"ami":"` + plainImage + `"`
	review, err := parse(t, planOf("", resource("aws_instance.mac", "delete create", mac, newImage, ""))).Review(t.Context(), down, wording.Text)
	if err != nil || !review.Downtime() || !strings.Contains(fmt.Sprint(review.Unchecked), "no network") {
		t.Errorf("got %+v, %v", review, err)
	}
	placed := parse(t, planOf("", resource("aws_instance.mac", "create", "", mac+`,"subnet_id":"subnet-b"`, "")))
	if _, err := placed.Review(t.Context(), down, wording.Text); err == nil || len(reviewOffline(t, placed).Unchecked) != 1 {
		t.Errorf("got %v, and offline %+v", err, reviewOffline(t, placed))
	}
}
