package snapshot

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	astypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
)

// A source answers the questions that make up a snapshot. Each answer holds at
// least what was asked for and exists. Saved files answer nothing where they
// have a gap, and note that.
type source interface {
	hosts(ctx context.Context) ([]types.Host, error)
	macHosts(ctx context.Context) ([]types.MacHost, error)
	// instances may leave out the bystanders.
	instances(ctx context.Context, ids, bystanders []string) ([]types.Instance, error)
	statuses(ctx context.Context, required bool) ([]types.InstanceStatus, error)
	volumes(ctx context.Context, ids []string) ([]types.Volume, error)
	// images may leave out the old ones, which may have been deregistered.
	images(ctx context.Context, wanted string, old []string) ([]types.Image, error)
	offerings(ctx context.Context, instanceTypes []string) ([]types.InstanceTypeOffering, error)
	// instanceTypes may leave out any.
	instanceTypes(ctx context.Context, names []string) ([]types.InstanceTypeInfo, error)
	encryptsByDefault(ctx context.Context) (bool, error)
	parameter(ctx context.Context, name string) (string, error)
	protections(ctx context.Context, instance string) (noTermination, noStop bool, err error)
	group(ctx context.Context, name string) (*astypes.AutoScalingGroup, error)
	hooks(ctx context.Context, group string) ([]astypes.LifecycleHook, error)
	// versions may leave out the others, which may have been deleted.
	versions(ctx context.Context, template string, wanted, others []string) ([]types.LaunchTemplateVersion, error)
	resourceGroup(ctx context.Context, arn string) (ResourceGroup, error)
}

// The tags that say where to look next.
const (
	groupTag = "aws:autoscaling:groupName"
	imageTag = "macwarden:image"
)

// A taker follows the references from a subject to all that it depends on.
type taker struct {
	Snapshot
	Subject
	from source
}

func take(ctx context.Context, from source, subject Subject) (*Snapshot, error) {
	t := &taker{Subject: subject, from: from}
	t.Parameters = map[string]string{}
	reads := []func(context.Context) error{t.readHosts, t.readGroup, t.readInstances}
	if subject.changes() {
		reads = append(reads, t.readTemplates, t.readImages, t.readPlaces, t.readDisks)
	}
	for _, read := range reads {
		if err := read(ctx); err != nil {
			return nil, err
		}
	}
	return &t.Snapshot, nil
}

func (t *taker) readHosts(ctx context.Context) (err error) {
	t.Hosts, err = t.from.hosts(ctx)
	return err
}

func (t *taker) readGroup(ctx context.Context) (err error) {
	name := t.Subject.Group
	if t.Instance != "" {
		instances, err := t.from.instances(ctx, []string{t.Instance}, nil)
		if err != nil {
			return err
		}
		if n := slices.IndexFunc(instances, func(i types.Instance) bool { return aws.ToString(i.InstanceId) == t.Instance }); n >= 0 {
			name = Tag(instances[n].Tags, groupTag)
		}
	}
	if name == "" {
		return nil
	}
	if t.Snapshot.Group, err = t.from.group(ctx, name); err != nil {
		return err
	}
	t.Hooks, err = t.from.hooks(ctx, name)
	return err
}

func (t *taker) readInstances(ctx context.Context) error {
	var ids, occupants, roots []string
	if group := t.Snapshot.Group; group != nil {
		for _, member := range group.Instances {
			if !strings.HasPrefix(string(member.LifecycleState), "Terminat") {
				ids = append(ids, aws.ToString(member.InstanceId))
			}
		}
	} else if t.Instance != "" {
		ids = []string{t.Instance}
	}
	for _, host := range t.Hosts {
		for _, instance := range host.Instances {
			occupants = append(occupants, aws.ToString(instance.InstanceId))
		}
	}
	required := slices.Concat(ids, t.Shown)
	if len(t.Tags) > 0 {
		// Every running Mac is on a host, and any of them may have the tags.
		required = occupants
	}
	all, err := t.from.instances(ctx, required, occupants)
	if err != nil {
		return err
	}
	changed, shown := setOf(ids), setOf(slices.Concat(occupants, t.Shown))
	for _, instance := range all {
		if id := aws.ToString(instance.InstanceId); changed[id] || t.picks(instance) {
			t.Instances, roots = append(t.Instances, instance), append(roots, RootVolume(instance))
		} else if shown[id] {
			t.Bystanders = append(t.Bystanders, instance)
		}
	}
	if t.changes() || len(t.Shown) > 0 {
		if t.Statuses, err = t.from.statuses(ctx, len(t.Shown) > 0); err != nil {
			return err
		}
	}
	if t.Volumes, err = t.from.volumes(ctx, distinct(roots)); err != nil || t.Instance == "" || t.Snapshot.Group != nil {
		return err
	}
	t.NoTermination, t.NoStop, err = t.from.protections(ctx, t.Instance)
	return err
}

func (t *taker) readTemplates(ctx context.Context) error {
	group := t.Snapshot.Group
	if group == nil || Template(group) == nil {
		return nil
	}
	own := aws.ToString(Template(group).LaunchTemplateId)
	templates, others := []string{own}, map[string][]string{own: {"$Latest", "$Default"}}
	for _, member := range group.Instances {
		if from := member.LaunchTemplate; from != nil {
			id := aws.ToString(from.LaunchTemplateId)
			templates, others[id] = append(templates, id), append(others[id], aws.ToString(from.Version))
		}
	}
	for _, id := range distinct(templates) {
		var wanted []string
		if id == own {
			wanted = distinct([]string{cmp.Or(aws.ToString(Template(group).Version), "$Default"), t.TemplateVersion})
		}
		versions, err := t.from.versions(ctx, id, wanted, distinct(others[id]))
		if err != nil {
			return err
		}
		t.Versions = append(t.Versions, versions...)
	}
	return nil
}

// aim is the data of the version that a group is to launch.
func (t *taker) aim() types.ResponseLaunchTemplateData {
	if group := t.Snapshot.Group; group != nil && Template(group) != nil {
		name := cmp.Or(t.TemplateVersion, aws.ToString(Template(group).Version), "$Default")
		if version := findVersion(t.Versions, aws.ToString(Template(group).LaunchTemplateId), name); version != nil {
			data := *version.LaunchTemplateData
			if policy := group.MixedInstancesPolicy; policy != nil && policy.LaunchTemplate != nil && len(policy.LaunchTemplate.Overrides) > 0 {
				data.ImageId = cmp.Or(policy.LaunchTemplate.Overrides[0].ImageId, data.ImageId)
			}
			return data
		}
	}
	return types.ResponseLaunchTemplateData{}
}

// findVersion takes a number, "$Latest" or "$Default". It returns nil if there is no such version.
func findVersion(versions []types.LaunchTemplateVersion, template, name string) (found *types.LaunchTemplateVersion) {
	for n, version := range versions {
		number := aws.ToInt64(version.VersionNumber)
		matches := name == "$Latest" || name == "$Default" && aws.ToBool(version.DefaultVersion) || name == strconv.FormatInt(number, 10)
		if matches && aws.ToString(version.LaunchTemplateId) == template && version.LaunchTemplateData != nil && (found == nil || number > *found.VersionNumber) {
			found = &versions[n]
		}
	}
	return found
}

func (t *taker) readImages(ctx context.Context) error {
	wanted, err := t.resolve(ctx, cmp.Or(t.Image, aws.ToString(t.aim().ImageId)))
	if err != nil {
		return err
	}
	// A group launches from its template until the refresh has changed that.
	present, err := t.resolve(ctx, aws.ToString(t.aim().ImageId))
	if err != nil {
		return err
	}
	old := []string{present}
	for _, instance := range t.Instances {
		noted, _, _ := strings.Cut(Tag(instance.Tags, imageTag), "@")
		old = append(old, aws.ToString(instance.ImageId), noted)
	}
	t.Images, err = t.from.images(ctx, wanted, distinct(old))
	return err
}

func (t *taker) resolve(ctx context.Context, reference string) (string, error) {
	name, indirect := strings.CutPrefix(reference, "resolve:ssm:")
	if !indirect {
		return reference, nil
	}
	value, err := t.from.parameter(ctx, name)
	if value = strings.TrimSpace(value); err != nil || value == "" {
		return "", err
	}
	if !strings.HasPrefix(value, "ami-") {
		// A wrong name may lead to a secret.
		t.Parameters[name] = "not an image id"
		return "", nil
	}
	t.Parameters[name] = value
	return value, nil
}

func (t *taker) readPlaces(ctx context.Context) (err error) {
	instanceTypes, arns := []string{t.Type, string(t.aim().InstanceType)}, []string{}
	for _, instance := range t.Instances {
		instanceTypes, arns = append(instanceTypes, string(instance.InstanceType)), append(arns, aws.ToString(Placement(instance).HostResourceGroupArn))
	}
	if placement := t.aim().Placement; placement != nil {
		arns = append(arns, aws.ToString(placement.HostResourceGroupArn))
	}
	if group := t.Snapshot.Group; group != nil && group.MixedInstancesPolicy != nil && group.MixedInstancesPolicy.LaunchTemplate != nil {
		for _, override := range group.MixedInstancesPolicy.LaunchTemplate.Overrides {
			instanceTypes = append(instanceTypes, aws.ToString(override.InstanceType))
		}
	}
	if t.Offerings, err = t.from.offerings(ctx, distinct(instanceTypes)); err != nil {
		return err
	}
	for _, arn := range distinct(arns) {
		group, err := t.from.resourceGroup(ctx, arn)
		if err != nil {
			return err
		}
		t.ResourceGroups = append(t.ResourceGroups, group)
	}
	if len(t.Hosts) > 0 {
		t.MacHosts, err = t.from.macHosts(ctx)
	}
	return err
}

func (t *taker) readDisks(ctx context.Context) (err error) {
	var names []string
	for _, instance := range t.Instances {
		names = append(names, string(instance.InstanceType))
	}
	if t.Types, err = t.from.instanceTypes(ctx, distinct(names)); err != nil || t.Snapshot.Group != nil || len(t.Instances) == 0 {
		return err
	}
	root := RootVolume(t.Instances[0])
	if slices.ContainsFunc(t.Volumes, func(v types.Volume) bool { return aws.ToString(v.VolumeId) == root && !aws.ToBool(v.Encrypted) }) {
		t.EncryptsByDefault, err = t.from.encryptsByDefault(ctx)
	}
	return err
}

// distinct sorts names, and drops those that are empty or repeated.
func distinct(names []string) []string {
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(names))), func(name string) bool { return name == "" })
}

func setOf(names []string) map[string]bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}
