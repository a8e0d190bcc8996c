// Package providertest stands in for Terraform in a simulation, so that the provider can be tested in virtual time.
//
// A scenario's steps gain these command lines, whose flags are the arguments of a resource or data source:
//
//	terraform template JSON        makes the launch template, or its next version
//	terraform plan|apply TYPE ...  plan exits with 2 if there are changes, and apply wants the next plan to be empty
//	terraform destroy TYPE
//	terraform import TYPE ID
//	terraform read TYPE ...        prints a data source
//
// TYPE is a type without "macwarden_". It may end in ".NAME", for a second resource. --provider gives the provider block, as JSON.
package providertest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/macwarden/macwarden/internal/cli"
	"github.com/macwarden/macwarden/internal/plan"
	"github.com/macwarden/macwarden/internal/provider"
	"github.com/macwarden/macwarden/internal/sim"
)

// Terraform is the product, with the command "terraform" added. It serves one simulation.
type Terraform struct {
	cli.Product
	// state is by address. As in Terraform, it is written only when a call of the provider returns.
	state    map[string]tftypes.Value
	template struct {
		id      string
		version int64
	}
}

// New has an empty state.
func New() *Terraform { return &Terraform{state: map[string]tftypes.Value{}} }

var errChanges = errors.New("the plan is not empty")

// Command implements sim.Product. It prints the warnings, the errors, and then the state.
func (t *Terraform) Command(ctx context.Context, process sim.Process, args []string) int {
	if args[0] != "terraform" {
		return t.Product.Command(ctx, process, args)
	}
	// The simulator has added --yes and --json.
	verb, subject, rest := args[1], args[2], args[3:len(args)-2]
	var err error
	if verb == "template" {
		err = t.writeTemplate(ctx, ec2.NewFromConfig(process.AWS), subject)
	} else {
		err = t.run(ctx, process, verb, subject, rest)
	}
	if err == nil {
		return 0
	}
	fmt.Fprintln(process.Stderr, "Error:", err)
	if errors.Is(err, errChanges) && verb == "plan" {
		return 2
	}
	return 1
}

// writeTemplate tries again as the AWS provider would.
func (t *Terraform) writeTemplate(ctx context.Context, api *ec2.Client, text string) (err error) {
	data, token := new(ec2types.RequestLaunchTemplateData), "version-"+strconv.FormatInt(t.template.version, 10)
	if err := json.Unmarshal([]byte(text), data); err != nil {
		return err
	}
	for range 20 {
		var made *ec2.CreateLaunchTemplateOutput
		if t.template.id != "" {
			_, err = api.CreateLaunchTemplateVersion(ctx, &ec2.CreateLaunchTemplateVersionInput{LaunchTemplateId: &t.template.id, LaunchTemplateData: data, ClientToken: &token})
		} else if made, err = api.CreateLaunchTemplate(ctx, &ec2.CreateLaunchTemplateInput{LaunchTemplateName: new("macs"), LaunchTemplateData: data, ClientToken: &token}); err == nil {
			t.template.id = *made.LaunchTemplate.LaunchTemplateId
		}
		if err == nil {
			t.template.version++
			break
		}
	}
	return err
}

func (t *Terraform) run(ctx context.Context, process sim.Process, verb, address string, args []string) error {
	kind, _, _ := strings.Cut(address, ".")
	arguments := map[string]string{}
	if kind == "instance" {
		arguments["launch_template_id"], arguments["launch_template_version"] = t.template.id, strconv.FormatInt(t.template.version, 10)
	}
	for i := 0; i+1 < len(args); i += 2 {
		arguments[strings.ReplaceAll(strings.TrimPrefix(args[i], "--"), "-", "_")] = args[i+1]
	}
	block := []byte("{}")
	if given, ok := arguments["provider"]; ok {
		block = []byte(given)
		delete(arguments, "provider")
	}
	r := &resource{
		server: providerserver.NewProtocol6(provider.New(plan.Environment(process), process.Getenv))(), out: process.Stderr,
		address: address, typeName: "macwarden_" + kind, state: t.state,
	}
	if err := r.configure(ctx, &tfprotov6.DynamicValue{JSON: block}); err != nil {
		return err
	}
	defer r.print()
	switch verb {
	case "import":
		return r.importState(ctx, args[0])
	case "destroy":
		return r.converge(ctx, tftypes.NewValue(r.schema.ValueType(), nil), true)
	}
	config, err := r.configOf(ctx, arguments)
	switch {
	case err != nil:
		return err
	case verb == "read":
		return r.readData(ctx, config)
	}
	if err := r.converge(ctx, config, verb == "apply"); err != nil || verb == "plan" {
		return err
	}
	return r.converge(ctx, config, false)
}
