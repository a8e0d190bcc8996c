package cli

import (
	"cmp"
	"context"
	"regexp"
	"slices"

	"github.com/spf13/cobra"

	"github.com/macwarden/macwarden/documents"
	"github.com/macwarden/macwarden/internal/adopt"
	"github.com/macwarden/macwarden/internal/cli/report"
	"github.com/macwarden/macwarden/internal/client"
	"github.com/macwarden/macwarden/internal/config"
	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/spelling"
)

// adoptFlags are the flags of adopt.
type adoptFlags struct {
	request         adopt.Request
	save            string
	terraform, undo bool
	timeout         durationFlag
}

func (a *app) adoptCommand() *cobra.Command {
	var f adoptFlags
	command := &cobra.Command{
		Use:   "adopt GROUP|INSTANCE",
		Short: "Put an existing group or instance under the stack, without replacing anything",
		Long: "Adopt finds all that the target uses, and prints the settings that allow it. Once the deployed stack has those,\n" +
			"it tags the target with its members and hosts, and adds the hooks and a drain. It can be run again at any time.",
		Example: "  macwarden adopt ci --agent buildkite --save macwarden.yaml\n  macwarden adopt ci --undo",
		Args:    arguments("one group name or instance id", 1, 1),
		RunE: func(command *cobra.Command, args []string) error {
			f.request.Target = args[0]
			if err := f.validate(command); err != nil {
				return err
			}
			// A stack acts on tags and hooks whichever engine is asked for.
			c, err := a.On(client.Auto).Connect(command.Context())
			switch {
			case err != nil:
				return err
			case f.undo:
				return a.undoAdoption(command.Context(), c, f)
			}
			return a.adopt(command.Context(), c, f)
		},
	}
	flags, r := command.Flags(), &f.request
	flags.StringVar(&r.Agent, "agent", "", "the CI agent whose drain, undrain and ready documents to use, where the target names none: "+documents.AgentChoices)
	flags.StringVar(&r.Documents.Drain, "drain", "", "the SSM document that lets a Mac finish its build")
	flags.StringVar(&r.Documents.Undrain, "undrain", "", "the SSM document that undoes a drain")
	flags.StringVar(&r.Documents.Ready, "ready", "", "the SSM document that succeeds once a Mac can take a build")
	flags.StringVar(&r.Image, "image", "", "also find what the next image needs: ami-… or resolve:ssm:NAME")
	flags.StringVar(&f.save, "save", "", "add the settings to this configuration file, or create it")
	flags.BoolVar(&f.terraform, "terraform", false, "print the lines that keep Terraform from undoing macwarden's work")
	flags.BoolVar(&f.undo, "undo", false, "remove what adopt added, and restore what it overwrote")
	f.timeout.value = fleet.LocalTiming.Timeout
	flags.Var(&f.timeout, "timeout", "longest time that --undo waits for members that a hook holds")
	return command
}

var documentName = regexp.MustCompile(`^(arn:[\w-]+:ssm:[\w-]+:\d*:document/)?[\w.-]{3,128}$`)

func (f adoptFlags) validate(command *cobra.Command) error {
	r := f.request
	for _, name := range []string{"agent", "drain", "undrain", "ready", "image", "save", "terraform"} {
		if f.undo && command.Flags().Changed(name) {
			return fleet.Errorf(fleet.InvalidInput, "--undo takes back all that adopt did, so --%s has no meaning with it.", name)
		}
	}
	if r.Agent != "" && !slices.Contains(documents.Agents, r.Agent) {
		return fleet.Errorf(fleet.InvalidInput, "There are no documents for the agent %q; %s", r.Agent, spelling.Suggest(r.Agent, documents.Agents))
	}
	for _, name := range []string{r.Documents.Drain, r.Documents.Undrain, r.Documents.Ready} {
		if name != "" && !documentName.MatchString(name) {
			return fleet.Errorf(fleet.InvalidInput, "%q is not the name or ARN of an SSM document: expected 3 to 128 letters, digits, dots, hyphens and underscores.", name)
		}
	}
	_, err := adopt.KindOf(r.Target)
	if r.Image != "" {
		return cmp.Or(err, fleet.ValidateImage(r.Image))
	}
	return err
}

// An adoption is adopt's answer.
type adoption struct {
	Target string     `json:"target"`
	Kind   adopt.Kind `json:"kind"`
	// Adopted is false until a stack is deployed that allows all of Allow. Lacking is what the present one does not.
	Adopted   bool               `json:"adopted"`
	Allow     config.Allow       `json:"allow"`
	Settings  string             `json:"settings"`
	Lacking   config.Allow       `json:"lacking,omitzero"`
	SavedTo   string             `json:"savedTo,omitempty"`
	Instances []fleet.InstanceID `json:"instanceIds"`
	Hosts     []fleet.HostID     `json:"hostIds"`
	Drain     string             `json:"drain,omitempty"`
	Changes   []adopt.Change     `json:"changes"`
	Owner     adopt.Owner        `json:"owner,omitzero"`
	Terraform string             `json:"terraform,omitempty"`
	Warnings  []string           `json:"warnings,omitempty"`
	Error     *fleet.Error       `json:"error,omitempty"`
}

func (a *app) adopt(ctx context.Context, c *client.Client, f adoptFlags) error {
	p, err := adopt.Prepare(ctx, c, f.request)
	var file *config.Addition
	if err == nil && f.save != "" {
		file, err = a.prepareSave(f.save, p.Allow)
	}
	if err != nil {
		return client.Explain(err).AndUnchanged()
	}
	if f.terraform {
		p.Owner = adopt.Owner{Tool: adopt.Terraform, Sign: "you said so"}
	}
	result := adoption{
		Target: p.Target.Name, Kind: p.Target.Kind, Adopted: p.Complete, Allow: p.Allow, Settings: p.Allow.YAML(), Lacking: p.Lacking, SavedTo: f.save,
		Instances: []fleet.InstanceID{}, Hosts: append([]fleet.HostID{}, p.Hosts...), Drain: p.Target.Drain(), Changes: p.Changes,
		Owner: p.Owner, Terraform: report.TerraformLines(p), Warnings: report.AdoptionWarnings(p),
	}
	for _, instance := range p.Target.Instances {
		result.Instances = append(result.Instances, instance.ID)
	}
	a.Stderr.AdoptionIntent(p)
	if len(p.Changes) > 0 {
		if err := a.confirm(ctx); err != nil {
			return err
		}
	}
	if file != nil {
		if err := file.Write(); err != nil {
			return fleet.Errorf(fleet.InvalidInput, "%s.", fleet.Capital(err.Error())).AndUnchanged()
		}
		a.Stderr.SavedSettings(f.save, file.Added)
	}
	if err := p.Apply(ctx, c); err != nil {
		return client.Explain(err).Then("The adoption is not finished, and no instance was touched. Run the same command to finish it, or add --undo.")
	}
	result.Error = explain(a.whatIsLeft(c, p, f))
	err = answer(a, result, func(screen report.Screen) { screen.AdoptionOutcome(p) })
	if result.Error != nil {
		return result.Error
	}
	return err
}

func (a *app) prepareSave(path string, wanted config.Allow) (*config.Addition, error) {
	if a.Simulated {
		return nil, fleet.Errorf(fleet.InvalidInput, "A scenario reaches no files, so --save cannot be used in one.")
	}
	file, err := config.PrepareAddition(path, wanted)
	if err != nil {
		return nil, fleet.Errorf(fleet.InvalidInput, "%s", err)
	}
	return file, nil
}

// whatIsLeft is the error for an adoption that has to wait for a deployment.
func (a *app) whatIsLeft(c *client.Client, p *adopt.Plan, f adoptFlags) error {
	deploy := "macwarden stack deploy"
	if f.save != "" && f.save != config.FileName {
		deploy += " --config " + fleet.ShellWord(f.save)
	}
	next := "Deploy with: " + deploy
	if f.save == "" && p.Allow.YAML() != "" {
		next = "Put the settings in macwarden.yaml, which --save macwarden.yaml does, and deploy with: " + deploy
	}
	const again = "If you deploy with the Terraform module or cdk deploy, use that instead. Then run this command again."
	switch {
	case p.Complete:
		return nil
	case c.Deployed():
		return fleet.Errorf(fleet.Denied, "The stack does not yet allow %s, so %s is not adopted, and nothing was changed in AWS.", report.Allowances(p.Lacking), p.Target).
			Then("%s", next).Then(again)
	case a.Engine != client.Local:
		return fleet.Errorf(fleet.NotFound, "No macwarden stack is deployed in %s, so %s is not adopted: nothing would answer its hooks.", c.Cloud.Region, p.Target).Then("%s", next).Then(again)
	case len(p.AbsentDocuments) > 0:
		failure := fleet.Errorf(fleet.NotFound, "With no stack to bring them, %s lacks %s, so nothing was changed in AWS. Create them with:", c.Cloud.Region, fleet.List(p.AbsentDocuments))
		for _, name := range p.AbsentDocuments {
			failure = failure.Then(`  aws ssm create-document --name %s --document-type Command --content "$(macwarden document %s)"`, name, name)
		}
		return failure.Then("Then run this command again.")
	}
	return nil
}

func (a *app) undoAdoption(ctx context.Context, c *client.Client, f adoptFlags) error {
	u, err := adopt.PrepareUndo(ctx, c, f.request.Target)
	if err != nil {
		return client.Explain(err).AndUnchanged()
	}
	a.Stderr.UndoIntent(u)
	if len(u.Changes) > 0 {
		if err := a.confirm(ctx); err != nil {
			return err
		}
	}
	if err := u.Apply(ctx, c, f.timeout.value.D()); err != nil {
		return client.Explain(err).Then("Run the same command to finish.")
	}
	return answer(a, struct {
		Target   string         `json:"target"`
		Kind     adopt.Kind     `json:"kind"`
		Changes  []adopt.Change `json:"changes"`
		Warnings []string       `json:"warnings,omitempty"`
	}{u.Target.Name, u.Target.Kind, u.Changes, u.Warnings}, func(screen report.Screen) { screen.UndoOutcome(u) })
}
