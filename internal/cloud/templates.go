package cloud

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/licensemanager"

	"github.com/macwarden/macwarden/internal/fleet"
)

// ourVersion begins the description of each version that we make.
const ourVersion = "macwarden operation "

// TemplateVersion reads a version of a launch template; its Number is 0 if there is none.
func (a *Account) TemplateVersion(ctx context.Context, ref fleet.TemplateRef) (fleet.TemplateVersion, error) {
	v, err := a.findVersion(ctx, ref)
	if v.LaunchTemplateData == nil {
		return fleet.TemplateVersion{}, err
	}
	return versionFrom(ref.ID, v)
}

// findVersion gives the zero value if there is no such template or version.
func (a *Account) findVersion(ctx context.Context, ref fleet.TemplateRef) (v types.LaunchTemplateVersion, err error) {
	if ref.ID != "" {
		v, err = a.describeVersion(ctx, ref.ID, ref.Version)
	}
	if refusedAs(err, fleet.Missing) {
		return v, nil
	}
	return v, err
}

func versionFrom(template string, v types.LaunchTemplateVersion) (_ fleet.TemplateVersion, err error) {
	data := *v.LaunchTemplateData
	version := fleet.TemplateVersion{
		Template: template, Number: aws.ToInt64(v.VersionNumber), Ours: strings.HasPrefix(aws.ToString(v.VersionDescription), ourVersion),
		Image: aws.ToString(data.ImageId), Type: string(data.InstanceType), AnyType: data.InstanceRequirements != nil, GiB: map[string]int32{},
	}
	place, profile := orZero(data.Placement), orZero(data.IamInstanceProfile)
	version.Placement = fleet.Placement{Tenancy: string(place.Tenancy), Host: fleet.HostID(aws.ToString(place.HostId)), ResourceGroup: aws.ToString(place.HostResourceGroupArn)}
	version.Licences = each(data.LicenseSpecifications, func(l types.LaunchTemplateLicenseConfiguration) string {
		return aws.ToString(l.LicenseConfigurationArn)
	})
	version.Profile = aws.ToString(cmp.Or(profile.Arn, profile.Name))
	for _, mapping := range data.BlockDeviceMappings {
		if mapping.Ebs == nil {
			continue
		}
		version.GiB[aws.ToString(mapping.DeviceName)] = aws.ToInt32(mapping.Ebs.VolumeSize)
		if key := aws.ToString(mapping.Ebs.KmsKeyId); key != "" {
			version.Keys = append(version.Keys, key)
		}
	}
	version.Rest, err = digest(data)
	return version, err
}

// describeVersion gives the zero value if EC2 lists no such version.
func (a *Account) describeVersion(ctx context.Context, template, version string) (types.LaunchTemplateVersion, error) {
	out, err := a.ec2.DescribeLaunchTemplateVersions(ctx, &ec2.DescribeLaunchTemplateVersionsInput{LaunchTemplateId: text(template), Versions: []string{version}})
	if err != nil || len(out.LaunchTemplateVersions) == 0 {
		return types.LaunchTemplateVersion{}, err
	}
	return out.LaunchTemplateVersions[0], nil
}

// digest stands for every field but the image, its root's snapshot and how fast that
// loads, and the type, without holding the user data.
func digest(data types.ResponseLaunchTemplateData) (string, error) {
	data.ImageId, data.InstanceType = nil, ""
	if len(data.BlockDeviceMappings) > 0 {
		data.BlockDeviceMappings = withRoot(data.BlockDeviceMappings, func(disk *types.LaunchTemplateEbsBlockDevice) {
			disk.SnapshotId, disk.VolumeInitializationRate = nil, nil
		})
	}
	// Tools that keep tags in a map write them in any order.
	data.TagSpecifications = slices.Clone(data.TagSpecifications)
	for i, specification := range data.TagSpecifications {
		data.TagSpecifications[i].Tags = ec2Tags(tagsFrom(specification.Tags))
	}
	encoded, err := json.Marshal(data)
	sum := sha256.Sum256(encoded)
	return hex.EncodeToString(sum[:12]), err
}

// ImageLicences lists the licence configurations that are associated with an image (G1).
func (a *Account) ImageLicences(ctx context.Context, image fleet.ImageID) ([]string, error) {
	caller, err := a.Caller(ctx)
	if err != nil {
		return nil, err
	}
	var licences []string
	client := licensemanager.NewFromConfig(a.config)
	input := &licensemanager.ListLicenseSpecificationsForResourceInput{ResourceArn: text(a.arn(caller, "", "image/"+string(image)))}
	for {
		out, err := client.ListLicenseSpecificationsForResource(ctx, input)
		if err != nil {
			return nil, err
		}
		for _, licence := range out.LicenseSpecifications {
			licences = append(licences, aws.ToString(licence.LicenseConfigurationArn))
		}
		if input.NextToken = out.NextToken; aws.ToString(out.NextToken) == "" {
			return licences, nil
		}
	}
}

// TemplateTags reads a launch template's own tags.
func (a *Account) TemplateTags(ctx context.Context, id string) (fleet.Tags, error) {
	out, err := a.ec2.DescribeLaunchTemplates(ctx, &ec2.DescribeLaunchTemplatesInput{LaunchTemplateIds: []string{id}})
	if err != nil || len(out.LaunchTemplates) == 0 {
		return nil, err
	}
	return tagsFrom(out.LaunchTemplates[0].Tags), nil
}
