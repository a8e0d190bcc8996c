package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/macwarden/macwarden/documents"
	"github.com/macwarden/macwarden/internal/cli/report"
	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/spelling"
)

func (a *app) documentCommand() *cobra.Command {
	var names []string
	for _, document := range documents.All() {
		names = append(names, document.Name)
	}
	return &cobra.Command{
		Use:   "document NAME",
		Short: "Print an SSM document that drains, undrains or checks a CI agent",
		Long:  "Print an SSM document, for an account without the deployed stack. NAME is one of " + fleet.List(names) + ".",
		Example: "  aws ssm create-document --name macwarden-github-drain --document-type Command \\\n" +
			`    --content "$(macwarden document macwarden-github-drain)"`,
		Args:      arguments("a document's name", 1, 1),
		ValidArgs: names,
		RunE: func(_ *cobra.Command, args []string) error {
			document, found := documents.Named(args[0])
			if !found {
				return fleet.Errorf(fleet.InvalidInput, "There is no document %q; %s", args[0], spelling.Suggest(args[0], names))
			}
			return writeJSON(a.Stdout.Out, document)
		},
	}
}

func (a *app) resetHookCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "reset-hook " + documents.AgentChoices,
		Short: "Print the installer of a hook that gives each build a clean Mac",
		Long: "Print a script to run as root on the Mac that you make your image from. A Mac from that image takes one build,\n" +
			"and then tags itself macwarden:reset=now, so that the deployed stack swaps in a fresh root volume.",
		Example:   "  macwarden reset-hook buildkite > install-reset-hook.sh",
		Args:      arguments("a CI agent's name", 1, 1),
		ValidArgs: documents.Agents,
		RunE: func(_ *cobra.Command, args []string) error {
			script, found := documents.ResetInstaller(args[0])
			if !found {
				return fleet.Errorf(fleet.InvalidInput, "There is no hook for %q; %s", args[0], spelling.Suggest(args[0], documents.Agents))
			}
			return answer(a, struct {
				Script string `json:"script"`
			}{script}, func(screen report.Screen) { fmt.Fprint(screen.Out, script) })
		},
	}
}
