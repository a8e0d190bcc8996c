//go:build soak

package acceptance_test

import (
	"crypto/sha256"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/macwarden/macwarden/internal/cli"
	"github.com/macwarden/macwarden/internal/sim"
)

func shell(t *testing.T, folder string, env []string, words ...string) string {
	t.Helper()
	command := exec.Command(words[0], words[1:]...)
	command.Dir, command.Env = folder, append(os.Environ(), env...)
	printed, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %v\n%s", words, err, printed)
	}
	return string(printed)
}

// useAsAStranger runs the demo, and a relaunch over HTTP, with nothing of the checkout in reach.
func useAsAStranger(t *testing.T, binary string) {
	folder := t.TempDir()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	served := make(chan error, 1)
	go func() { served <- sim.Serve(t.Context(), parse(t, twoSpares), cli.SimOptions(1), listener, 300) }()
	t.Cleanup(func() {
		if err := <-served; err != nil {
			t.Error(err)
		}
	})
	env := []string{
		"AWS_ENDPOINT_URL=http://" + listener.Addr().String(), "AWS_ACCESS_KEY_ID=test", "AWS_SECRET_ACCESS_KEY=test", "AWS_REGION=us-east-1",
		"AWS_EC2_METADATA_DISABLED=true", "MACWARDEN_STATE_DIR=" + folder,
	}
	mustContain(t, shell(t, folder, env, binary, "demo"), "PASS")
	mustContain(t, shell(t, folder, env, binary, "relaunch", mac, "--image", newImage, "--poll", "50ms", "--yes"), "is in service", newImage)
}

func TestAReleaseArchiveWorksOutsideTheCheckout(t *testing.T) {
	folder := t.TempDir()
	shell(t, "../..", nil, "make", "dist", "VERSION=v0.0.0-test", "DIST="+folder, "PLATFORMS="+runtime.GOOS+"/"+runtime.GOARCH)
	name := fmt.Sprintf("macwarden_v0.0.0-test_%s_%s.tar.gz", runtime.GOOS, runtime.GOARCH)
	archive, err := os.ReadFile(filepath.Join(folder, name))
	if err != nil {
		t.Fatal(err)
	}
	mustContain(t, shell(t, folder, nil, "cat", "SHA256SUMS"), fmt.Sprintf("%x  %s", sha256.Sum256(archive), name))
	shell(t, folder, nil, "tar", "xzf", name)
	mustContain(t, shell(t, folder, nil, "./macwarden", "version"), "v0.0.0-test")
	useAsAStranger(t, filepath.Join(folder, "macwarden"))
}

// Git is told that the module's address is this checkout, so it is the last commit that is installed.
func TestGoInstallWorksFromAGitURL(t *testing.T) {
	folder := t.TempDir()
	commit := strings.TrimSpace(shell(t, ".", nil, "git", "rev-parse", "HEAD"))
	shell(t, "../..", nil, "git", "clone", "--quiet", "--bare", ".", filepath.Join(folder, "origin"))
	shell(t, folder, []string{
		"GOBIN=" + folder, "GOPRIVATE=github.com/macwarden", "GIT_CONFIG_COUNT=1",
		"GIT_CONFIG_KEY_0=url.file://" + filepath.Join(folder, "origin") + ".insteadOf", "GIT_CONFIG_VALUE_0=https://github.com/macwarden/macwarden",
	}, "go", "install", "github.com/macwarden/macwarden/cmd/macwarden@"+commit)
	useAsAStranger(t, filepath.Join(folder, "macwarden"))
}
