package provider

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/macwarden/macwarden/internal/fleet"
)

// ImportState needs only the instance's id. The first apply then gives the Mac its name.
func (instanceResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	if !failed(&resp.Diagnostics, "A Mac is imported by its instance id", fleet.InstanceID(req.ID).Validate()) {
		resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("instance_id"), req.ID)...)
	}
}

// MoveState serves a moved block from an aws_instance. It takes the id, and leaves the rest behind, user data included.
func (instanceResource) MoveState(context.Context) []resource.StateMover {
	return []resource.StateMover{{StateMover: func(ctx context.Context, req resource.MoveStateRequest, resp *resource.MoveStateResponse) {
		var old struct{ ID fleet.InstanceID }
		if req.SourceTypeName != "aws_instance" || req.SourceRawState == nil {
			return
		}
		if !failed(&resp.Diagnostics, "The aws_instance could not be moved", cmp.Or(json.Unmarshal(req.SourceRawState.JSON, &old), old.ID.Validate())) {
			resp.Diagnostics.Append(resp.TargetState.SetAttribute(ctx, path.Root("instance_id"), old.ID)...)
		}
	}}}
}
