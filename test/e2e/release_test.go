//go:build e2e

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

const releaseVersion = "v0.0.0-test"

// A download is an unpacked release archive, on a machine that has nothing else on its PATH.
type download struct {
	*testing.T
	folder string
	// gaps stands in front of the test's moto.
	gaps *gapFinder
}

// newDownload is for a test that has a moto of its own.
func newDownload(t *testing.T) download {
	t.Parallel()
	d := download{T: t, folder: unpackRelease(t), gaps: findGaps(t, startMoto(t))}
	// moto loads a service at its first call, which on a busy machine takes longer than the command waits for a first answer.
	for _, line := range []string{"sts get-caller-identity", "ssm describe-parameters", "cloudformation list-stacks"} {
		d.aws(line)
	}
	return d
}

// unpackRelease builds a release once, and unpacks it into a new folder.
func unpackRelease(t *testing.T) string {
	unpacked, dist := t.TempDir(), filepath.Join(built.folder, "release")
	func() {
		compiling.Lock()
		defer compiling.Unlock()
		if _, err := os.Stat(dist); err != nil {
			succeed(t, program(t, nowhere, build(t, "./tools/dist"), "-cached", "-version", releaseVersion, "-out", dist, runtime.GOOS+"/"+runtime.GOARCH))
		}
	}()
	succeed(t, program(t, nowhere, "tar", "-xzf", matching(t, dist+"/*.tar.gz")[0], "-C", unpacked))
	for _, folder := range []string{dist, unpacked} {
		check := program(t, nowhere, "sha256sum", "--check", "SHA256SUMS")
		check.Dir = folder
		succeed(t, check)
	}
	return unpacked
}

func (d download) command(path, line string) *exec.Cmd {
	process := program(d.T, d.gaps.endpoint, path, strings.Fields(line)...)
	process.Dir = d.folder
	process.Env = append(process.Env, "PATH="+d.folder, "HOME="+d.folder, "MACWARDEN_STATE_DIR="+filepath.Join(d.folder, "state"),
		"TF_IN_AUTOMATION=1", "TF_INPUT=0", "TF_CLI_ARGS=-no-color", "CHECKPOINT_DISABLE=1", "TF_CLI_CONFIG_FILE="+os.DevNull)
	return process
}

func (d download) macwarden(line string) string {
	d.Helper()
	return string(succeed(d.T, d.command(filepath.Join(d.folder, "macwarden"), line)))
}

// refusal is all that a command prints as it fails.
func (d download) refusal(path, line string) string {
	d.Helper()
	output, err := d.command(path, line).CombinedOutput()
	if err == nil {
		d.Fatalf("%s succeeded:\n%s", line, output)
	}
	return strings.Join(strings.Fields(string(output)), " ")
}

func (d download) write(name string, content []byte) {
	d.Helper()
	if err := os.WriteFile(filepath.Join(d.folder, name), content, 0o600); err != nil {
		d.Fatal(err)
	}
}

func (d download) aws(line string) string {
	d.Helper()
	return awsCLI(d.T, d.gaps.endpoint, strings.Fields(line)...)
}
