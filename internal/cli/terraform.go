package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/macwarden/macwarden/internal/cli/report"
	"github.com/macwarden/macwarden/internal/client"
	"github.com/macwarden/macwarden/internal/cloud"
	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/plan/terraform"
	"github.com/macwarden/macwarden/internal/textfile"
)

func (a *app) planTerraformCommand() *cobra.Command {
	var failOnDowntime, offline, markdown bool
	command := &cobra.Command{
		Use:   "terraform FILE",
		Short: "Find the stops, scrubs and failed launches in a Terraform or OpenTofu plan",
		Long: "This reads the JSON of a plan from FILE, or from standard input if that is -, and says what applying it will do\n" +
			"to Macs. What it cannot work out from the plan and from AWS, it lists as unchecked.",
		Example: "  terraform plan -out=tfplan\n  terraform show -json tfplan | macwarden plan terraform - --fail-on-downtime",
		Args:    arguments("the JSON of a plan", 1, 1),
		RunE: func(command *cobra.Command, args []string) error {
			if markdown && a.json {
				return fleet.Errorf(fleet.InvalidInput, "--markdown and --json are two forms of the same result. Give one of them.")
			}
			plan, err := a.readPlan(args[0])
			if err != nil {
				return err
			}
			aws := terraform.AWS{Explain: func(err error) string { return strings.TrimSuffix(client.Explain(err).Message, ".") }}
			if !offline {
				aws.Connect, aws.Closed = a.accountIn, a.closedRegion
			}
			review, err := plan.Review(command.Context(), aws, a.Word)
			if err != nil {
				return client.Explain(err).Then("To review the plan without asking AWS about its zones, add --offline.")
			}
			show := report.Screen.Review
			if markdown {
				show = report.Screen.ReviewInMarkdown
			}
			if err := answer(a, review, func(screen report.Screen) { show(screen, review) }); err != nil || !failOnDowntime || !review.Downtime() {
				return err
			}
			return exitStatus(exitDowntime)
		},
	}
	command.Flags().BoolVar(&failOnDowntime, "fail-on-downtime", false, "exit with 4 if the plan takes anything out of service")
	command.Flags().BoolVar(&offline, "offline", false, "ask AWS nothing, and list as unchecked what only it knows")
	command.Flags().BoolVar(&markdown, "markdown", false, "write the result as a comment for a pull request")
	return command
}

func (a *app) readPlan(path string) (plan *terraform.Plan, err error) {
	const most = 512 << 20
	var data []byte
	switch {
	case path != "-":
		data, err = textfile.Read(path, most)
	case a.Piped == nil:
		return nil, fleet.Errorf(fleet.InvalidInput, "Nothing is piped to standard input. Run: terraform show -json tfplan | macwarden plan terraform -")
	default:
		path = "Standard input"
		data, err = textfile.ReadAll(a.Piped, most)
	}
	if errors.Is(err, textfile.ErrTooLarge) {
		err = fmt.Errorf("the file is larger than the limit of %d MiB", most>>20)
	} else if err == nil {
		plan, err = terraform.Parse(data)
	}
	if err != nil {
		return nil, fleet.Errorf(fleet.InvalidInput, "%s: %v", path, err)
	}
	return plan, nil
}

func (a *app) accountIn(ctx context.Context, region string) (terraform.Account, error) {
	env := a.Environment
	env.Region = cmp.Or(region, env.Region)
	account, _, err := env.Account(ctx)
	return account, err
}

func (a *app) closedRegion(ctx context.Context, region string, err error) bool {
	_, refused := cloud.AsRefusal(err)
	own, _ := a.AWS(ctx, a.Region, a.Profile) // With no Region of its own, each is another.
	return refused && region != "" && region != own.Region
}
