package cli

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

var update = flag.Bool("update", false, "write docs/reference/commands.md")

func flagTable(flags *pflag.FlagSet) (table string) {
	flags.VisitAll(func(f *pflag.Flag) {
		kind, usage := pflag.UnquoteUsage(f)
		usual := "`" + f.DefValue + "`"
		if strings.Contains("`` `0` `false` `[]`", usual) {
			usual = ""
		}
		table += fmt.Sprintf("| `%s` | %s | %s |\n", strings.TrimSpace("--"+f.Name+" "+kind), usual, strings.ReplaceAll(usage, "|", `\|`))
	})
	if table == "" {
		return ""
	}
	return "\n| Flag | Default | Meaning |\n|---|---|---|\n" + table
}

func reference(parent *cobra.Command) (text string) {
	for _, command := range parent.Commands() {
		if command.HasSubCommands() {
			text += reference(command)
			continue
		}
		text += fmt.Sprintf("\n## %s\n\n`%s %s`\n\n%s.\n", command.CommandPath(), parent.CommandPath(), command.Use, command.Short)
		if command.Long != "" {
			text += "\n" + strings.ReplaceAll(command.Long, "\n", " ") + "\n"
		}
		if command.Example != "" {
			text += "\n```text\n" + strings.ReplaceAll(strings.TrimSpace(command.Example), "\n  ", "\n") + "\n```\n"
		}
		text += flagTable(command.LocalFlags())
	}
	return text
}

func TestTheReferenceIsTheHelpInPlainWords(t *testing.T) {
	const path = "../../docs/reference/commands.md"
	root := (&app{}).rootCommand()
	want := "# Every command and flag\n\nThis page is generated from `--help` by `go test ./internal/cli -update`. These flags apply to every command:\n" + flagTable(root.PersistentFlags()) + reference(root)
	if jargon := regexp.MustCompile(`(?i:borrow|wind-down|unasked|\bcover)|\([A-Z]\d+\)`).FindString(want); jargon != "" {
		t.Errorf("the help says %q, which means nothing to someone who has not read the source", jargon)
	}
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("%s is out of date (%v); run this test with -update", path, err)
	}
}
