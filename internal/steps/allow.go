package steps

import (
	"context"

	"github.com/macwarden/macwarden/internal/fleet"
)

// The stack uses only what its configuration names, so that writing a tag or
// starting an execution is not a way to run code. IAM enforces the same; these
// checks come earlier, and name the key.

func notAllowed(noun, name, key string) *fleet.Error {
	return fleet.Errorf(fleet.Denied, "The stack may not use %s %q. Add it to allow.%s in macwarden.yaml, and deploy again.", noun, name, key)
}

func (s *Steps) allowImage(image *fleet.Image) *fleet.Error {
	if !s.deployed() || image == nil || s.Config.AllowsImageOwner(image.Owner, image.OwnerAlias, s.Stack.Account) {
		return nil
	}
	return notAllowed(string(image.ID)+", an image of the owner", image.Owner, "imageOwners")
}

func (s *Steps) allowDocuments(documents fleet.Documents) *fleet.Error {
	for _, document := range []string{documents.Drain, documents.Undrain, documents.Ready} {
		if s.deployed() && document != "" && !s.Config.AllowsDocument(document) {
			return notAllowed("the SSM document", document, "documents")
		}
	}
	return nil
}

func (s *Steps) allowResourceGroup(group string, needed bool) *fleet.Error {
	if !s.deployed() || !needed || group == "" || s.Config.AllowsResourceGroup(group) {
		return nil
	}
	return notAllowed("the host resource group", group, "resourceGroups")
}

func (s *Steps) allowTemplate(ctx context.Context, id string) error {
	if !s.deployed() || s.Config.AllowsLaunchTemplate(id) {
		return nil
	}
	if len(s.Config.Allow.Fleets) > 0 {
		if tags, err := s.Cloud.TemplateTags(ctx, id); err != nil || s.Config.AllowsFleet(tags[fleet.TagFleet]) {
			return err
		}
	}
	return notAllowed("the launch template", id, "launchTemplates")
}
