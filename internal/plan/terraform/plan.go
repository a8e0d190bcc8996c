// Package terraform reads the JSON of a Terraform or OpenTofu plan, and finds
// what it shows as harmless and is not. What the plan does not say, it asks an Account.
package terraform

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/macwarden/macwarden/internal/textfile"
)

// A Plan is the part of "terraform show -json" that can touch instances.
type Plan struct {
	instances   changes[instance]
	hosts       changes[host]
	templates   changes[template]
	groups      changes[group]
	subnets     changes[subnet]
	notes       changes[note]
	stoppers    changes[stopper]
	macs        changes[declaredMac]
	rollouts    changes[rollout]
	unsupported []header
	actions     []invocation
	deferred    int

	configuration
}

type resourceChange struct {
	header
	Change struct {
		Actions       []string
		Before, After json.RawMessage
		Unknown       json.RawMessage `json:"after_unknown"`
	}
}

const howToMake = "make it with: terraform plan -out=tfplan && terraform show -json tfplan >plan.json"

// Parse reads a plan. Its errors never quote the file, which can hold secrets.
func Parse(data []byte) (*Plan, error) {
	if bytes.HasPrefix(data, []byte("PK")) {
		return nil, errors.New("this is a saved plan, not its JSON; " + howToMake)
	}
	data, err := textfile.Text(data)
	if err != nil {
		return nil, err
	}
	// terraform-json's Plan decodes every attribute of every resource, in five times the memory.
	var file struct {
		Version       string           `json:"format_version"`
		Planned       json.RawMessage  `json:"planned_values"`
		Errored       bool             `json:"errored"`
		Changes       []resourceChange `json:"resource_changes"`
		Actions       []invocation     `json:"action_invocations"`
		Deferred      []struct{}       `json:"deferred_changes"`
		Variables     map[string]variable
		Configuration struct {
			Root      module              `json:"root_module"`
			Providers map[string]provider `json:"provider_config"`
		}
	}
	switch err := json.Unmarshal(data, &file); {
	case len(bytes.TrimSpace(data)) == 0:
		return nil, errors.New("the file is empty; " + howToMake)
	case bytes.Contains(data[:min(len(data), 100)], []byte(`"@level"`)):
		return nil, errors.New("this is the log of plan -json, not a plan; " + howToMake)
	case err != nil:
		return nil, fmt.Errorf("%s; %s", complaint(err, data), howToMake)
	case file.Version == "" || file.Planned == nil:
		return nil, errors.New("this is not a plan, though it may be a state; " + howToMake)
	case !strings.HasPrefix(file.Version, "1.") && !strings.HasPrefix(file.Version, "0."):
		return nil, fmt.Errorf("the plan has format %.20q, and this macwarden reads format 1; upgrade macwarden", file.Version)
	case file.Errored:
		return nil, errors.New("the plan failed, so it lacks some changes; fix its errors first")
	}
	plan := &Plan{actions: file.Actions, deferred: len(file.Deferred), configuration: newConfiguration(file.Configuration.Root, file.Configuration.Providers, file.Variables)}
	for _, r := range file.Changes {
		if textfile.Garbled(r.Address) {
			return nil, fmt.Errorf("the address of %s.%s %w", r.Type, r.Name, textfile.ErrGarbled)
		}
		if err := plan.add(r); err != nil {
			return nil, fmt.Errorf("%s: %s", r.Address, complaint(err, nil))
		}
	}
	return plan, nil
}

func complaint(err error, data []byte) string {
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		read := data[:min(int(syntax.Offset), len(data))]
		return fmt.Sprintf("line %d is not valid JSON at column %d", 1+bytes.Count(read, []byte("\n")), len(read)-bytes.LastIndexByte(read, '\n')-1)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mismatch.Field != "" {
		return mismatch.Field + " is not what a plan has there"
	}
	return "it is not the JSON of a plan"
}

func (p *Plan) add(r resourceChange) error {
	if r.Mode == "data" {
		return nil
	}
	r.actions = r.Change.Actions
	p.note(r.header)
	switch r.Type {
	case "aws_instance":
		return p.instances.add(r)
	case "aws_ec2_host":
		return p.hosts.add(r)
	case "aws_launch_template", "aws_launch_configuration":
		return p.templates.add(r)
	case "aws_autoscaling_group":
		return p.groups.add(r)
	case "aws_subnet":
		return p.subnets.add(r)
	case "macwarden_instance":
		return p.macs.add(r)
	case "macwarden_refresh":
		return p.rollouts.add(r)
	case "terraform_data":
		return p.notes.add(r)
	case "aws_ec2_instance_state", "aws_volume_attachment", "aws_ami_from_instance":
		return p.stoppers.add(r)
	case "aws_cloudformation_stack", "aws_cloudformation_stack_set", "aws_cloudcontrolapi_resource", "aws_ec2_fleet", "awscc_ec2_instance", "awscc_autoscaling_auto_scaling_group":
		p.unsupported = append(p.unsupported, r.header)
	}
	return nil
}
