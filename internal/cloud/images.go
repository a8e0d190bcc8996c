package cloud

import (
	"context"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/ssm"

	"github.com/macwarden/macwarden/internal/fleet"
)

// Image reads an image; nil if there is none that the account can see.
func (a *Account) Image(ctx context.Context, id fleet.ImageID) (*fleet.Image, error) {
	// Named by id, a deprecated image is listed too.
	out, err := a.ec2.DescribeImages(ctx, &ec2.DescribeImagesInput{ImageIds: []string{string(id)}})
	if refusal, ok := AsRefusal(err); ok && strings.HasPrefix(refusal.Code, "InvalidAMIID") {
		return nil, nil
	}
	if err != nil || len(out.Images) == 0 {
		return nil, err
	}
	i := out.Images[0]
	image := &fleet.Image{
		ID: id, Name: aws.ToString(i.Name), Description: aws.ToString(i.Description), State: string(i.State), Architecture: string(i.Architecture),
		Owner: aws.ToString(i.OwnerId), OwnerAlias: aws.ToString(i.ImageOwnerAlias), RootDevice: aws.ToString(i.RootDeviceName), Tags: tagsFrom(i.Tags),
		Billing: billingFrom(i.UsageOperation, i.VirtualizationType, i.ProductCodes),
		Marketplace: aws.ToString(i.ImageOwnerAlias) == "aws-marketplace" ||
			slices.ContainsFunc(i.ProductCodes, func(c types.ProductCode) bool { return c.ProductCodeType == types.ProductCodeValuesMarketplace }),
	}
	for _, mapping := range i.BlockDeviceMappings {
		if device := aws.ToString(mapping.DeviceName); device != image.RootDevice {
			image.Devices = append(image.Devices, device)
		} else if mapping.Ebs != nil {
			image.RootGiB, image.RootEncrypted = aws.ToInt32(mapping.Ebs.VolumeSize), aws.ToBool(mapping.Ebs.Encrypted)
		}
	}
	return image, nil
}

// ResolveImage turns an id, or a reference to a parameter, into an id.
func (a *Account) ResolveImage(ctx context.Context, reference string) (fleet.ImageID, error) {
	name, isParameter := strings.CutPrefix(reference, fleet.ParameterPrefix)
	if !isParameter {
		return fleet.ImageID(reference), nil
	}
	value, found, err := a.Parameter(ctx, name)
	switch value = strings.TrimSpace(value); {
	case err != nil:
		return "", err
	case !found:
		return "", fleet.Errorf(fleet.NotFound, "There is no SSM parameter %q in %s.", name, a.Region)
	case !strings.HasPrefix(value, "ami-") || fleet.ValidateImage(value) != nil:
		// The value is not shown: a wrong name may lead to a secret.
		return "", fleet.Errorf(fleet.InvalidInput, "The SSM parameter %q does not hold an image id.", name)
	}
	return fleet.ImageID(value), nil
}

// Parameter reads an SSM parameter, without decrypting it.
func (a *Account) Parameter(ctx context.Context, name string) (value string, found bool, err error) {
	out, err := a.ssm.GetParameter(ctx, &ssm.GetParameterInput{Name: aws.String(name)})
	if refusedAs(err, fleet.Missing) {
		return "", false, nil
	}
	if err != nil || out.Parameter == nil {
		return "", false, err
	}
	return aws.ToString(out.Parameter.Value), true, nil
}

// Swapped reports whether an instance's root was ever swapped from an image.
func (a *Account) Swapped(ctx context.Context, id fleet.InstanceID) (bool, error) {
	tasks, err := a.swapTasks(ctx, &ec2.DescribeReplaceRootVolumeTasksInput{Filters: where("instance-id", string(id))})
	return slices.ContainsFunc(tasks, func(task types.ReplaceRootVolumeTask) bool {
		return aws.ToString(task.ImageId) != "" && task.TaskState == types.ReplaceRootVolumeTaskStateSucceeded
	}), err
}

func (a *Account) swaps(ctx context.Context, tasks []string) (map[string]fleet.SwapState, error) {
	states := map[string]fleet.SwapState{}
	read := func(batch []string) error {
		listed, err := a.swapTasks(ctx, &ec2.DescribeReplaceRootVolumeTasksInput{ReplaceRootVolumeTaskIds: batch})
		for _, task := range listed {
			states[aws.ToString(task.ReplaceRootVolumeTaskId)] = fleet.SwapState(task.TaskState)
		}
		// A task that is not listed yet (I3) fails the call; the next look will have it.
		if refusedAs(err, fleet.Missing) {
			return nil
		}
		return err
	}
	return states, inBatches(tasks, 50, read)
}

func (a *Account) swapTasks(ctx context.Context, input *ec2.DescribeReplaceRootVolumeTasksInput) ([]types.ReplaceRootVolumeTask, error) {
	return list(ctx, ec2.NewDescribeReplaceRootVolumeTasksPaginator(a.ec2, input), func(page *ec2.DescribeReplaceRootVolumeTasksOutput) []types.ReplaceRootVolumeTask {
		return page.ReplaceRootVolumeTasks
	})
}

// AmazonsMacOS lists the macOS versions of Amazon's own images for a type of Mac.
func (a *Account) AmazonsMacOS(ctx context.Context, instanceType string) ([]string, error) {
	kind, err := a.describeType(ctx, instanceType)
	if err != nil || kind == nil || kind.ProcessorInfo == nil {
		return nil, err
	}
	input := &ec2.DescribeImagesInput{
		Owners: []string{"amazon"}, Filters: slices.Concat(where("name", "amzn-ec2-macos-*"), where("architecture", fleet.Strings(kind.ProcessorInfo.SupportedArchitectures)...)),
	}
	return list(ctx, ec2.NewDescribeImagesPaginator(a.ec2, input), func(page *ec2.DescribeImagesOutput) []string {
		return each(page.Images, func(image types.Image) string { return fleet.Image{Name: aws.ToString(image.Name)}.MacOS() })
	})
}
