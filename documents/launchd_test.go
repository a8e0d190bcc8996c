//go:build unix

package documents_test

import (
	"context"
	"strings"
	"testing"
)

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
		m.write("agent.log", "Starting buildkite-agent v3 with PID: 1\nSuccessfully registered agent\nRuntime platform pid=1\nConfiguration loaded\n")
		m.write("name-in-use", "")
		m.boot()
		m.await("the agent to start", func() bool {
			return m.has("_diag/Runner_21.log") || strings.Count(m.read("agent.log"), "PID") == 2 || strings.Count(m.read("agent.log"), "Runtime platform") == 2
		})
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

func TestARunnerThatLaunchdStartsAgainLosesNoJobAndStaysStopped(t *testing.T) {
	t.Parallel()
	m := newMac(t, "gitlab")
	m.write(m.plist, "exec gitlab-runner run\n")
	m.write("keep-alive", "")
	m.boot()
	m.startJob()
	drain := m.drainDuringJob(m.Context())
	m.remove("job")
	m.await("launchd to start another", func() bool { return len(strings.Fields(m.read("started"))) == 3 })
	m.must(<-drain)
	if m.has("launchd/gitlab-runner") || m.ready() {
		t.Error("launchd still has the runner")
	}
}

func TestARunnerWhoseTokenIsRefusedIsNotReady(t *testing.T) {
	t.Parallel()
	m := newMac(t, "gitlab")
	m.write("token-refused", "")
	m.boot()
	m.await("the runner to ask for a job", func() bool { return strings.Contains(m.read("agent.log"), "forbidden") })
	if m.ready() {
		t.Error("it passed as ready")
	}
}
