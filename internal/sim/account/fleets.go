package account

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"maps"
	"strings"
	"time"

	astypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	cwtypes "github.com/aws/aws-sdk-go-v2/service/cloudwatch/types"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/macwarden/macwarden/internal/sim/scenario"
)

// fleets is the part of the account that surrounds groups of instances.
type fleets struct {
	groups       []*group
	groupByName  map[string]*group
	templates    []*template
	targetGroups map[string]*targetGroup
	alarms       map[string]cwtypes.StateValue
	documents    map[string]scenario.Document
	invocations  []*invocation
	commands     map[string][]*invocation
	dnsZones     map[string]*dnsZone
	jobs         []*Job
	// hasLicenseRole is set if License Manager has its service-linked role (P5).
	hasLicenseRole bool
	// initializations may still be under way (I10).
	initializations []initialization
}

// The names of macwarden's lifecycle hooks.
const (
	launchHook    = "macwarden-launch"
	terminateHook = "macwarden-terminate"
)

func (a *Account) buildFleets() error {
	s := a.scenario
	a.fleets = fleets{
		groupByName: map[string]*group{}, targetGroups: map[string]*targetGroup{}, alarms: map[string]cwtypes.StateValue{},
		documents: map[string]scenario.Document{}, commands: map[string][]*invocation{}, dnsZones: map[string]*dnsZone{},
		hasLicenseRole: s.LicenseManagerRole,
	}
	a.views.groups.large = true
	for _, name := range s.Alarms {
		a.alarms[name] = cwtypes.StateValueOk
	}
	for id, domain := range s.DNSZones {
		a.dnsZones[id] = &dnsZone{domain: qualified(domain)}
	}
	for _, given := range s.Instances {
		a.supplyDocuments(given.Tags)
	}
	for _, given := range s.Groups {
		a.supplyDocuments(given.Tags)
		if err := a.buildGroup(given); err != nil {
			return fmt.Errorf("group %s: %w", given.Name, err)
		}
	}
	return nil
}

func (a *Account) supplyDocuments(given scenario.Tags) {
	for _, key := range []string{drainTag, undrainTag, readyTag} {
		if name := given[key]; name != "" {
			a.SupplyDocument(name)
		}
	}
}

// SupplyDocument gives the account an SSM document with the defaults, unless it has one of that name.
func (a *Account) SupplyDocument(name string) {
	if _, exists := a.documents[name]; !exists {
		var document scenario.Document
		document.SetDefaults()
		a.documents[name] = document
	}
}

func (a *Account) buildGroup(given scenario.Group) error {
	var pool *resourceGroup
	if scenario.IsMac(given.Type) && !given.AutoPlacement {
		if pool = a.resourceGroupNamed(given.ResourceGroup); pool == nil {
			pool = a.addResourceGroup(scenario.ResourceGroup{Name: given.Name + "-hosts", AutoAllocate: given.AutoAllocate, AutoRelease: given.AutoRelease})
		}
	}
	template := a.addTemplate(given.Name+"-template", a.templateDataFor(given, pool))
	maps.Copy(template.tags, given.TemplateTags)
	template.matching = given.Type
	if given.TextParameter {
		a.parameters[strings.TrimPrefix(given.Image, parameterPrefix)].text = true
	}
	g := a.addGroup(given, template)
	for n := range given.Size + given.StandbyInstances + given.SpareHosts {
		z := g.zones[int(n)%len(g.zones)]
		var h *host
		if scenario.IsMac(given.Type) {
			h = a.addHost("", given.Type, z, given.Tags)
			h.allocated, h.autoPlacement = a.start.Add(-72*time.Hour), given.AutoPlacement
		}
		if pool != nil {
			a.join(pool, h)
		}
		if n >= given.Size+given.StandbyInstances {
			continue
		}
		i, err := a.preexisting("", g.source.request(z.subnet), h, true)
		if err != nil {
			return err
		}
		m := a.admit(g, i, g.source)
		m.protected, m.state = n < given.ProtectedInstances, astypes.LifecycleStateStandby
		if n < given.Size {
			a.putInService(m)
			m.since = i.created
		}
		m.ownerProtects = m.protected
	}
	return nil
}

func (a *Account) templateDataFor(given scenario.Group, pool *resourceGroup) types.RequestLaunchTemplateData {
	data := types.RequestLaunchTemplateData{
		ImageId: &given.Image, InstanceType: types.InstanceType(given.Type), SecurityGroupIds: []string{SecurityGroup},
		UserData:        optional(base64.StdEncoding.EncodeToString([]byte(given.UserData))),
		MetadataOptions: &types.LaunchTemplateInstanceMetadataOptionsRequest{HttpTokens: types.LaunchTemplateHttpTokensStateRequired},
	}
	if given.Source == "requirements" {
		data.InstanceType, data.InstanceRequirements = "", &types.InstanceRequirementsRequest{
			VCpuCount: &types.VCpuCountRangeRequest{Min: new(vCPUs(given.Type))}, MemoryMiB: &types.MemoryMiBRequest{Min: new(int32(1024))},
		}
	}
	if scenario.IsMac(given.Type) {
		data.Placement = &types.LaunchTemplatePlacementRequest{Tenancy: types.TenancyHost}
	}
	if pool != nil {
		data.Placement.HostResourceGroupArn = &pool.arn
	}
	if given.RootGiB != 0 {
		data.BlockDeviceMappings = []types.LaunchTemplateBlockDeviceMappingRequest{
			{DeviceName: new(rootDevice), Ebs: &types.LaunchTemplateEbsBlockDeviceRequest{VolumeSize: &given.RootGiB}},
		}
	}
	for _, v := range given.Volumes {
		ebs := &types.LaunchTemplateEbsBlockDeviceRequest{VolumeSize: optional(v.GiB), SnapshotId: optional(v.Snapshot), VolumeInitializationRate: optional(v.InitializationRate)}
		if v.Key != "" {
			ebs.Encrypted, ebs.KmsKeyId = new(true), new(a.arn("kms", "key/"+v.Key))
		}
		data.BlockDeviceMappings = append(data.BlockDeviceMappings, types.LaunchTemplateBlockDeviceMappingRequest{DeviceName: &v.Device, Ebs: ebs})
	}
	switch given.Market {
	case "spot":
		data.InstanceMarketOptions = &types.LaunchTemplateInstanceMarketOptionsRequest{MarketType: types.MarketTypeSpot}
		data.TagSpecifications = []types.LaunchTemplateTagSpecificationRequest{{ResourceType: spotRequestKind.name, Tags: tags{"Name": given.Name}.list()}}
	case "reserved":
		target := &types.CapacityReservationTarget{CapacityReservationId: new("cr-00000000000000001")}
		data.CapacityReservationSpecification = &types.LaunchTemplateCapacityReservationSpecificationRequest{CapacityReservationTarget: target}
	}
	if given.Role != "" {
		data.IamInstanceProfile = &types.LaunchTemplateIamInstanceProfileSpecificationRequest{Name: &given.Role}
	}
	for _, name := range given.Licenses {
		data.LicenseSpecifications = append(data.LicenseSpecifications, types.LaunchTemplateLicenseConfigurationRequest{LicenseConfigurationArn: new(a.licenseARN(name))})
	}
	return data
}

func (a *Account) addGroup(given scenario.Group, t *template) *group {
	arn := a.arn("autoscaling", "autoScalingGroup:"+a.newUUID()+":autoScalingGroupName/"+given.Name)
	g := &group{
		resource: &resource{id: given.Name, arn: arn, tags: tags{}, created: t.created}, unpropagated: map[string]bool{},
		size: GroupSize{*given.Min, given.Size, *given.Max}, source: sourceFor(given, t), suspended: map[string]string{},
		gracePeriod: usualGracePeriod, terminationPolicy: given.TerminationPolicy, queue: jobQueue{afterJob: given.AfterJob, protectsBuilds: given.ProtectsBuilds},
	}
	g.owner = ownership{size: g.size, otherDesired: given.Size, minHealthy: usualMinHealthy}
	maps.Copy(g.tags, given.Tags)
	for _, name := range given.Zones {
		g.zones = append(g.zones, a.declaredZone(name))
	}
	for _, name := range given.TargetGroups {
		g.targetGroups = append(g.targetGroups, a.targetGroupNamed(name))
	}
	a.suspend(g, given.Suspended, outsider)
	if given.Drain != nil {
		g.tags[drainTag] = cmp.Or(g.tags[drainTag], given.Name+"-drain")
		a.documents[g.tags[drainTag]] = scenario.Document{Takes: *given.Drain}
	}
	if given.Drain != nil || given.Hooks {
		g.hooks = []*hook{
			{name: launchHook, transition: launching, heartbeat: time.Hour, defaultResult: proceed},
			{name: terminateHook, transition: terminating, heartbeat: time.Hour, defaultResult: proceed},
		}
	}
	a.groups, a.groupByName[g.id] = append(a.groups, g), g
	a.views.groups.add(a, g.resource, g.view)
	return g
}

func sourceFor(given scenario.Group, t *template) source {
	s := source{template: t, version: given.Version}
	override := astypes.LaunchTemplateOverrides{InstanceType: &given.Type}
	switch given.Source {
	case "launch-configuration":
		s.launchConfiguration, t.gone = given.Name, true
	case "requirements":
		s.mixed = true
	case "images":
		override.ImageId = &given.Image
		s.mixed, s.overrides = true, []astypes.LaunchTemplateOverrides{override}
	case "weighted":
		override.WeightedCapacity = new("1")
		fallthrough
	case "mixed":
		s.mixed, s.overrides = true, []astypes.LaunchTemplateOverrides{override}
	}
	return s
}
