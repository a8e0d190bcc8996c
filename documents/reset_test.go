//go:build unix

package documents_test

import (
	"cmp"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/macwarden/macwarden/documents"
)

func TestTheResetHookAsksOnceAndOnlyWhenTheBuildHasEnded(t *testing.T) {
	eachAgent(t, func(m mac) {
		shell, folder := cmp.Or(os.Getenv("MACWARDEN_SHELL"), "sh"), filepath.Join(m.root, "usr/local/libexec/macwarden")
		installer, _ := documents.ResetInstaller(m.agent)
		m.write("install.sh", installer)
		m.write("Users/Shared/.keep", "")
		m.must(m.command(m.Context(), shell, filepath.Join(m.root, "install.sh")).Run())
		m.boot()
		m.startJob()
		if m.must(m.command(m.Context(), filepath.Join(folder, "build-began.sh")).Run()); !m.has("Users/Shared/macwarden-build-began") {
			m.Fatal("the hook left nothing for launchd to see")
		}
		// The stand-in for curl comes first, so that nothing reaches for a real metadata service.
		m.standIns = filepath.Join(m.standIns, "metadata") + ":" + m.standIns
		daemon := func() error { return m.command(m.Context(), shell, filepath.Join(folder, "reset.sh")).Run() }
		ended := make(chan error, 1)
		go func() { ended <- daemon() }()
		m.await("the drain to begin", func() bool { return m.has("told") || m.has("var/run/macwarden/system.actions.runner.acme.mac") })
		if time.Sleep(time.Second); m.has("tagged") {
			m.Fatal("the Mac asked for a reset in the middle of its build")
		}
		m.remove("job")
		m.must(<-ended)
		m.must(daemon())
		const want = "ec2 create-tags --region us-east-1 --resources i-0123456789abcdef0 --tags Key=macwarden:reset,Value=now\n"
		if got := m.read("tagged"); got != want || m.ready() {
			m.Errorf("the calls are %q, and the agent is ready: %v", got, m.ready())
		}
	})
}
