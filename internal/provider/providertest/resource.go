package providertest

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// A resource makes the calls of Terraform's plugin protocol for one address. The
// server reports through diagnostics, and its errors are always nil.
type resource struct {
	server            tfprotov6.ProviderServer
	schema            *tfprotov6.Schema
	address, typeName string
	isData            bool
	state             map[string]tftypes.Value
	out               io.Writer
}

// report prints the warnings, and returns the errors.
func (r *resource) report(diagnostics []*tfprotov6.Diagnostic) (err error) {
	for _, d := range diagnostics {
		if d.Severity == tfprotov6.DiagnosticSeverityError {
			err = errors.Join(err, fmt.Errorf("%s\n%s", d.Summary, d.Detail))
		} else {
			fmt.Fprintf(r.out, "Warning: %s\n%s\n", d.Summary, d.Detail)
		}
	}
	return err
}

func (r *resource) configure(ctx context.Context, block *tfprotov6.DynamicValue) error {
	schemas, _ := r.server.GetProviderSchema(ctx, &tfprotov6.GetProviderSchemaRequest{})
	r.schema, r.isData = cmp.Or(schemas.ResourceSchemas[r.typeName], schemas.DataSourceSchemas[r.typeName]), schemas.DataSourceSchemas[r.typeName] != nil
	resp, _ := r.server.ConfigureProvider(ctx, &tfprotov6.ConfigureProviderRequest{Config: block})
	return r.report(slices.Concat(schemas.Diagnostics, resp.Diagnostics))
}

func (r *resource) pack(value tftypes.Value) *tfprotov6.DynamicValue {
	packed, _ := tfprotov6.NewDynamicValue(r.schema.ValueType(), value) // It has that type.
	return &packed
}

func (r *resource) unpack(packed *tfprotov6.DynamicValue) tftypes.Value {
	if packed == nil {
		return r.none()
	}
	value, _ := packed.Unmarshal(r.schema.ValueType()) // The server has just packed it.
	return value
}

func (r *resource) none() tftypes.Value { return tftypes.NewValue(r.schema.ValueType(), nil) }

func (r *resource) prior() tftypes.Value {
	if value, ok := r.state[r.address]; ok {
		return value
	}
	return r.none()
}

func attributesOf(object tftypes.Value) (attributes map[string]tftypes.Value) {
	_ = object.As(&attributes) // Each value of a resource is an object, or null.
	return maps.Clone(attributes)
}

// configOf validates the arguments. One that is not a string is given as JSON.
func (r *resource) configOf(ctx context.Context, arguments map[string]string) (tftypes.Value, error) {
	object := map[string]json.RawMessage{}
	for name, text := range arguments {
		object[name] = []byte(text)
		if slices.ContainsFunc(r.schema.Block.Attributes, func(a *tfprotov6.SchemaAttribute) bool { return a.Name == name && a.ValueType().Is(tftypes.String) }) {
			object[name], _ = json.Marshal(text) // A string always marshals.
		}
	}
	text, err := json.Marshal(object)
	if err != nil {
		return r.none(), err
	}
	config, err := tfprotov6.DynamicValue{JSON: text}.Unmarshal(r.schema.ValueType())
	if err != nil {
		return config, err
	}
	if r.isData {
		resp, _ := r.server.ValidateDataResourceConfig(ctx, &tfprotov6.ValidateDataResourceConfigRequest{TypeName: r.typeName, Config: r.pack(config)})
		return config, r.report(resp.Diagnostics)
	}
	resp, _ := r.server.ValidateResourceConfig(ctx, &tfprotov6.ValidateResourceConfigRequest{TypeName: r.typeName, Config: r.pack(config)})
	return config, r.report(resp.Diagnostics)
}

func (r *resource) readData(ctx context.Context, config tftypes.Value) error {
	resp, _ := r.server.ReadDataSource(ctx, &tfprotov6.ReadDataSourceRequest{TypeName: r.typeName, Config: r.pack(config)})
	r.state[r.address] = r.unpack(resp.State)
	return r.report(resp.Diagnostics)
}

func (r *resource) importState(ctx context.Context, id string) error {
	resp, _ := r.server.ImportResourceState(ctx, &tfprotov6.ImportResourceStateRequest{TypeName: r.typeName, ID: id})
	if err := r.report(resp.Diagnostics); err != nil {
		return err
	}
	r.state[r.address] = r.unpack(resp.ImportedResources[0].State)
	return r.refresh(ctx)
}

func (r *resource) refresh(ctx context.Context) error {
	if r.prior().IsNull() {
		return nil
	}
	resp, _ := r.server.ReadResource(ctx, &tfprotov6.ReadResourceRequest{TypeName: r.typeName, CurrentState: r.pack(r.prior())})
	err := r.report(resp.Diagnostics)
	if err == nil {
		r.state[r.address] = r.unpack(resp.NewState)
	}
	return err
}

// converge plans. If there are changes, it applies them or returns errChanges. A null config destroys.
func (r *resource) converge(ctx context.Context, config tftypes.Value, apply bool) error {
	if err := r.refresh(ctx); err != nil || config.IsNull() && r.prior().IsNull() {
		return err
	}
	prior, proposed := r.prior(), config
	if !config.IsNull() && !prior.IsNull() {
		attributes := attributesOf(config)
		for _, a := range r.schema.Block.Attributes {
			if a.Computed && attributes[a.Name].IsNull() {
				attributes[a.Name] = attributesOf(prior)[a.Name]
			}
		}
		proposed = tftypes.NewValue(config.Type(), attributes)
	}
	plan, _ := r.server.PlanResourceChange(ctx, &tfprotov6.PlanResourceChangeRequest{TypeName: r.typeName, PriorState: r.pack(prior), ProposedNewState: r.pack(proposed), Config: r.pack(config)})
	planned := r.unpack(plan.PlannedState)
	switch err := r.report(plan.Diagnostics); {
	case err != nil || planned.Equal(prior):
		return err
	case !apply:
		return errChanges
	case len(plan.RequiresReplace) > 0:
		if err := r.converge(ctx, r.none(), true); err != nil {
			return err
		}
		return r.converge(ctx, config, true)
	}
	return r.apply(ctx, config, planned)
}

// apply holds the provider to what it has planned, as Terraform does.
func (r *resource) apply(ctx context.Context, config, planned tftypes.Value) error {
	resp, _ := r.server.ApplyResourceChange(ctx, &tfprotov6.ApplyResourceChangeRequest{TypeName: r.typeName, PriorState: r.pack(r.prior()), PlannedState: r.pack(planned), Config: r.pack(config)})
	r.state[r.address] = r.unpack(resp.NewState)
	if err := r.report(resp.Diagnostics); err != nil {
		return err
	}
	got := attributesOf(r.prior())
	for name, promised := range attributesOf(planned) {
		if !got[name].IsFullyKnown() || promised.IsKnown() && !promised.Equal(got[name]) {
			return fmt.Errorf("inconsistent result: %s was planned as %v, and is %v", name, promised, got[name])
		}
	}
	return nil
}

// print gives a line such as "host_id = h-0a" for each string in the state, and the protocol's own form of anything else.
func (r *resource) print() {
	attributes := attributesOf(r.prior())
	for _, name := range slices.Sorted(maps.Keys(attributes)) {
		var text string
		if value := attributes[name]; !value.IsNull() {
			if value.As(&text) != nil {
				text = value.String()
			}
			fmt.Fprintf(r.out, "%s = %s\n", name, text)
		}
	}
}
