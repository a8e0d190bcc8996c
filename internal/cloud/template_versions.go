package cloud

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strconv"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/action"
)

// isRoot goes by the two names that EC2 reserves for a root device.
func isRoot(mapping types.LaunchTemplateBlockDeviceMapping) bool {
	return slices.Contains([]string{"/dev/sda1", "/dev/xvda"}, aws.ToString(mapping.DeviceName))
}

func namesSnapshot(mapping types.LaunchTemplateBlockDeviceMapping) bool {
	return mapping.Ebs != nil && aws.ToString(mapping.Ebs.SnapshotId) != ""
}

// withoutRootSnapshot is for another image. The console writes the image's own snapshot into a template.
func withoutRootSnapshot(mappings []types.LaunchTemplateBlockDeviceMapping) []types.LaunchTemplateBlockDeviceMapping {
	return withRoot(mappings, func(disk *types.LaunchTemplateEbsBlockDevice) { disk.SnapshotId = nil })
}

// withRoot returns a copy of the mappings in which that of the root is changed.
func withRoot(mappings []types.LaunchTemplateBlockDeviceMapping, change func(*types.LaunchTemplateEbsBlockDevice)) (kept []types.LaunchTemplateBlockDeviceMapping) {
	for _, mapping := range mappings {
		if isRoot(mapping) {
			disk := orZero(mapping.Ebs)
			if change(&disk); disk == (types.LaunchTemplateEbsBlockDevice{}) {
				continue // A mapping that says nothing is invalid.
			}
			mapping.Ebs = &disk
		}
		kept = append(kept, mapping)
	}
	return kept
}

// withInitRate gives the root a rate, and a mapping if it has none.
func withInitRate(mappings []types.LaunchTemplateBlockDeviceMapping, device string, rate fleet.InitRate) []types.LaunchTemplateBlockDeviceMapping {
	if !slices.ContainsFunc(mappings, isRoot) {
		mappings = append(slices.Clone(mappings), types.LaunchTemplateBlockDeviceMapping{DeviceName: &device})
	}
	return withRoot(mappings, func(disk *types.LaunchTemplateEbsBlockDevice) { disk.VolumeInitializationRate = new(int32(rate)) })
}

// recast copies between two of the SDK's types that have the same field names,
// so that a field which the SDK gains is copied too.
func recast[To, From any](from From, to *To) error {
	text, err := json.Marshal(from)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, to)
}

// sourceData reads a version that has to exist, or to come to (I3).
func (a *Account) sourceData(ctx context.Context, source fleet.TemplateVersion) (*types.ResponseLaunchTemplateData, error) {
	version, err := a.describeVersion(ctx, source.Template, strconv.FormatInt(source.Number, 10))
	if err == nil && version.LaunchTemplateData == nil {
		err = errors.New("DescribeLaunchTemplateVersions named no version in its reply")
	}
	return version.LaunchTemplateData, err
}

func (a *Account) createVersion(ctx context.Context, action action.CreateVersion) (string, error) {
	source, err := a.sourceData(ctx, action.Source)
	if err != nil {
		return "", err
	}
	data := &types.RequestLaunchTemplateData{ImageId: text(action.Image), InstanceType: types.InstanceType(action.Type)}
	// A new version inherits everything but the snapshots (G15).
	if mappings := source.BlockDeviceMappings; slices.ContainsFunc(mappings, namesSnapshot) || action.InitRate > 0 {
		if action.Image != aws.ToString(source.ImageId) {
			mappings = withoutRootSnapshot(mappings)
		}
		if action.InitRate > 0 {
			mappings = withInitRate(mappings, action.RootDevice, action.InitRate)
		}
		if err := recast(mappings, &data.BlockDeviceMappings); err != nil {
			return "", err
		}
	}
	out, err := a.ec2.CreateLaunchTemplateVersion(ctx, &ec2.CreateLaunchTemplateVersionInput{
		ClientToken: text(action.Token), LaunchTemplateId: text(action.Source.Template), SourceVersion: text(strconv.FormatInt(action.Source.Number, 10)),
		VersionDescription: text(ourVersion + string(action.Operation)), LaunchTemplateData: data,
	})
	if err != nil {
		return "", err
	}
	if out.LaunchTemplateVersion == nil {
		return "", errors.New("CreateLaunchTemplateVersion named no version in its reply")
	}
	return strconv.FormatInt(aws.ToInt64(out.LaunchTemplateVersion.VersionNumber), 10), nil
}

// tryTemplate is always a dry run. It makes none where RunInstances cannot stand
// for the group's launch, and its refusal would mean nothing.
func (a *Account) tryTemplate(ctx context.Context, action action.TryTemplate) error {
	source, err := a.sourceData(ctx, action.Source)
	if err != nil {
		return err
	}
	otherRoot := action.Image != aws.ToString(source.ImageId) &&
		slices.ContainsFunc(source.BlockDeviceMappings, func(m types.LaunchTemplateBlockDeviceMapping) bool { return isRoot(m) && namesSnapshot(m) })
	// A group overrides a template's zone.
	ownZone := source.Placement != nil && (aws.ToString(source.Placement.AvailabilityZone) != "" || aws.ToString(source.Placement.AvailabilityZoneId) != "")
	if otherRoot || ownZone || source.InstanceRequirements != nil || action.Type == "" || action.Subnet == "" {
		return nil
	}
	input := &ec2.RunInstancesInput{
		DryRun: aws.Bool(true), MinCount: aws.Int32(1), MaxCount: aws.Int32(1), ImageId: text(action.Image), InstanceType: types.InstanceType(action.Type),
		LaunchTemplate: &types.LaunchTemplateSpecification{LaunchTemplateId: text(action.Source.Template), Version: text(strconv.FormatInt(action.Source.Number, 10))},
	}
	if len(source.NetworkInterfaces) == 0 {
		input.SubnetId = text(action.Subnet)
	} else if err := recast(source.NetworkInterfaces, &input.NetworkInterfaces); err != nil {
		return err
	}
	for i, nic := range input.NetworkInterfaces {
		if nic.NetworkInterfaceId == nil {
			input.NetworkInterfaces[i].SubnetId = text(action.Subnet)
		}
	}
	_, err = a.ec2.RunInstances(ctx, input)
	return err
}
