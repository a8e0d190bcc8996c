package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/macwarden/macwarden/documents"
	"github.com/macwarden/macwarden/internal/spelling"
)

var (
	fleetNameForm = newForm(`[A-Za-z0-9][A-Za-z0-9-]{0,39}`, "a name of up to 40 letters, digits and hyphens")
	fleetsForm    = newForm(`[A-Za-z0-9*?-]+`, "a fleet's name")
	typeForm      = newForm(`[a-z][a-z0-9-]*\.[a-z0-9-]+`, "an instance type, such as mac2.metal")
	imageForm     = newForm(`ami-[0-9a-f]{8,17}|resolve:ssm:[\w./:-]+`, "an image's id, or resolve:ssm:NAME")
	vpcForm       = newForm(`vpc-[0-9a-f]{8,17}`, "a VPC's id")
	subnetForm    = newForm(`subnet-[0-9a-f]{8,17}`, "a subnet's id")
	securityForm  = newForm(`sg-[0-9a-f]{8,17}`, "a security group's id")
	snapshotForm  = newForm(`snap-[0-9a-f]{8,17}`, "a snapshot's id")
	oneTemplate   = newForm(`lt-[0-9a-f]{8,17}`, "a launch template's id")
	templateName  = newForm(`[\w().\-/]{3,128}`, "3 to 128 letters, digits and ().-/_")
	versionForm   = newForm(`[1-9]\d{0,8}|\$Latest|\$Default`, "a number, $Latest or $Default")
	oneDocument   = newForm(`[\w.-]{3,128}|arn:[\w-]+:ssm:[\w-]+:\d*:document/[\w.-]+`, "an SSM document's name or ARN")
	hookNameForm  = newForm(`[\w/-]{1,255}`, "a name of letters, digits and -_/")
	tagTypeForm   = newForm(`[a-z][a-z0-9-]*`, "a resource type as EC2 writes it, such as network-interface")
	dnsForm       = newForm(`Z[A-Z0-9]+:[\w.-]*(\{(index|instanceId)\}[\w.-]*)+\.[\w.-]+`, "ZONE_ID:NAME with {index} or {instanceId} in the name, as in Z0123:mac-{index}.ci.example.com")
	// EC2 refuses a launch whose metadata would show any other key.
	metadataKeyForm = newForm(`[\w+=.,:@-]+`, "a key of letters, digits and +-=.,_:@, because metadata.tags is set")
)

func arnForm(service, resource string) form {
	return newForm(`arn:[\w-]+:`+service+`:[\w-]*:\d{12}:`+resource+`[/:][^\s*?]+`, "the ARN of a "+resource+" in "+service)
}

// Errorf is a mistake at a path within the fleet, with its file and line if it has one.
func (f Fleet) Errorf(name, path, format string, args ...any) error {
	path = strings.TrimSuffix("fleets."+name+"."+path, ".")
	if f.Source != nil {
		return f.Source.Errorf(path, format, args...)
	}
	return inCode(path, format, args...)
}

// A fleetCheck collects a fleet's mistakes.
type fleetCheck struct {
	Fleet
	check
}

// form accepts what is left out, and a CDK token, whose value comes at deployment.
func (c *fleetCheck) form(path, value string, f form) {
	c.require(value == "" || strings.Contains(value, "${Token[") || f.pattern().MatchString(value), path, "expected %s, found %.80q", f.want, value)
}

func (c *fleetCheck) forms(path string, values []string, f form) {
	for i, value := range values {
		c.require(value != "", fmt.Sprintf("%s[%d]", path, i), "this entry of the list is empty")
		c.form(fmt.Sprintf("%s[%d]", path, i), value, f)
	}
}

func (c *fleetCheck) oneOf(path, value string, valid ...string) {
	c.require(value == "" || slices.Contains(valid, value), path, "unknown value %.60q; %s", value, spelling.Suggest(value, valid))
}

func (c *fleetCheck) within(path string, value *int, least, most int) {
	if value != nil {
		c.require(*value >= least && *value <= most, path, "expected %d to %d, found %d", least, most, *value)
	}
}

func sorted[Value any](m map[string]Value) []string { return slices.Sorted(maps.Keys(m)) }

// Mac reports whether the fleet needs Dedicated Hosts. No list of types is kept (H12).
func (f Fleet) Mac() bool { return strings.HasPrefix(f.Type, "mac") }

// MaxSize is the group's largest size.
func (f Fleet) MaxSize() int {
	return *cmp.Or(f.Max, new(max(1, f.Min, *cmp.Or(f.Desired, &f.Min))))
}

// Validate reports every mistake in a fleet of that name.
func (f Fleet) Validate(name string) error {
	const most, day = 100_000, Duration(24 * time.Hour)
	c := &fleetCheck{Fleet: f}
	c.errorf = func(path, format string, args ...any) error { return f.Errorf(name, path, format, args...) }
	c.require(fleetNameForm.pattern().MatchString(name), "", "expected %s", fleetNameForm.want)
	if f.Group == "" {
		c.require(f.Type != "", "", "type is missing")
		c.require(f.Image != "" || f.Template.ID != "", "", "image is missing")
		c.require(f.Network.VPC != "", "network", "vpc is missing")
	}
	c.form("type", f.Type, typeForm)
	c.form("image", f.Image, imageForm)
	c.form("network.vpc", f.Network.VPC, vpcForm)
	c.forms("network.subnets", f.Network.Subnets, subnetForm)
	c.forms("network.securityGroups", f.Network.SecurityGroups, securityForm)
	c.within("min", &f.Min, 0, most)
	c.within("max", f.Max, f.Min, most)
	c.within("desired", f.Desired, f.Min, f.MaxSize())
	c.within("elasticIps", &f.ElasticIPs, 0, 400)
	c.require(f.MaxLifetime == 0 || f.MaxLifetime >= day && f.MaxLifetime <= 365*day, "maxLifetime", "expected 1d to 365d, found %s", f.MaxLifetime)
	c.require(!f.RetiredByRefresh() || f.RefreshesItself(), "maxLifetime", "these instances are retired by a refresh, which needs refresh.auto to be true")
	c.within("metadata.hopLimit", f.Metadata.HopLimit, 1, 64)
	c.oneOf("agent", f.Agent, documents.Agents...)
	c.require(f.Agent == "" || f.Mac() || f.Group != "", "agent", "the agents' documents are for macOS; name your own under documents")
	c.form("documents.drain", f.Documents.Drain, oneDocument)
	c.form("documents.undrain", f.Documents.Undrain, oneDocument)
	c.form("documents.ready", f.Documents.Ready, oneDocument)
	c.form("dns", f.DNS, dnsForm)
	c.forms("targetGroups", f.TargetGroups, arnForm("elasticloadbalancing", "targetgroup"))
	for _, part := range []func(){c.hosts, c.template, c.existing, c.role, c.blockDevices, c.tags, c.refresh, c.hooks, c.scaling} {
		part()
	}
	return errors.Join(c.mistakes...)
}

func (c *fleetCheck) hosts() {
	h := c.Hosts
	c.form("hosts.resourceGroup", h.ResourceGroup, arnForm("resource-groups", "group"))
	c.forms("hosts.licenses", h.Licenses, arnForm("license-manager", "license-configuration"))
	c.require(h.ResourceGroup == "" || !h.AutoAllocate && !h.AutoRelease, "hosts", "an existing resource group keeps its own autoAllocate and autoRelease")
	c.require(c.Mac() || c.Type == "" || h.ResourceGroup+h.Pool == "" && !h.AutoAllocate && !h.AutoRelease, "hosts", "%s is not a Mac, and gets no Dedicated Hosts", c.Type)
}

func (c *fleetCheck) template() {
	t := c.Template
	c.form("template.id", t.ID, oneTemplate)
	c.form("template.name", t.Name, templateName)
	c.form("template.version", t.Version, versionForm)
}

func (c *fleetCheck) role() {
	r := c.Role
	c.form("role.arn", r.ARN, arnForm("iam", "role"))
	c.form("role.instanceProfile", r.InstanceProfile, arnForm("iam", "instance-profile"))
	c.forms("role.policies", r.Policies, boundaryForm)
	c.require(r.InstanceProfile == "" || r.ARN != "", "role", "arn is missing: the stack must be allowed to pass the profile's role")
	c.require(r.ARN == "" || len(r.Policies) == 0, "role.policies", "an existing role keeps its own policies")
}

// The kinds are prefixes, so that a new volume type of the same kind works (G11).
var (
	takesIOPS       = regexp.MustCompile(`^(io\d|gp[3-9])`)
	takesThroughput = regexp.MustCompile(`^gp[3-9]`)
)

// RootDevice is the device of a block device that names none.
const RootDevice = "/dev/sda1"

func (c *fleetCheck) blockDevices() {
	var devices []string
	for i, d := range c.BlockDevices {
		path, device := fmt.Sprintf("blockDevices[%d]", i), cmp.Or(d.Device, RootDevice)
		c.require(!slices.Contains(devices, device), path, "an earlier entry has the device %s too", device)
		devices = append(devices, device)
		kind := cmp.Or(d.Type, "left out")
		c.require(d.IOPS == nil || takesIOPS.MatchString(d.Type), path+".iops", "only io1, io2 and gp3 volumes take this, and type is %s", kind)
		c.require(d.Throughput == nil || takesThroughput.MatchString(d.Type), path+".throughput", "only gp3 volumes take this, and type is %s", kind)
		c.require(d.KMSKeyARN == "" || *cmp.Or(d.Encrypted, new(true)), path+".encrypted", "a volume with a kmsKeyArn is encrypted")
		c.within(path+".gib", d.GiB, 1, 1<<20)
		c.within(path+".iops", d.IOPS, 100, 1<<20)
		c.within(path+".throughput", d.Throughput, 125, 1<<20)
		c.within(path+".initializationRate", d.InitializationRate, 100, 300)
		c.form(path+".kmsKeyArn", d.KMSKeyARN, keyForm)
		c.form(path+".snapshot", d.Snapshot, snapshotForm)
	}
}

func (c *fleetCheck) tags() {
	sets := map[string]Tags{"tags": c.Tags, "template.tags": c.Template.Tags}
	for _, resourceType := range sorted(c.ResourceTags) {
		c.form("resourceTags."+resourceType, resourceType, tagTypeForm)
		sets["resourceTags."+resourceType] = c.ResourceTags[resourceType]
	}
	for _, path := range sorted(sets) {
		for _, key := range sorted(sets[path]) {
			value, at := sets[path][key], path+"."+key
			if value == nil {
				continue
			}
			c.require(key != "" && len([]rune(key)) <= 128 && len([]rune(*value)) <= 256, at, "a tag has a key of 1 to 128 characters, and a value of up to 256")
			c.require(!strings.HasPrefix(strings.ToLower(key), "aws:"), at, "AWS keeps the tags that begin with aws: to itself")
			c.require(!strings.HasPrefix(key, "macwarden:"), at, "the fleet writes macwarden's tags from its other keys")
			if c.Metadata.Tags && (path == "tags" || path == "resourceTags.instance") {
				c.form(at, key, metadataKeyForm)
			}
		}
	}
}

func (c *fleetCheck) refresh() {
	r := c.Refresh
	c.oneOf("refresh.strategy", r.Strategy, "auto", "swap", "surge", "replace")
	c.oneOf("refresh.protected", r.Protected, "wait", "ignore", "refresh")
	c.oneOf("refresh.standby", r.Standby, "wait", "ignore", "terminate")
	c.within("refresh.minHealthy", r.MinHealthy, 0, 100)
	c.within("refresh.maxHealthy", r.MaxHealthy, 100, 200)
	c.within("refresh.canary", r.Canary, 0, 100_000)
	c.within("refresh.tolerate", r.Tolerate, 0, 100_000)
	c.require(!r.Hold || r.Canary != nil && *r.Canary > 0 || len(r.Checkpoints) > 1, "refresh.hold", "needs a canary, or a checkpoint before the last, to wait at")
	least := 1
	for i, checkpoint := range r.Checkpoints {
		c.within(fmt.Sprintf("refresh.checkpoints[%d]", i), &checkpoint, least, 100)
		least = checkpoint + 1
	}
	waits := map[string]*Duration{"checkpointDelay": r.CheckpointDelay, "bakeTime": r.BakeTime, "warmup": r.Warmup}
	for _, key := range sorted(waits) {
		c.require(waits[key] == nil || *waits[key] <= Duration(48*time.Hour), "refresh."+key, "the most is 48h")
	}
	c.forms("refresh.alarms", r.Alarms, newForm(`[^ ,]+`, "a name without spaces or commas, since the list is kept in a tag"))
	c.require(len(strings.Join(r.Alarms, " ")) <= 256, "refresh.alarms", "the names must fit in a tag's 256 characters; use a composite alarm")
}

func (c *fleetCheck) hooks() {
	for _, name := range sorted(c.Hooks) {
		h, path := c.Hooks[name], "hooks."+name
		c.require(hookNameForm.pattern().MatchString(name) && !strings.HasPrefix(name, "macwarden-"), path, "expected %s that does not begin with macwarden-", hookNameForm.want)
		c.require(h.On != "", path, "on is missing: launch or terminate")
		c.oneOf(path+".on", h.On, "launch", "terminate")
		c.oneOf(path+".default", h.Default, "continue", "abandon")
		c.require(h.Heartbeat == 0 || h.Heartbeat >= Duration(30*time.Second) && h.Heartbeat <= Duration(2*time.Hour), path+".heartbeat", "expected 30s to 2h, found %s", h.Heartbeat)
		c.require((h.TargetARN == "") == (h.RoleARN == ""), path, "targetArn and roleArn go together")
		c.form(path+".roleArn", h.RoleARN, arnForm("iam", "role"))
	}
}
