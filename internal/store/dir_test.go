package store_test

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/macwarden/macwarden/internal/store"
	"github.com/macwarden/macwarden/internal/store/storetest"
)

func openDir(t *testing.T, path string) *store.Dir {
	t.Helper()
	dir, err := store.OpenDir(path)
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

func newDir(t *testing.T) *store.Dir { return openDir(t, filepath.Join(t.TempDir(), "state")) }

func putLock(t *testing.T, dir *store.Dir, expires time.Time) (path string) {
	t.Helper()
	if _, err := dir.Put(t.Context(), store.Item{Kind: "lock", Key: "a", Body: []byte("1"), Expires: expires}); err != nil {
		t.Fatal(err)
	}
	return filepath.Join(dir.Path(), "lock", "a.json")
}

func TestMemoryMeetsTheContract(t *testing.T) {
	storetest.Run(t, func(*testing.T) store.Backend { return store.NewMemory() })
}

func TestDirMeetsTheContract(t *testing.T) {
	storetest.Run(t, func(t *testing.T) store.Backend { return newDir(t) })
}

func TestReadingCreatesNoFolder(t *testing.T) {
	dir := newDir(t)
	_, getErr := dir.Get(t.Context(), "lock", "a")
	_, listErr := dir.List(t.Context(), "lock")
	if _, err := os.Stat(dir.Path()); !errors.Is(err, fs.ErrNotExist) || !errors.Is(getErr, store.ErrNotFound) || listErr != nil {
		t.Errorf("Stat: %v, Get: %v, List: %v", err, getErr, listErr)
	}
}

func TestStateIsPrivateToItsUser(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no mode bits")
	}
	file := putLock(t, newDir(t), time.Time{})
	for path, want := range map[string]fs.FileMode{file: 0o600, filepath.Dir(file): 0o700, filepath.Dir(filepath.Dir(file)): 0o700} {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm() != want {
			t.Errorf("%s: %v, %v", path, info, err)
		}
	}
}

func TestAFileThatCannotBeUnderstoodIsNamedAndKept(t *testing.T) {
	for content, want := range map[string]string{
		``:                          "damaged",
		`{"format":1,"body":{"sec`:  "damaged",
		`{"revision":"a","body":1}`: "damaged",
		`{"format":2,"key":[]}`:     "upgrade macwarden",
	} {
		dir := newDir(t)
		path := putLock(t, dir, time.Time{})
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		_, getErr := dir.Get(t.Context(), "lock", "a")
		_, listErr := dir.List(t.Context(), "lock")
		_, putErr := dir.Put(t.Context(), store.Item{Kind: "lock", Key: "a", Body: []byte("2")})
		for _, err := range []error{getErr, listErr, putErr, dir.Delete(t.Context(), "lock", "a", "")} {
			if err == nil || !strings.Contains(err.Error(), path) || !strings.Contains(err.Error(), want) {
				t.Errorf("%q: got %v, want %s", content, err, want)
			}
		}
		if kept, _ := os.ReadFile(path); string(kept) != content {
			t.Errorf("%q became %q", content, kept)
		}
	}
}

func TestListingRemovesWhatHasExpired(t *testing.T) {
	dir := newDir(t)
	path := putLock(t, dir, time.Now().Add(-time.Minute))
	items, err := dir.List(t.Context(), "lock")
	if _, statErr := os.Stat(path); len(items) != 0 || err != nil || !errors.Is(statErr, fs.ErrNotExist) {
		t.Errorf("listed %v, %v; Stat: %v", items, err, statErr)
	}
}

func TestALeaseEndsWithItsProcess(t *testing.T) {
	if path := os.Getenv("LEASE_HOLDER_FOLDER"); path != "" {
		release, err := openDir(t, path).Acquire("op")
		fmt.Println("holding", err)
		_, _ = io.Copy(io.Discard, os.Stdin)
		release()
		return
	}
	dir := newDir(t)
	holder := exec.CommandContext(t.Context(), os.Args[0], "-test.run", t.Name())
	holder.Env = append(os.Environ(), "LEASE_HOLDER_FOLDER="+dir.Path())
	_, stdinErr := holder.StdinPipe()
	stdout, stdoutErr := holder.StdoutPipe()
	if err := errors.Join(stdinErr, stdoutErr, holder.Start()); err != nil {
		t.Fatal(err)
	}
	if line, err := bufio.NewReader(stdout).ReadString('\n'); line != "holding <nil>\n" {
		t.Fatal(line, err)
	}
	if _, err := dir.Acquire("op"); !errors.Is(err, store.ErrConflict) {
		t.Errorf("while its holder lives: %v", err)
	}
	if err := holder.Process.Kill(); err != nil || holder.Wait() == nil {
		t.Fatal("the holder was not killed:", err)
	}
	for range 2 {
		release, err := dir.Acquire("op")
		if err != nil {
			t.Fatal(err)
		}
		if _, err := dir.Acquire("op"); !errors.Is(err, store.ErrConflict) {
			t.Errorf("within one process: %v", err)
		}
		release()
	}
}
