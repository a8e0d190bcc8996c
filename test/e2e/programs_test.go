//go:build e2e

package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

const (
	repository = "../.."
	region     = "us-east-1"
	// nowhere refuses connections.
	nowhere = "http://127.0.0.1:9"
)

// tool finds a file that make test-e2e installed. A missing one fails the test:
// a check that skips would look like a check that passed.
func tool(t testing.TB, path string) string {
	t.Helper()
	folder := os.Getenv("MACWARDEN_TOOLS")
	if _, err := os.Stat(filepath.Join(folder, path)); folder == "" || err != nil {
		t.Fatalf("%s is not installed; run these tests with make test-e2e", path)
	}
	return filepath.Join(folder, path)
}

// built holds each program that a test has asked for.
var built struct {
	sync.Mutex
	folder string
}

func TestMain(m *testing.M) {
	var err error
	if built.folder, err = os.MkdirTemp("", "macwarden-e2e"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(built.folder)
	m.Run()
}

// build compiles one of the repository's programs for this machine, once.
func build(t testing.TB, pkg string) string {
	t.Helper()
	built.Lock()
	defer built.Unlock()
	binary := filepath.Join(built.folder, filepath.Base(pkg))
	if _, err := os.Stat(binary); err != nil {
		succeed(t, program(t, nowhere, "go", "build", "-o", binary, pkg))
	}
	return binary
}

// program prepares a command that can reach endpoint, and has no real credentials.
func program(t testing.TB, endpoint, name string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(t.Context(), 15*time.Minute)
	t.Cleanup(cancel)
	command := exec.CommandContext(ctx, name, args...)
	command.Dir = repository
	command.Env = append(slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "AWS_") }),
		"AWS_ENDPOINT_URL="+endpoint, "AWS_REGION="+region, "AWS_ACCESS_KEY_ID=test", "AWS_SECRET_ACCESS_KEY=test",
		"AWS_EC2_METADATA_DISABLED=true", "AWS_CONFIG_FILE="+os.DevNull, "AWS_SHARED_CREDENTIALS_FILE="+os.DevNull, "AWS_PAGER=",
		"CDK_DISABLE_CLI_TELEMETRY=true", "CDK_DISABLE_VERSION_CHECK=1")
	// A group of its own, so that its children end with it.
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
	command.WaitDelay = 5 * time.Second
	return command
}

// succeed runs a command to its end and returns its standard output.
func succeed(t testing.TB, command *exec.Cmd) []byte {
	t.Helper()
	var stderr bytes.Buffer
	command.Stderr = &stderr
	stdout, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", command, err, stdout, &stderr)
	}
	return stdout
}

func decode[T any](t testing.TB, text []byte) (value T) {
	t.Helper()
	if err := json.Unmarshal(text, &value); err != nil {
		t.Fatalf("%v in %.2000s", err, text)
	}
	return value
}

func freeAddress(t testing.TB) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().String()
}

// background starts a command that ends with the test, and returns a function
// that reads its output so far. A test that fails shows that output.
func background(t testing.TB, command *exec.Cmd) (output func() string) {
	t.Helper()
	log, err := os.Create(filepath.Join(t.TempDir(), "output"))
	if err != nil {
		t.Fatal(err)
	}
	command.Stdout, command.Stderr = log, log
	if err := errors.Join(command.Start(), log.Close()); err != nil {
		t.Fatal(err)
	}
	output = func() string {
		text, err := os.ReadFile(log.Name())
		if err != nil {
			t.Error(err)
		}
		return string(text)
	}
	t.Cleanup(func() {
		_ = command.Wait() // the test's context has ended, and killed it
		if text := output(); t.Failed() {
			t.Logf("%s:\n%s", command, text[max(0, len(text)-3000):])
		}
	})
	return output
}

// serve is background for a server: it returns once address accepts connections.
func serve(t testing.TB, address string, command *exec.Cmd) (output func() string) {
	t.Helper()
	output = background(t, command)
	eventually(t, command.Path+" to listen", func() bool {
		connection, err := net.Dial("tcp", address)
		return err == nil && connection.Close() == nil
	})
	return output
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// awsCLI runs the AWS CLI against endpoint and returns its answer as text.
func awsCLI(t testing.TB, endpoint string, args ...string) string {
	t.Helper()
	return strings.TrimSpace(string(succeed(t, program(t, endpoint, tool(t, "awscli/bin/aws"), append(args, "--output", "text")...))))
}

func wantIn(t testing.TB, text, want string) {
	t.Helper()
	if !strings.Contains(text, want) {
		t.Errorf("want %q in:\n%s", want, text)
	}
}
