package acceptance_test

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/macwarden/macwarden/internal/cli"
	"github.com/macwarden/macwarden/internal/sim"
)

// A reader is the product, run by someone who follows a guide, and so gets text. Its two streams are one, as in a terminal.
type reader struct{ cli.Product }

func (r reader) Command(ctx context.Context, process sim.Process, args []string) int {
	process.Stderr = process.Stdout
	return r.Product.Command(ctx, process, slices.DeleteFunc(args, func(word string) bool { return word == "--json" }))
}

var (
	consoleBlock = regexp.MustCompile("(?s)```console\n(.*?)```")
	prompt       = regexp.MustCompile(`(?m)^\$ `)
)

func oneSpaced(text string) string { return strings.Join(strings.Fields(text), " ") }

// Each page has an account in testdata/guides, whose steps are the page's commands. What the
// page shows of their output has to be printed, in that order. It may leave lines out.
func TestTheGuidesShowWhatTheirCommandsPrint(t *testing.T) {
	t.Parallel()
	checked := 0
	for path, text := range pages(t) {
		name := strings.TrimSuffix(filepath.Base(path), ".md")
		var shown []string
		for _, block := range consoleBlock.FindAllStringSubmatch(text, -1) {
			shown = append(shown, prompt.Split(strings.ReplaceAll(block[1], "\\\n", ""), -1)[1:]...)
		}
		shown = slices.DeleteFunc(shown, func(command string) bool { return !strings.HasPrefix(command, "macwarden ") })
		if name != "README" && !strings.Contains(path, "/guides/") || len(shown) == 0 {
			continue
		}
		checked++
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			account, err := os.ReadFile(filepath.Join("testdata", "guides", name+".yaml"))
			if err != nil {
				t.Fatal(err)
			}
			options := quick(1)
			options.Product = reader{}
			checkGuide(t, shown, play(t, parse(t, string(account)), options).Commands)
		})
	}
	if accounts, _ := os.ReadDir("testdata/guides"); checked != len(accounts) {
		t.Errorf("%d pages have commands, and there are %d accounts", checked, len(accounts))
	}
}

func checkGuide(t *testing.T, shown []string, commands []sim.CommandResult) {
	const killed = 137
	for n, command := range commands {
		typed := "macwarden " + strings.TrimSuffix(strings.Join(command.Args, " "), " --yes --json")
		lines, rest := strings.Split(append(shown, make([]string, len(commands))...)[n], "\n"), oneSpaced(command.Stdout)
		agrees := oneSpaced(lines[0]) == typed && (command.Exit == 0 || command.Exit == killed)
		for _, line := range lines[1:] {
			if line = oneSpaced(line); line != "…" && agrees {
				_, rest, agrees = strings.Cut(rest, line)
			}
		}
		if !agrees {
			t.Errorf("the page differs from this, which exits with %d:\n$ %s\n%s", command.Exit, typed, command.Stdout)
		}
	}
	if len(shown) != len(commands) {
		t.Errorf("the page has %d commands, and its account %d", len(shown), len(commands))
	}
}

// The end-to-end tests apply that example with Terraform and OpenTofu.
func TestTheTerraformGuideShowsItsExample(t *testing.T) {
	t.Parallel()
	example, err := os.ReadFile("../../examples/terraform/provider/from-aws-instance/main.tf")
	blocks := regexp.MustCompile("(?s)```hcl\n(.*?)```").FindAllStringSubmatch(pages(t)["../../docs/guides/terraform.md"], -1)
	if err != nil || len(blocks) == 0 {
		t.Fatalf("the guide has %d blocks of HCL: %v", len(blocks), err)
	}
	for _, block := range blocks {
		for line := range strings.Lines(block[1]) {
			mustContain(t, oneSpaced(string(example)), oneSpaced(line))
		}
	}
}
