package cli

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/macwarden/macwarden/internal/cli/report"
	"github.com/macwarden/macwarden/internal/client"
	"github.com/macwarden/macwarden/internal/config"
	"github.com/macwarden/macwarden/internal/deploy/wiring"
	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/steps/settings"
)

func (a *app) configCommand() *cobra.Command {
	return parent("config", "Show the stack's settings, or change those that need no deployment", a.configApplyCommand(), a.configShowCommand())
}

func (a *app) configApplyCommand() *cobra.Command {
	var dryRun bool
	command := &cobra.Command{
		Use:   "apply [FILE]",
		Short: "Check a macwarden.yaml, show how it differs, and put it in force within a minute",
		Long: "Apply changes observeOnly, pools, capacity, prices, refreshWindow and rootRetention on the deployed stack. A key that\n" +
			"the file leaves out goes back to its default. The other keys need a deployment, and apply says which of them differ.",
		Example: "  macwarden config apply macwarden.yaml",
		Args:    arguments("at most one file", 0, 1),
		RunE: func(command *cobra.Command, args []string) error {
			return a.applyConfig(command.Context(), cmp.Or(append(args, a.ConfigFile, config.FileName)...), dryRun)
		},
	}
	command.Flags().BoolVar(&dryRun, "dry-run", false, "check the file and show the difference, but change nothing")
	return command
}

func (a *app) applyConfig(ctx context.Context, file string, dryRun bool) error {
	wanted, err := a.Config(file)
	if err != nil {
		return client.Explain(err).Then("The settings that were in force still are.")
	}
	c, err := a.On(client.AWS).Connect(ctx)
	if err == nil {
		err = c.MayApply()
	}
	if err != nil {
		return err
	}
	_, state, err := c.Settings.Applied(ctx)
	if err != nil {
		return err
	}
	change := c.Compare(wanted)
	a.Stderr.Differences("These settings change, with no deployment:", change.Runtime)
	a.Stderr.Differences("These stay as they are until the stack is deployed again:", change.Deployment)
	for _, warning := range c.PolicyWarnings(ctx, wanted) {
		a.Warn("Warning: " + warning)
	}
	differs := len(change.Runtime) > 0 || state == settings.Damaged
	if differs && !dryRun {
		if err := a.confirm(ctx); err != nil {
			return err
		}
		if err := c.Apply(ctx, wanted.Runtime()); err != nil {
			return err
		}
	}
	return answer(a, struct {
		Applied bool `json:"applied"`
		client.ConfigChange
	}{differs && !dryRun, change}, func(screen report.Screen) {
		switch {
		case differs && dryRun:
			screen.Say(report.Plain, "The file is valid. Nothing was changed.")
		case differs:
			screen.Say(report.Good, "The settings are applied, and the stack follows them within a minute.")
		case len(change.Deployment) == 0:
			screen.Say(report.Plain, "The stack already has these settings.")
		}
		if len(change.Deployment) > 0 {
			screen.Say(report.Caution, "A deployment is needed for %s. %s", fleet.Count(len(change.Deployment), "change"), howToDeploy(c.Stack.DeployedWith, file))
		}
	})
}

func howToDeploy(tool wiring.Tool, file string) string {
	switch tool {
	case wiring.CloudFormation:
		return "Run: macwarden stack deploy --config " + fleet.ShellWord(file)
	case wiring.Terraform:
		return "Change the module's variables, and apply it."
	default:
		return "Run: npx aws-cdk deploy --all --context " + fleet.ShellWord("config="+file)
	}
}

// configInForce is what config show answers.
type configInForce struct {
	Config config.Config `json:"config"`
	// Source is table, deployment or, on the local engine, file.
	Source    string    `json:"source"`
	AppliedAt time.Time `json:"appliedAt,omitzero"`
	AppliedBy string    `json:"appliedBy,omitempty"`
}

func (a *app) configShowCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "show",
		Short: "Print the settings that are in force, as a macwarden.yaml",
		Args:  noArguments,
		RunE: func(command *cobra.Command, _ []string) error {
			c, err := a.Connect(command.Context())
			if err != nil {
				return err
			}
			applied, state, err := c.Settings.Applied(command.Context())
			if err != nil {
				return err
			}
			shown, origin := configInForce{Config: c.Config, Source: "deployment"}, "The stack's settings, as they were deployed."
			switch {
			case !c.Deployed():
				shown.Source, origin = "file", "No stack is in use. These are the local engine's settings."
			case state == settings.Damaged:
				shown.Source, origin = "table", "The settings in the stack's table are damaged, so it only observes. Run macwarden config apply."
			case state == settings.InForce:
				shown.Source, shown.AppliedAt, shown.AppliedBy = "table", applied.At, applied.By
				origin = "The stack's settings, as " + report.Clean(applied.By) + " applied them on " + fleet.Moment(applied.At) + "."
			}
			text, err := c.Config.YAML()
			if err != nil {
				return err
			}
			return answer(a, shown, func(screen report.Screen) {
				screen.Say(report.Faint, "# %s", origin)
				screen.Say(report.Plain, "%s", strings.TrimSuffix(text, "\n"))
			})
		},
	}
}
