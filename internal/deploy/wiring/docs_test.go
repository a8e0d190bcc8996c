package wiring_test

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/macwarden/macwarden/internal/config"
	"github.com/macwarden/macwarden/internal/deploy/wiring"
	"github.com/macwarden/macwarden/internal/generatedtest"
)

const iamPage = `# IAM

This page is generated from the code by ` + "`go test ./internal/deploy/wiring -update`" + `. [Security](../security.md) explains the roles, and what limits each action.

## The stack's roles

These are the actions that each function's role has when every list under ` + "`allow`" + ` has an entry. ` + "`macwarden stack template`" + ` prints the statements for your own settings, with their resources and conditions.

| Action | Roles |
|---|---|
%s
## The command's policy

This is what you need to run the command against the stack. Put in your own Region, account and table.

` + "```json\n%s\n```\n"

func rolesByAction(stack wiring.Stack) string {
	roles := map[string][]string{}
	for _, function := range wiring.Functions {
		for _, statement := range function.Policy(stack) {
			for _, action := range statement.Actions {
				if !statement.Deny && !slices.Contains(roles[action], function.Name) {
					roles[action] = append(roles[action], function.Name)
				}
			}
		}
	}
	var rows []string
	for action, names := range roles {
		rows = append(rows, fmt.Sprintf("| `%s` | %s |\n", action, strings.Join(names, ", ")))
	}
	slices.Sort(rows)
	return strings.Join(rows, "")
}

func TestTheReferenceGivesThePolicies(t *testing.T) {
	stack := wiring.Stack{Partition: "aws", Region: "REGION", Account: "ACCOUNT", Table: "TABLE"}
	policy, err := json.MarshalIndent(wiring.CommandPolicy(stack), "", "  ")
	if err != nil {
		t.Fatal(err)
	}
	all := []string{"*"}
	stack.Config.Allow = config.Allow{Fleets: all, Roles: all, ImageOwners: all, ImageParameters: all, LaunchTemplates: all, ResourceGroups: all, Documents: all, DNSZones: all, Keys: all}
	generatedtest.Check(t, "../../../docs/reference/iam.md", fmt.Sprintf(iamPage, rolesByAction(stack), policy))
}

func TestTheDocsNameEachRole(t *testing.T) {
	page, err := os.ReadFile("../../../docs/security.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, function := range wiring.Functions {
		if !strings.Contains(string(page), "| `"+function.Name+"` |") {
			t.Errorf("the table of roles in docs/security.md has no row for %s", function.Name)
		}
	}
}
