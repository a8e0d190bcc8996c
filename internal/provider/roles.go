package provider

import (
	"cmp"
	"context"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	ststypes "github.com/aws/aws-sdk-go-v2/service/sts/types"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/macwarden/macwarden/internal/fleet"
)

type roleModel struct {
	ARN            types.String `tfsdk:"role_arn"`
	SessionName    types.String `tfsdk:"session_name"`
	ExternalID     *string      `tfsdk:"external_id"`
	Duration       types.String `tfsdk:"duration"`
	Policy         *string      `tfsdk:"policy"`
	PolicyARNs     []string     `tfsdk:"policy_arns"`
	SourceIdentity *string      `tfsdk:"source_identity"`
	Tags           fleet.Tags   `tfsdk:"tags"`
	TransitiveKeys []string     `tfsdk:"transitive_tag_keys"`
}

func roleBlock() schema.Block {
	text := func(description string) schema.Attribute {
		return schema.StringAttribute{Optional: true, Description: description}
	}
	return schema.ListNestedBlock{
		Description: "A role to assume, as in the AWS provider. Several blocks make a chain. Each role is assumed again when its credentials expire, so an apply can outlast them.",
		NestedObject: schema.NestedBlockObject{Attributes: map[string]schema.Attribute{
			"role_arn":            text("The role. A block without one is ignored."),
			"session_name":        text("The name of the session. The default is `macwarden`."),
			"external_id":         text("The external id that the role's trust policy asks for."),
			"policy":              text("A policy, in JSON, that narrows the session."),
			"source_identity":     text("The identity to record in CloudTrail."),
			"duration":            schema.StringAttribute{Optional: true, Validators: []validator.String{isDuration}, Description: "How long each session lasts. The default is `15m`."},
			"policy_arns":         schema.SetAttribute{ElementType: types.StringType, Optional: true, Description: "Managed policies that narrow the session."},
			"tags":                schema.MapAttribute{ElementType: types.StringType, Optional: true, Description: "Tags for the session."},
			"transitive_tag_keys": schema.SetAttribute{ElementType: types.StringType, Optional: true, Description: "The tags that pass on to the next role of a chain."},
		}},
	}
}

func (r roleModel) apply(o *stscreds.AssumeRoleOptions) {
	o.RoleSessionName, o.ExternalID, o.Policy, o.SourceIdentity = cmp.Or(r.SessionName.ValueString(), "macwarden"), r.ExternalID, r.Policy, r.SourceIdentity
	o.Duration, o.TransitiveTagKeys = durationOr(r.Duration, 0).D(), r.TransitiveKeys
	for _, arn := range r.PolicyARNs {
		o.PolicyARNs = append(o.PolicyARNs, ststypes.PolicyDescriptorType{Arn: &arn})
	}
	for _, key := range r.Tags.Keys() {
		o.Tags = append(o.Tags, ststypes.Tag{Key: &key, Value: new(r.Tags[key])})
	}
}

type awsLoader = func(ctx context.Context, region, profile string) (aws.Config, error)

// assuming loads the configuration once, so that all resources share the roles' sessions.
func assuming(load awsLoader, roles []roleModel) awsLoader {
	var (
		mu     sync.Mutex
		loaded *aws.Config
	)
	return func(ctx context.Context, region, profile string) (aws.Config, error) {
		mu.Lock()
		defer mu.Unlock()
		if loaded != nil {
			return *loaded, nil
		}
		config, err := load(ctx, region, profile)
		if err != nil {
			return config, err
		}
		for _, role := range roles {
			if arn := role.ARN.ValueString(); arn != "" {
				config.Credentials = aws.NewCredentialsCache(stscreds.NewAssumeRoleProvider(sts.NewFromConfig(config), arn, role.apply))
			}
		}
		loaded = &config
		return config, nil
	}
}
