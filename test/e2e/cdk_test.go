//go:build e2e

package e2e

import (
	"debug/elf"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/macwarden/macwarden/internal/wiring"
)

func cdkSynth(t *testing.T, out string, args ...string) *exec.Cmd {
	args = append([]string{"synth", "--quiet", "--no-notices", "--no-lookups", "--output", out}, args...)
	return program(t, nowhere, tool(t, "node/node_modules/.bin/cdk"), args...)
}

// wantPrograms checks that a cloud assembly holds a Lambda for each function.
func wantPrograms(t *testing.T, assembly string) {
	t.Helper()
	programs, err := filepath.Glob(filepath.Join(assembly, "asset.*", "bootstrap"))
	if err != nil || len(programs) != len(wiring.Functions) {
		t.Fatalf("want %d programs, found %v, %v", len(wiring.Functions), programs, err)
	}
	for _, path := range programs {
		file, err := elf.Open(path)
		if err != nil {
			t.Fatal(err)
		}
		if file.Machine != elf.EM_AARCH64 || file.Section(".interp") != nil {
			t.Errorf("%s is not a static arm64 program", path)
		}
		if err := file.Close(); err != nil {
			t.Error(err)
		}
	}
}

func TestCDKSynthesizesOfflineAndCfnLintAgrees(t *testing.T) {
	for name, args := range map[string][]string{"no configuration": nil, "every key": {"--context", "config=examples/macwarden.yaml"}} {
		t.Run(name, func(t *testing.T) {
			assembly := t.TempDir()
			succeed(t, cdkSynth(t, assembly, args...))
			wantPrograms(t, assembly)
			// W3005 is a DependsOn that a Ref already implies: the CDK writes those itself.
			succeed(t, program(t, nowhere, tool(t, "cfn-lint/bin/python"), "-c", "import sys; from cfnlint.runner import main; sys.exit(main())",
				"--ignore-checks", "W3005", "--template", filepath.Join(assembly, "macwarden.template.json")))
		})
	}
}

func TestAMistakeInTheConfigurationStopsCDKWithItsLine(t *testing.T) {
	settings := filepath.Join(t.TempDir(), "macwarden.yaml")
	if err := os.WriteFile(settings, []byte("allow:\n  role: []\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	output, err := cdkSynth(t, t.TempDir(), "--context", "config="+settings).CombinedOutput()
	if want := `macwarden.yaml:2: allow: unknown key "role"; did you mean "roles"?`; err == nil || !strings.Contains(string(output), want) {
		t.Errorf("%v\n%s", err, output)
	}
}

func TestWardenCanBeUsedFromAnotherModule(t *testing.T) {
	source, err := filepath.Abs(repository)
	if err != nil {
		t.Fatal(err)
	}
	module, assembly := t.TempDir(), t.TempDir()
	for from, to := range map[string]string{"testdata/consumer/main.go": "main.go", repository + "/go.mod": "go.mod", repository + "/go.sum": "go.sum"} {
		text, err := os.ReadFile(from)
		if err == nil {
			err = os.WriteFile(filepath.Join(module, to), text, 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	const ours = "github.com/macwarden/macwarden"
	for _, args := range [][]string{
		{"mod", "edit", "-module", "example.com/consumer", "-require", ours + "@v0.0.0", "-replace", ours + "=" + source},
		{"run", "."},
	} {
		command := program(t, nowhere, "go", args...)
		command.Dir, command.Env = module, append(command.Env, "CDK_OUTDIR="+assembly)
		succeed(t, command)
	}
	wantPrograms(t, assembly)
}
