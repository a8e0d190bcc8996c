//go:build unix

package documents_test

import (
	"context"
	"encoding/json"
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

func eachAgent(t *testing.T, test func(mac)) {
	t.Parallel()
	for _, agent := range documents.Agents {
		t.Run(agent, func(t *testing.T) {
			standIns, err := filepath.Abs("testdata")
			m := mac{T: t, agent: agent, root: t.TempDir(), standIns: standIns}
			m.must(err)
			label, start := "actions.runner.acme.mac", "Runner.Listener run"
			if agent == "buildkite" {
				label, start = "com.buildkite.buildkite-agent", "buildkite-agent start"
			}
			m.plist = "Library/LaunchDaemons/" + label + ".plist"
			// Like many a fleet's, this wrapper gives the instance up when its agent ends.
			m.write(m.plist, start+"\necho terminated >ended-itself\n")
			m.write("launchd/.keep", "")
			t.Cleanup(m.powerOff)
			test(m)
			if m.has("harm") {
				t.Error(m.read("harm"))
			}
		})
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
	command.Env = append(os.Environ(), "MACWARDEN_ROOT="+m.root, "PATH="+m.standIns+":"+os.Getenv("PATH"))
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
	command, ended := m.command(ctx, "bash", script), make(chan error, 1)
	go func() { ended <- command.Run() }()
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

func TestTwoDrainsWaitForTheJobAndTwoUndrainsStartOneAgent(t *testing.T) {
	eachAgent(t, func(m mac) {
		m.boot()
		m.startJob()
		first, second := m.drainDuringJob(m.Context()), m.drainDuringJob(m.Context())
		m.remove("job")
		m.must(<-first)
		m.must(<-second)
		m.must(m.run("drain"))
		if m.ready() || m.has("ended-itself") {
			m.Fatalf("after the drain: ready %v, terminated by its wrapper %v", m.ready(), m.has("ended-itself"))
		}
		m.must(m.run("undrain"))
		m.must(m.run("undrain"))
		m.await("the agent to be ready", m.ready)
		if starts := len(strings.Fields(m.read("started"))); starts != 2 {
			m.Errorf("the agent was started %d times, want 2", starts)
		}
	})
}

func TestACancelledDrainIsUndoneWithoutLosingTheJob(t *testing.T) {
	eachAgent(t, func(m mac) {
		m.boot()
		m.startJob()
		ctx, cancel := context.WithCancel(m.Context())
		drain := m.drainDuringJob(ctx)
		cancel()
		<-drain
		m.must(m.run("undrain"))
		m.remove("job")
		m.await("the job to end", func() bool { return !m.has("building") })
		m.await("the agent to be ready", m.ready)
		m.startJob()
		if m.has("ended-itself") {
			m.Error("the wrapper terminated the instance")
		}
	})
}

func TestADrainDoesNotOutlastABoot(t *testing.T) {
	eachAgent(t, func(m mac) {
		m.boot()
		m.await("the agent to be ready", m.ready)
		m.must(m.run("drain"))
		m.remove("var/run")
		m.boot()
		m.await("the agent to be ready", m.ready)
	})
}

func TestTheLogsOfAnEarlierMacWithThisNameDoNotMakeItReady(t *testing.T) {
	eachAgent(t, func(m mac) {
		m.write("_diag/Runner_1.log", "Listening for Jobs\n")
		m.write("agent.log", "Starting buildkite-agent v3 with PID: 1\nSuccessfully registered agent\n")
		m.write("name-in-use", "")
		m.boot()
		m.await("the agent to start", func() bool { return m.has("_diag/Runner_21.log") || strings.Count(m.read("agent.log"), "PID") == 2 })
		if m.ready() {
			m.Fatal("ready before the agent has connected")
		}
		m.remove("name-in-use")
		m.await("the agent to be ready", m.ready)
	})
}

func TestAnAgentThatEndsItsOwnInstanceCountsAsDrained(t *testing.T) {
	eachAgent(t, func(m mac) {
		m.write("one-job-only", "")
		m.boot()
		m.startJob()
		m.remove("job")
		m.await("the agent to end", func() bool { return m.has("ended-itself") })
		m.must(m.run("drain"))
	})
}

func TestADrainFailsOnAMacWhoseAgentItCannotFind(t *testing.T) {
	eachAgent(t, func(m mac) {
		m.remove(m.plist)
		if m.run("drain") == nil || m.ready() {
			m.Error("a document passed without having seen an agent")
		}
	})
}
