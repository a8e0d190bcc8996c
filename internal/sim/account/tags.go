package account

import (
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/macwarden/macwarden/internal/sim/wire"
)

// The tags that mean something to the account: AWS's own, and those of
// macwarden's that the audit and the definition of "in service" depend on.
const (
	operationTag = "macwarden:operation"
	drainTag     = "macwarden:drain"
	undrainTag   = "macwarden:undrain"
	readyTag     = "macwarden:ready"
	dnsTag       = "macwarden:dns"
	addressesTag = "macwarden:addresses"
	managedTag   = "macwarden:managed"
	groupNameTag = "aws:autoscaling:groupName"
)

const maxTags = 50

type tags map[string]string

func (t tags) list() []types.Tag {
	var list []types.Tag
	for _, key := range slices.Sorted(maps.Keys(t)) {
		list = append(list, types.Tag{Key: &key, Value: new(t[key])})
	}
	return list
}

// settable reads the tags of a request, refusing those that nobody may set (I6).
func settable(list []types.Tag) (tags, error) {
	read := tags{}
	for _, tag := range list {
		key, value := aws.ToString(tag.Key), aws.ToString(tag.Value)
		if _, twice := read[key]; twice {
			return nil, invalidValue("Duplicate tag key '%s' specified.", key)
		}
		if strings.HasPrefix(strings.ToLower(key), "aws:") {
			return nil, invalidValue("Value ( %s ) for parameter key is invalid. Tag keys starting with 'aws:' are reserved for internal use", key)
		}
		if key == "" || len([]rune(key)) > 128 || len([]rune(value)) > 256 {
			return nil, invalidValue("A tag key has 1 to 128 characters, and a value at most 256.")
		}
		read[key] = value
	}
	return read, read.fitWith(nil)
}

func (t tags) fitWith(more tags) error {
	count := len(more)
	for key := range t {
		if _, replaced := more[key]; !replaced && !strings.HasPrefix(key, "aws:") {
			count++
		}
	}
	if count > maxTags {
		return wire.Errorf("TagLimitExceeded", "The maximum number of Tags for a resource has been reached.")
	}
	return nil
}

// tagsAtCreation reads tag specifications, which may name only the kinds of
// resource that the call creates (G11).
func tagsAtCreation(specifications []types.TagSpecification, created ...kind) (map[kind]tags, error) {
	byKind := map[kind]tags{}
	for _, specification := range specifications {
		i := slices.IndexFunc(created, func(k kind) bool { return k.name == specification.ResourceType })
		if i < 0 {
			return nil, invalidValue("You cannot specify tags for '%s' when the request creates none.", specification.ResourceType)
		}
		if len(specification.Tags) == 0 || byKind[created[i]] != nil {
			return nil, invalidValue("The tags for '%s' must be given once, and not be empty.", specification.ResourceType)
		}
		var err error
		if byKind[created[i]], err = settable(specification.Tags); err != nil {
			return nil, err
		}
	}
	return byKind, nil
}

func (a *Account) findTaggable(ids []string) ([]*resource, error) {
	if len(ids) > 1000 {
		return nil, invalidValue("At most 1000 resources can be tagged at once.")
	}
	var found []*resource
	for _, id := range ids {
		i := slices.IndexFunc(kinds, func(k kind) bool { return strings.HasPrefix(id, k.prefix+"-") })
		if i < 0 {
			return nil, wire.Errorf("InvalidID", "The ID '%s' is not valid", id)
		}
		r, err := find(a, a.resources, kinds[i], &id)
		if err != nil {
			return nil, err
		}
		found = append(found, r)
	}
	return found, nil
}

// admitTagging checks a request to set or remove tags: the tags, the resources, then the caller's permission.
func (a *Account) admitTagging(call *wire.Call, ids []string, list []types.Tag) ([]*resource, tags, error) {
	named, err := settable(list)
	if err != nil {
		return nil, nil, err
	}
	targets, err := a.findTaggable(ids)
	if err != nil {
		return nil, nil, err
	}
	access := on(targets...)
	access.RequestTags = named
	return targets, named, call.Authorize(access)
}

func (a *Account) createTags(call *wire.Call, in *ec2.CreateTagsInput) (*ec2.CreateTagsOutput, error) {
	targets, added, err := a.admitTagging(call, in.Resources, in.Tags)
	if err != nil {
		return nil, err
	}
	for _, r := range targets {
		if err := r.tags.fitWith(added); err != nil {
			return nil, err
		}
	}
	for _, r := range targets {
		a.retag(r, added, nil)
	}
	return &ec2.CreateTagsOutput{}, nil
}

func (a *Account) deleteTags(call *wire.Call, in *ec2.DeleteTagsInput) (*ec2.DeleteTagsOutput, error) {
	targets, _, err := a.admitTagging(call, in.Resources, in.Tags)
	if err != nil {
		return nil, err
	}
	for _, r := range targets {
		var removed []string
		for key, value := range r.tags {
			// Naming no tag removes them all, and naming a value makes the removal conditional.
			matches := func(tag types.Tag) bool { return *tag.Key == key && valueOr(tag.Value, value) == value }
			if len(in.Tags) == 0 && !strings.HasPrefix(key, "aws:") || slices.ContainsFunc(in.Tags, matches) {
				removed = append(removed, key)
			}
		}
		a.retag(r, nil, removed)
	}
	return &ec2.DeleteTagsOutput{}, nil
}

func (a *Account) retag(r *resource, added tags, removed []string) {
	r.willChange()
	var changed []string
	for key, value := range added {
		if old, had := r.tags[key]; !had || old != value {
			r.tags[key] = value
			changed = append(changed, key)
		}
		a.CheckForUserData("the tag "+key+" of "+r.id, []byte(value))
	}
	for _, key := range removed {
		if _, had := r.tags[key]; had {
			delete(r.tags, key)
			changed = append(changed, key)
		}
	}
	if i := a.instanceByID[r.id]; i != nil {
		a.audit.noteTarget(i)
	}
	if len(changed) > 0 {
		slices.Sort(changed)
		a.emitTagChange(r, changed)
	}
}

func (a *Account) describeTags(_ *wire.Call, in *ec2.DescribeTagsInput) (*ec2.DescribeTagsOutput, error) {
	var all []types.TagDescription
	for _, id := range slices.Sorted(maps.Keys(a.resources)) {
		if r := a.resources[id]; !r.gone {
			for _, tag := range r.tags.list() {
				all = append(all, types.TagDescription{ResourceId: &id, ResourceType: r.kind.name, Key: tag.Key, Value: tag.Value})
			}
		}
	}
	found, next, err := filtered(all, listing[types.TagDescription]{maxPage: 1000, fields: map[string]func(*types.TagDescription) []string{
		"key":           func(t *types.TagDescription) []string { return text(t.Key) },
		"value":         func(t *types.TagDescription) []string { return text(t.Value) },
		"resource-id":   func(t *types.TagDescription) []string { return text(t.ResourceId) },
		"resource-type": func(t *types.TagDescription) []string { return one(t.ResourceType) },
	}}, query{filters: in.Filters, limit: in.MaxResults, token: in.NextToken})
	return &ec2.DescribeTagsOutput{Tags: found, NextToken: next}, err
}
