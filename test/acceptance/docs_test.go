package acceptance_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/macwarden/macwarden/internal/cli"
	"github.com/macwarden/macwarden/internal/cli/report"
)

// docsAccount has everything that the manual's examples name.
const docsAccount = `name: docs
engine: %s
timings: {scrub: 5m}
images: [{id: ` + oldImage + `}, {id: ami-0123456789abcdef0}]
parameters: {/ci/image: ami-0123456789abcdef0}
alarms: [builds-failing]
hosts: [{id: h-0123456789abcdef0}, {id: h-0fedcba9876543210}]
instances: [{id: i-0123456789abcdef0, host: h-0123456789abcdef0, image: ` + oldImage + `, tags: {role: build}}]
groups: [{name: ci, image: ` + oldImage + `, size: 4, tags: {"macwarden:managed": "true"}}]
steps: [{at: 0m, run: %q}]
`

func pages(t *testing.T) map[string]string {
	t.Helper()
	paths, err := filepath.Glob("../../docs/*.md")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no docs: %v", err)
	}
	nested, _ := filepath.Glob("../../docs/*/*.md") // The pattern is valid.
	texts := map[string]string{}
	for _, path := range slices.Concat(paths, nested, []string{"../../README.md"}) {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		texts[path] = string(text)
	}
	return texts
}

var (
	shellBlock  = regexp.MustCompile("(?s)```sh\n(.*?)```")
	commandLine = regexp.MustCompile(`(?m)^macwarden (.*?)(\s+#.*)?$`)
	link        = regexp.MustCompile(`\]\(([^)#:]*)(?:#([^)]*))?\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
)

func TestTheCommandsInTheDocsWork(t *testing.T) {
	t.Parallel()
	found := 0
	for path, text := range pages(t) {
		for _, block := range shellBlock.FindAllStringSubmatch(text, -1) {
			for _, match := range commandLine.FindAllStringSubmatch(strings.ReplaceAll(block[1], "\\\n", ""), -1) {
				found++
				t.Run(filepath.Base(path)+"/"+match[1], func(t *testing.T) {
					t.Parallel()
					runDocumented(t, match[1])
				})
			}
		}
	}
	if found < 20 {
		t.Errorf("only %d commands were found", found)
	}
}

func runDocumented(t *testing.T, line string) {
	engine := "local"
	if words := strings.Fields(line); slices.Contains([]string{"pause", "unpause", "hooks"}, words[0]) {
		engine = "aws"
	}
	line = strings.Replace(line, " plan.json", " testdata/terraform-plan.json", 1)
	command := playText(t, fmt.Sprintf(docsAccount, engine, line)).Commands[0]
	if gated := command.Exit == 4 && strings.Contains(line, "--fail-on-downtime"); command.Exit != 0 && !gated {
		t.Errorf("it exited with %d:\n%s", command.Exit, command.Stderr)
	}
}

func TestTheDemoSwapsOneMacAndReplacesAnother(t *testing.T) {
	t.Parallel()
	var printed strings.Builder
	screen := report.Screen{Out: &printed}
	if status := cli.Run(context.Background(), cli.Env{Stdout: screen, Stderr: screen}, []string{"demo"}); status != 0 {
		t.Fatalf("the demo exited with %d:\n%s", status, &printed)
	}
	for _, line := range []string{"0:15:23  i-0c00000000000000c is in service.", "has finished its scrub", "2:15:40  i-0d3c45e567f4a7c15 is in service."} {
		mustContain(t, printed.String(), line)
	}
}

func TestTheDocsLinkToWhatExists(t *testing.T) {
	t.Parallel()
	anchor := strings.NewReplacer(" ", "-", "'", "", "`", "", ",", "", ":", "", "?", "")
	for path, text := range pages(t) {
		for _, match := range link.FindAllStringSubmatch(text, -1) {
			target := path
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(path), match[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", path, err)
			}
			page, _ := os.ReadFile(target) // A folder has no headings.
			if match[2] != "" && !slices.ContainsFunc(heading.FindAllStringSubmatch(string(page), -1), func(h []string) bool { return anchor.Replace(strings.ToLower(h[1])) == match[2] }) {
				t.Errorf("%s: %s has no heading %s", path, target, match[2])
			}
		}
	}
}
