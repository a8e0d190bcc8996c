package customresource

import (
	"context"

	"github.com/aws/aws-lambda-go/cfn"

	"github.com/macwarden/macwarden/internal/cloud"
	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/advice"
)

// AdoptionProperties name an existing group, and the tags that hand it to the Warden.
type AdoptionProperties struct {
	Group string
	Tags  fleet.Tags
}

// Adoption keeps macwarden's tags on a group that CloudFormation does not own.
// It removes only tags that it set, and only while they have its values.
func Adoption(ctx context.Context, account *cloud.Account, request Request[AdoptionProperties]) (Answer, error) {
	asked := request.Asked
	answer := Answer{ID: asked.Group}
	group, err := account.Group(ctx, asked.Group)
	if failure, ok := fleet.AsError(err); ok && failure.Code == fleet.NotFound && request.Type == cfn.RequestDelete {
		return answer, nil
	}
	if err != nil {
		return answer, err
	}
	if request.Type == cfn.RequestDelete {
		return answer, disown(ctx, account, group, asked.Tags)
	}
	if group.Unsupported != "" {
		return answer, group.Refusal()
	}
	if request.Before.Group == asked.Group {
		if err := account.UntagGroup(ctx, group.Name, stillOn(group, request.Before.Tags).Without(asked.Tags.Has)); err != nil {
			return answer, err
		}
	}
	// The members come first, so that a refresh that the tags start may change
	// them, and again afterwards, for any that was launched in between.
	if err := account.ManageMembers(ctx, group.Name, true); err != nil {
		return answer, err
	}
	if err := account.TagGroup(ctx, group.Name, asked.Tags); err != nil {
		return answer, err
	}
	return answer, account.ManageMembers(ctx, group.Name, true)
}

func disown(ctx context.Context, account *cloud.Account, group fleet.Group, tags fleet.Tags) error {
	if holder := group.Tags.Operation(); holder != "" && group.Tags.Managed() {
		return fleet.Errorf(fleet.Busy, "The group %q is busy with operation %s, which could not put the group's settings back once the tags are gone.", group.Name, holder).
			Try("Wait for it, or run %s, and delete again.", advice.On(advice.Cancel, holder))
	}
	if err := account.UntagGroup(ctx, group.Name, stillOn(group, tags)); err != nil {
		return err
	}
	return account.ManageMembers(ctx, group.Name, false)
}

func stillOn(group fleet.Group, tags fleet.Tags) fleet.Tags {
	return tags.Without(func(key string) bool { return group.Tags[key] != tags[key] })
}
