package infra

import (
	"errors"
	"regexp"
	"slices"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsautoscaling"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsresourcegroups"
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/macwarden/macwarden/internal/config"
)

// A fleet's settings, which are those under fleets: in macwarden.yaml.
type (
	FleetSettings  = config.Fleet
	Network        = config.Network
	Hosts          = config.Hosts
	Template       = config.Template
	Role           = config.Role
	BlockDevice    = config.BlockDevice
	Metadata       = config.Metadata
	Tags           = config.Tags
	Refresh        = config.Refresh
	Documents      = config.Documents
	Hook           = config.Hook
	Scaling        = config.Scaling
	Adjusting      = config.Adjusting
	SimplePolicy   = config.SimplePolicy
	StepPolicy     = config.StepPolicy
	Step           = config.Step
	TrackingPolicy = config.TrackingPolicy
	Metric         = config.Metric
	Alarm          = config.Alarm
	Schedule       = config.Schedule
	Duration       = config.Duration
)

// FleetProps configures a Fleet.
type FleetProps struct {
	// Name is also that of a new group. The Warden must have it under Config.Fleets or Allow.Fleets.
	Name     string
	Settings FleetSettings
	// Warden answers the fleet's hooks and refreshes it. It must be in another stack.
	Warden *Warden
	// UserData is for text that is made in code, instead of Settings.UserDataFile.
	UserData awsec2.UserData
	Purchasing
}

// A Fleet is an Auto Scaling group that a Warden looks after. A part is nil if
// the fleet is disabled, has no use for it, or was given an existing one.
type Fleet struct {
	constructs.Construct

	Group           awsautoscaling.CfnAutoScalingGroup
	LaunchTemplate  awsec2.CfnLaunchTemplate
	ResourceGroup   awsresourcegroups.CfnGroup
	Role            awsiam.Role
	InstanceProfile awsiam.CfnInstanceProfile
	SecurityGroup   awsec2.CfnSecurityGroup
	ElasticIPs      []awsec2.CfnEIP
	// Policies are by kind and name, such as "step/queue"; Schedules are by name.
	Policies  map[string]awsautoscaling.CfnScalingPolicy
	Schedules map[string]awsautoscaling.CfnScheduledAction

	name       string
	settings   FleetSettings
	purchasing Purchasing
	warden     *Warden
	// group is the Group, or what adopts an existing one. Its Ref is the group's name.
	group awscdk.CfnResource
	// code is each custom resource's folder of code.
	code map[string]string
}

// NewFleet adds a Fleet to scope.
func NewFleet(scope constructs.Construct, id string, props FleetProps) (*Fleet, error) {
	f := &Fleet{
		name: props.Name, settings: props.Settings, purchasing: props.Purchasing, warden: props.Warden,
		Policies: map[string]awsautoscaling.CfnScalingPolicy{}, Schedules: map[string]awsautoscaling.CfnScheduledAction{},
	}
	userData, err := f.userData(props.UserData)
	if err := errors.Join(f.settings.Validate(f.name), err, f.readPurchasing(), f.checkWarden(scope)); err != nil {
		return nil, err
	}
	f.Construct = constructs.NewConstruct(scope, &id)
	awscdk.Stack_Of(scope).AddStackDependency(awscdk.Stack_Of(f.warden.Construct), new("the Warden answers the fleet's hooks"))
	if !f.settings.IsEnabled() {
		// CloudFormation refuses a template that has no resource. This one makes nothing.
		awscdk.NewCfnWaitConditionHandle(f.Construct, new("Disabled"), nil)
		return f, nil
	}
	if err := f.buildFunctions(); err != nil {
		return nil, err
	}
	applyBoundary(f.Construct, f.warden.config.PermissionsBoundary)
	if f.settings.Group != "" {
		f.adoptGroup()
	} else {
		resourceGroup := f.addResourceGroup()
		f.addGroup(f.addTemplate(resourceGroup, userData), f.addSubnets())
		f.addTeardown(resourceGroup)
	}
	f.output("GroupName", "The fleet's Auto Scaling group", f.group.Ref())
	f.addElasticIPs()
	f.addScaling()
	return f, nil
}

func (f *Fleet) errorf(path, format string, args ...any) error {
	return f.settings.Errorf(f.name, path, format, args...)
}

// checkWarden finds at synthesis what would otherwise be Denied at the first refresh.
func (f *Fleet) checkWarden(scope constructs.Construct) error {
	if f.warden == nil || *awscdk.Stack_Of(f.warden.Construct).Node().Path() == *awscdk.Stack_Of(scope).Node().Path() {
		return f.errorf("", "a fleet needs a Warden in another stack, which is still there to drain its instances when it is deleted")
	}
	needs, has := Config{Fleets: map[string]FleetSettings{f.name: f.settings}}.Deployed().Allow, f.warden.config
	var mistakes []error
	check := func(key string, entries []string, allows func(string) bool) {
		for _, entry := range entries {
			if !*awscdk.Token_IsUnresolved(entry) && !allows(entry) {
				mistakes = append(mistakes, f.errorf("", "the Warden may not use %q; add it to allow.%s, or give the Warden this fleet under fleets", entry, key))
			}
		}
	}
	check("fleets", needs.Fleets, has.AllowsFleet)
	check("roles", needs.Roles, has.AllowsRole)
	check("launchTemplates", needs.LaunchTemplates, has.AllowsLaunchTemplate)
	check("resourceGroups", needs.ResourceGroups, has.AllowsResourceGroup)
	check("documents", needs.Documents, has.AllowsDocument)
	check("dnsZones", needs.DNSZones, has.AllowsDNSZone)
	check("imageParameters", needs.ImageParameters, has.AllowsImageParameter)
	check("keys", needs.Keys, func(key string) bool {
		return slices.ContainsFunc(has.Allow.Keys, func(pattern string) bool { return config.Match(pattern, key) })
	})
	return errors.Join(mistakes...)
}

var notAlphanumeric = regexp.MustCompile(`[^A-Za-z0-9]`)

func (f *Fleet) output(name, description string, value *string) {
	output := awscdk.NewCfnOutput(f.Construct, &name, &awscdk.CfnOutputProps{Value: value, Description: &description})
	// Scripts read outputs by key, so the keys carry no hash.
	output.OverrideLogicalId(new(notAlphanumeric.ReplaceAllString(*f.Node().Id(), "") + name))
}
