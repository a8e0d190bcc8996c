//go:build e2e

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// The two programs, by their place among the tools.
const (
	openTofu  = "opentofu/bin/tofu"
	hashiCorp = "terraform/bin/terraform"
)

// A workspace is a copy of a root module, with a simulated account of its own.
type workspace struct {
	*testing.T
	macwarden command
	folder    string
	// program is OpenTofu or Terraform.
	program string
}

// newWorkspace runs beside other tests, since the AWS provider mostly sleeps.
func newWorkspace(t *testing.T, root string) workspace {
	w := copyWorkspace(t, openTofu, root, "--speed 150 test/e2e/testdata/terraform.yaml")
	w.run("init -plugin-dir=" + tool(t, "opentofu/plugins"))
	return w
}

func copyWorkspace(t *testing.T, program, root, serve string) workspace {
	t.Parallel()
	copied := t.TempDir()
	for to, from := range map[string]string{".": repository + "/examples/terraform", "plain": "testdata/terraform"} {
		if err := os.CopyFS(filepath.Join(copied, to), os.DirFS(from)); err != nil {
			t.Fatal(err)
		}
	}
	return workspace{t, newServedCommand(t, serve), filepath.Join(copied, root), program}
}

func (w workspace) tofu(line string) *exec.Cmd {
	process := program(w.T, w.macwarden.endpoint, tool(w.T, w.program), strings.Fields(line)...)
	process.Dir = w.folder
	process.Env = append(process.Env, "TF_IN_AUTOMATION=1", "TF_INPUT=0", "TF_CLI_ARGS=-no-color", "CHECKPOINT_DISABLE=1", "TF_CLI_CONFIG_FILE="+os.DevNull,
		"TF_VAR_host_id="+freeHost, "TF_VAR_poll=500ms", "TF_VAR_settle=3s", "TF_VAR_vpc_id=vpc-00000000000000001",
		"PATH="+filepath.Dir(w.macwarden.binary)+":"+os.Getenv("PATH"), "MACWARDEN_STATE_DIR="+w.macwarden.state)
	return process
}

func (w workspace) run(line string) string {
	w.Helper()
	return string(succeed(w.T, w.tofu(line)))
}

func (w workspace) write(name, content string) {
	w.Helper()
	if err := os.WriteFile(filepath.Join(w.folder, name), []byte(content), 0o600); err != nil {
		w.Fatal(err)
	}
}

func (w workspace) live(query string) string {
	return awsCLI(w.T, w.macwarden.endpoint, "ec2", "describe-instances", "--filters", "Name=instance-state-name,Values=running", "--query", "Reservations[].Instances[]."+query)
}

// review saves a plan, and returns what macwarden says of it.
func (w workspace) review(arguments string) (report string, status int) {
	w.run("plan -out=saved " + arguments)
	return w.reviewSaved()
}

func (w workspace) reviewSaved() (report string, status int) {
	process := w.macwarden.with(w.T, "plan terraform - --fail-on-downtime --json")
	process.Stdin = strings.NewReader(w.run("show -json saved"))
	output, _ := process.CombinedOutput() // The caller checks the status.
	return string(output), process.ProcessState.ExitCode()
}
