package cloud

import (
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/macwarden/macwarden/internal/fleet"
)

// mostFilterValues is EC2's limit for one filter.
const mostFilterValues = 200

type paginator[Page, Options any] interface {
	HasMorePages() bool
	NextPage(ctx context.Context, options ...func(*Options)) (Page, error)
}

// eachPage visits every page of a listing.
func eachPage[Page, Options any](ctx context.Context, pages paginator[Page, Options], visit func(Page)) error {
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return err
		}
		visit(page)
	}
	return nil
}

// inBatches hands over ids, each once, at most size at a time.
func inBatches[ID ~string](ids []ID, size int, visit func(batch []string) error) error {
	unique := slices.Compact(slices.Sorted(slices.Values(fleet.Strings(ids))))
	for batch := range slices.Chunk(slices.DeleteFunc(unique, func(id string) bool { return id == "" }), size) {
		if err := visit(batch); err != nil {
			return err
		}
	}
	return nil
}

// where makes one filter. Ids go in filters rather than in id parameters, with
// which one that EC2 does not know yet (I3) would fail the whole call.
func where(name string, values ...string) []types.Filter {
	return []types.Filter{{Name: aws.String(name), Values: values}}
}

// optional leaves a zero value out of a request.
func optional[Value comparable](value Value) *Value {
	var zero Value
	if value == zero {
		return nil
	}
	return &value
}

func tagsFrom(tags []types.Tag) fleet.Tags {
	converted := make(fleet.Tags, len(tags))
	for _, tag := range tags {
		converted[aws.ToString(tag.Key)] = aws.ToString(tag.Value)
	}
	return converted
}

// ec2Tags are in order, since a repeated call must have the same parameters (I4).
func ec2Tags(tags fleet.Tags) []types.Tag {
	var converted []types.Tag
	for _, key := range tags.Keys() {
		converted = append(converted, types.Tag{Key: aws.String(key), Value: aws.String(tags[key])})
	}
	return converted
}

func tagging(resource types.ResourceType, tags fleet.Tags) []types.TagSpecification {
	if len(tags) == 0 {
		return nil
	}
	return []types.TagSpecification{{ResourceType: resource, Tags: ec2Tags(tags)}}
}
