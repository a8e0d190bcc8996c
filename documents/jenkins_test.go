//go:build unix

package documents_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/macwarden/macwarden/documents"
	"github.com/macwarden/macwarden/internal/fleet"
)

const apiToken = "11a2b3c4d5e6f7"

// A node is one of a stand-in controller's, which answers as Jenkins's Computer class does.
type node struct {
	mu                  sync.Mutex
	name                string
	building, connected bool
	// markedOffline is "temporarily offline", with a reason unless the controller has lost that.
	markedOffline bool
	reason        *string
}

func (n *node) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	n.mu.Lock()
	defer n.mu.Unlock()
	page, ours := strings.CutPrefix(r.URL.Path, "/ci/computer/"+n.name+"/")
	switch user, token, _ := r.BasicAuth(); {
	case user != "drainer" || token != apiToken:
		w.WriteHeader(http.StatusUnauthorized)
	case !ours:
		w.WriteHeader(http.StatusNotFound)
	case page == "api/json":
		cause, reason := "null", ""
		if n.reason != nil {
			cause, reason = `{"timestamp":1}`, *n.reason
		}
		fmt.Fprintf(w, `{"idle":%t,"offline":%t,"offlineCause":%s,"offlineCauseReason":%q,"temporarilyOffline":%t}`, !n.building, n.markedOffline || !n.connected, cause, reason, n.markedOffline)
	case r.Method != http.MethodPost:
		w.WriteHeader(http.StatusMethodNotAllowed)
	case page == "toggleOffline" && n.markedOffline:
		n.markedOffline, n.reason = false, nil
		w.WriteHeader(http.StatusFound)
	default:
		n.markedOffline, n.reason = true, new(r.FormValue("offlineMessage"))
		w.WriteHeader(http.StatusFound)
	}
}

func (n *node) change(change func()) {
	n.mu.Lock()
	defer n.mu.Unlock()
	change()
}

func (n *node) isMarkedOffline() (marked bool) {
	n.change(func() { marked = n.markedOffline })
	return marked
}

func jenkinsMac(t *testing.T, name string) (mac, *node) {
	t.Helper()
	t.Parallel()
	m, n := newMac(t, "jenkins"), &node{name: name, connected: true}
	controller := httptest.NewServer(n)
	t.Cleanup(func() {
		if controller.Close(); strings.Contains(m.read("output"), apiToken) {
			t.Errorf("the token is in the output:\n%s", m.read("output"))
		}
	})
	m.write("secret", controller.URL+"/ci/ drainer\r\n"+apiToken+"\n")
	return m, n
}

func TestTwoJenkinsDrainsWaitForTheBuildAndTheNextBootEndsThem(t *testing.T) {
	m, n := jenkinsMac(t, "i-0123456789abcdef0")
	n.building = true
	first, second := m.send(t.Context(), "drain"), m.send(t.Context(), "drain")
	m.await("the node to be marked offline", n.isMarkedOffline)
	select {
	case err := <-first:
		t.Fatalf("the drain ended before the build: %v\n%s", err, m.read("output"))
	case <-time.After(3 * time.Second):
	}
	n.change(func() { n.building = false })
	m.must(errors.Join(<-first, <-second))
	if m.ready() || !n.isMarkedOffline() {
		t.Fatal("the node takes builds again before its boot")
	}
	m.remove("var/run")
	// As on an older controller, the reason does not outlast the connection.
	n.change(func() { n.connected, n.reason = false, nil })
	if m.ready() {
		t.Error("ready before the agent has connected")
	}
	n.change(func() { n.connected = true })
	if !m.ready() || n.isMarkedOffline() {
		t.Errorf("the node is not back after the boot:\n%s", m.read("output"))
	}
}

func TestTwoJenkinsUndrainsLeaveANamedNodeOnline(t *testing.T) {
	m, n := jenkinsMac(t, "Mac mini (ü) #1")
	m.write("etc/macwarden/jenkins-node", n.name+"\r\n")
	m.must(errors.Join(m.run("drain"), m.run("undrain"), m.run("undrain")))
	if n.isMarkedOffline() || !m.ready() {
		t.Errorf("the node is not back:\n%s", m.read("output"))
	}
}

func TestAJenkinsNodeIsFoundByItsAgentAndKeepsSomeoneElsesOfflineMark(t *testing.T) {
	m, n := jenkinsMac(t, "mac-07")
	n.markedOffline, n.reason = true, new("the disk is failing")
	m.write("-jar", "while :; do sleep 1; done\n")
	agent := m.command(t.Context(), "bash", "-c", `cd "$MACWARDEN_ROOT" && exec -a java sh -- -jar agent.jar -name mac-07 -workDir /tmp`)
	m.must(agent.Start())
	m.await("the drain to find the node", func() bool { return m.run("drain") == nil })
	m.must(m.run("undrain"))
	if !n.isMarkedOffline() || *n.reason != "the disk is failing" || !m.ready() {
		t.Errorf("the node is now %+v:\n%s", n, m.read("output"))
	}
}

func TestAJenkinsDrainFailsWithTheCause(t *testing.T) {
	for want, secret := range map[string]string{
		"cannot be read":              "",
		"must hold three words":       `{"url": "x", "token": "` + apiToken + `"}`,
		"did not answer for any node": "http://127.0.0.1:9 drainer " + apiToken,
	} {
		t.Run(want, func(t *testing.T) {
			m, _ := jenkinsMac(t, "i-0123456789abcdef0")
			if m.write("secret", secret); secret == "" {
				m.remove("secret")
			}
			if m.run("drain") == nil || !strings.Contains(m.read("output"), want) {
				t.Errorf("the drain said:\n%s", m.read("output"))
			}
		})
	}
}

func TestEveryAgentIsTestedAndTheChecksKnowJenkinsByItsNames(t *testing.T) {
	if len(documents.Agents) != len(launchdJobs)+1 {
		t.Errorf("the agents are %v", documents.Agents)
	}
	if fleet.JenkinsDrain != documents.Name("jenkins", "drain") || fleet.JenkinsReady != documents.Name("jenkins", "ready") {
		t.Error("fleet names other documents for Jenkins")
	}
}
