//go:build unix

package documents_test

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/macwarden/macwarden/documents"
)

// A mac is a folder with a stand-in launchd and one agent, which files steer:
// it builds for as long as "job" exists, and notes in "harm" what it suffered.
type mac struct {
	*testing.T
	agent, root, standIns, plist string
}

// launchdJobs are the label and the command of each agent that launchd runs.
var launchdJobs = map[string][2]string{
	"github":    {"actions.runner.acme.mac", "Runner.Listener run"},
	"buildkite": {"com.buildkite.buildkite-agent", "buildkite-agent start"},
	"gitlab":    {"gitlab-runner", "gitlab-runner run"},
}

func newMac(t *testing.T, agent string) mac {
	t.Helper()
	standIns, err := filepath.Abs("testdata")
	m := mac{T: t, agent: agent, root: t.TempDir(), standIns: standIns}
	m.must(err)
	if job, inLaunchd := launchdJobs[agent]; inLaunchd {
		m.plist = "Library/LaunchDaemons/" + job[0] + ".plist"
		// Like many a fleet's, this wrapper gives the instance up when its agent ends.
		m.write(m.plist, job[1]+"\necho terminated >ended-itself\n")
		m.write("launchd/.keep", "")
	}
	t.Cleanup(func() {
		if m.powerOff(); m.has("harm") {
			t.Error(m.read("harm"))
		}
	})
	return m
}

func eachAgent(t *testing.T, test func(mac)) {
	t.Parallel()
	for agent := range launchdJobs {
		t.Run(agent, func(t *testing.T) { test(newMac(t, agent)) })
	}
}

func (m mac) must(err error) {
	m.Helper()
	if err != nil {
		m.Fatal(err)
	}
}

func (m mac) write(name, text string) {
	path := filepath.Join(m.root, name)
	m.must(os.MkdirAll(filepath.Dir(path), 0o700))
	m.must(os.WriteFile(path, []byte(text), 0o600))
}

func (m mac) read(name string) string {
	text, _ := os.ReadFile(filepath.Join(m.root, name)) // A missing file is empty.
	return string(text)
}

func (m mac) has(name string) bool {
	_, err := os.Stat(filepath.Join(m.root, name))
	return err == nil
}

func (m mac) remove(name string) { m.must(os.RemoveAll(filepath.Join(m.root, name))) }

func (m mac) command(ctx context.Context, name string, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, name, args...)
	command.Env = append(os.Environ(), "MACWARDEN_ROOT="+m.root, "AWS_SSM_REGION_NAME=us-east-1", "AWS_SSM_INSTANCE_ID=i-0123456789abcdef0", "no_proxy=127.0.0.1", "PATH="+m.standIns+":"+os.Getenv("PATH"))
	// SSM cancels a command by killing its process group.
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
	return command
}

func (m mac) boot() {
	m.must(m.command(m.Context(), filepath.Join(m.standIns, "launchctl"), "bootstrap", "system", filepath.Join(m.root, m.plist)).Run())
}

func (m mac) powerOff() {
	for word := range strings.FieldsSeq(m.read("started")) {
		if group, err := strconv.Atoi(word); err == nil {
			_ = syscall.Kill(-group, syscall.SIGKILL) // It may have ended.
		}
	}
}

// send runs a document's commands as SSM would get them.
func (m mac) send(ctx context.Context, job string) <-chan error {
	document, _ := documents.Named(documents.Name(m.agent, job))
	var content struct {
		MainSteps []struct{ Inputs struct{ RunCommand []string } }
	}
	text, err := json.Marshal(document)
	m.must(err)
	m.must(json.Unmarshal(text, &content))
	script := filepath.Join(m.TempDir(), "script.sh")
	m.must(os.WriteFile(script, []byte(strings.Join(content.MainSteps[0].Inputs.RunCommand, "\n")), 0o600))
	// A Mac's sh is bash 3.2, and Debian's has little but POSIX. MACWARDEN_SHELL can name a bash 3.2 elsewhere.
	command, ended := m.command(ctx, cmp.Or(os.Getenv("MACWARDEN_SHELL"), "sh"), script), make(chan error, 1)
	output, err := os.OpenFile(filepath.Join(m.root, "output"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	m.must(err)
	command.Stdout, command.Stderr = output, output
	go func() { ended <- errors.Join(command.Run(), output.Close()) }()
	return ended
}

func (m mac) run(job string) error { return <-m.send(m.Context(), job) }

func (m mac) ready() bool { return m.run("ready") == nil }

func (m mac) await(what string, holds func() bool) {
	m.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			m.Fatalf("gave up waiting for %s", what)
		}
	}
}

func (m mac) startJob() {
	m.write("job", "")
	m.await("the job to start", func() bool { return m.has("building") })
}

// drainDuringJob returns once a drain has had time to do its worst.
func (m mac) drainDuringJob(ctx context.Context) <-chan error {
	drain := m.send(ctx, "drain")
	m.await("the drain to begin", func() bool {
		return m.has("told") || m.agent == "github" && m.has("var/run/macwarden/system.actions.runner.acme.mac")
	})
	select {
	case err := <-drain:
		m.Fatalf("the drain ended before the job: %v", err)
	case <-time.After(time.Second):
	}
	return drain
}
