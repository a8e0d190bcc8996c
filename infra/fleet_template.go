package infra

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"maps"
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsautoscaling"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"

	"github.com/macwarden/macwarden/internal/config"
	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/textfile"
)

type templateRef = awsautoscaling.CfnAutoScalingGroup_LaunchTemplateSpecificationProperty

// addTemplate sets no shutdown behaviour, which Auto Scaling does not support.
func (f *Fleet) addTemplate(resourceGroup, userData *string) *templateRef {
	s := f.settings
	if s.Template.ID != "" {
		return &templateRef{LaunchTemplateId: &s.Template.ID, Version: &s.Template.Version}
	}
	data := &awsec2.CfnLaunchTemplate_LaunchTemplateDataProperty{
		ImageId: &s.Image, InstanceType: &s.Type, KeyName: text(s.KeyName), UserData: userData,
		IamInstanceProfile:  &awsec2.CfnLaunchTemplate_IamInstanceProfileProperty{Arn: f.addProfile()},
		BlockDeviceMappings: list(blockDevices(s.BlockDevices)),
		MetadataOptions:     metadataOptions(s.Metadata),
		TagSpecifications:   list(f.tagSpecifications()),
	}
	if groups := f.addSecurityGroup(); s.Network.PublicIP == nil {
		data.SecurityGroupIds = groups
	} else {
		data.NetworkInterfaces = list([]*awsec2.CfnLaunchTemplate_NetworkInterfaceProperty{
			{DeviceIndex: new(0.0), Groups: groups, AssociatePublicIpAddress: s.Network.PublicIP, DeleteOnTermination: true},
		})
	}
	if resourceGroup != nil {
		data.Placement = &awsec2.CfnLaunchTemplate_PlacementProperty{Tenancy: new("host"), HostResourceGroupArn: resourceGroup}
	}
	var licences []*awsec2.CfnLaunchTemplate_LicenseSpecificationProperty
	for _, arn := range s.Hosts.Licenses {
		licences = append(licences, &awsec2.CfnLaunchTemplate_LicenseSpecificationProperty{LicenseConfigurationArn: &arn})
	}
	data.LicenseSpecifications = list(licences)
	f.purchasing.applyTo(data)
	f.LaunchTemplate = awsec2.NewCfnLaunchTemplate(f.Construct, new("Template"), &awsec2.CfnLaunchTemplateProps{
		LaunchTemplateName: text(s.Template.Name), LaunchTemplateData: data,
		TagSpecifications: list([]*awsec2.CfnLaunchTemplate_LaunchTemplateTagSpecificationProperty{
			{ResourceType: new("launch-template"), Tags: cfnTags(s.Tags, s.Template.Tags, Tags{config.FleetTag: &f.name})},
		}),
	})
	f.output("LaunchTemplateId", "The fleet's launch template", f.LaunchTemplate.Ref())
	// CloudFormation takes only a number here.
	ref := &templateRef{LaunchTemplateId: f.LaunchTemplate.Ref(), Version: &s.Template.Version}
	switch s.Template.Version {
	case "", fleet.Latest:
		ref.Version = f.LaunchTemplate.AttrLatestVersionNumber()
	case fleet.Default:
		ref.Version = f.LaunchTemplate.AttrDefaultVersionNumber()
	}
	return ref
}

// userData returns it in base64.
func (f *Fleet) userData(inCode awsec2.UserData) (*string, error) {
	path := f.settings.UserDataFile
	switch {
	case inCode != nil && (path != "" || f.settings.Template.ID != ""):
		return nil, f.errorf("", "UserData goes with neither userDataFile nor an existing template")
	case inCode != nil:
		return awscdk.Fn_Base64(inCode.Render()), nil
	case path == "":
		return nil, nil
	case f.settings.Source != nil:
		path = f.settings.Source.Beside(path)
	}
	data, err := textfile.Read(path, fleet.MaxUserDataFile)
	switch {
	case errors.Is(err, textfile.ErrTooLarge):
		err = fleet.ErrUserDataTooLarge
	case err != nil:
		return nil, f.errorf("userDataFile", "%v", err)
	default:
		// Even a few Windows line ends would make the template differ from everyone else's.
		if data = textfile.Decode(data); bytes.HasPrefix(data, []byte("#")) {
			data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
		}
		data, err = fleet.UserData(data)
	}
	if err != nil {
		return nil, f.errorf("userDataFile", "%s %v", path, err)
	}
	return text(base64.StdEncoding.EncodeToString(data)), nil
}

func blockDevices(devices []BlockDevice) (mappings []*awsec2.CfnLaunchTemplate_BlockDeviceMappingProperty) {
	for _, d := range devices {
		if d == (BlockDevice{Device: d.Device}) {
			continue // It changes nothing of the image's.
		}
		if d.KMSKeyARN != "" {
			d.Encrypted = new(true)
		}
		mappings = append(mappings, &awsec2.CfnLaunchTemplate_BlockDeviceMappingProperty{
			DeviceName: new(cmp.Or(d.Device, config.RootDevice)),
			Ebs: &awsec2.CfnLaunchTemplate_EbsProperty{
				VolumeSize: number(d.GiB), VolumeType: text(d.Type), Iops: number(d.IOPS), Throughput: number(d.Throughput),
				VolumeInitializationRate: number(d.InitializationRate), Encrypted: optional(d.Encrypted), KmsKeyId: text(d.KMSKeyARN),
				SnapshotId: text(d.Snapshot), DeleteOnTermination: optional(d.DeleteOnTermination),
			},
		})
	}
	return mappings
}

func metadataOptions(m Metadata) *awsec2.CfnLaunchTemplate_MetadataOptionsProperty {
	options := &awsec2.CfnLaunchTemplate_MetadataOptionsProperty{HttpTokens: new("required"), HttpPutResponseHopLimit: number(m.HopLimit)}
	if m.AllowV1 {
		options.HttpTokens = new("optional")
	}
	if m.Tags {
		options.InstanceMetadataTags = new("enabled")
	}
	return options
}

// tagSpecifications leaves the fleet's general tags to the group, which passes
// them to its instances: here, each edit of one would be a new version.
func (f *Fleet) tagSpecifications() (specifications []*awsec2.CfnLaunchTemplate_TagSpecificationProperty) {
	for _, resourceType := range sorted(f.settings.ResourceTags) {
		if tags := cfnTags(f.settings.ResourceTags[resourceType]); tags != nil {
			specifications = append(specifications, &awsec2.CfnLaunchTemplate_TagSpecificationProperty{ResourceType: &resourceType, Tags: tags})
		}
	}
	return specifications
}

// cfnTags lays each set over the ones before it, and drops the null values.
func cfnTags(sets ...Tags) *[]*awscdk.CfnTag {
	merged := Tags{}
	for _, set := range sets {
		maps.Copy(merged, set)
	}
	var tags []*awscdk.CfnTag
	for _, key := range sorted(merged) {
		if merged[key] != nil {
			tags = append(tags, &awscdk.CfnTag{Key: &key, Value: merged[key]})
		}
	}
	if tags == nil {
		return nil
	}
	return &tags
}

// addProfile returns the ARN of the instance profile.
func (f *Fleet) addProfile() *string {
	given := f.settings.Role
	if given.InstanceProfile != "" {
		return &given.InstanceProfile
	}
	var role awsiam.IRole
	if given.ARN != "" {
		role = awsiam.Role_FromRoleArn(f.Construct, new("Role"), &given.ARN, nil)
	} else {
		f.Role = awsiam.NewRole(f.Construct, new("Role"), &awsiam.RoleProps{
			AssumedBy: awsiam.NewServicePrincipal(new("ec2.amazonaws.com"), nil), Path: new(config.FleetRolePath(f.name)),
		})
		for _, policy := range append([]string{"AmazonSSMManagedInstanceCore"}, given.Policies...) {
			if strings.HasPrefix(policy, "arn:") || *awscdk.Token_IsUnresolved(policy) {
				f.Role.AddManagedPolicy(awsiam.ManagedPolicy_FromManagedPolicyArn(f.Construct, new("Policy "+policy), &policy))
			} else {
				f.Role.AddManagedPolicy(awsiam.ManagedPolicy_FromAwsManagedPolicyName(&policy))
			}
		}
		suppress(f.Role, "AwsSolutions-IAM4", "AWS keeps its policy for the SSM agent in step with the agent. Any other is one that the fleet's owner named.")
		f.allowReset()
		role = f.Role
	}
	f.output("RoleArn", "The role of the fleet's instances", role.RoleArn())
	f.InstanceProfile = awsiam.NewCfnInstanceProfile(f.Construct, new("Profile"), &awsiam.CfnInstanceProfileProps{Roles: &[]any{role.RoleName()}})
	return f.InstanceProfile.AttrArn()
}

// addSecurityGroup returns the ids of the instances' groups.
func (f *Fleet) addSecurityGroup() *[]*string {
	if given := texts(f.settings.Network.SecurityGroups); given != nil {
		return given
	}
	// With no rules, a group lets nothing in and everything out.
	f.SecurityGroup = awsec2.NewCfnSecurityGroup(f.Construct, new("SecurityGroup"), &awsec2.CfnSecurityGroupProps{
		GroupDescription: new("The instances of the fleet " + f.name), VpcId: &f.settings.Network.VPC,
	})
	f.output("SecurityGroupId", "The security group of the fleet's instances", f.SecurityGroup.AttrGroupId())
	return &[]*string{f.SecurityGroup.AttrGroupId()}
}
