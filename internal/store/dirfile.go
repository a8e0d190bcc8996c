package store

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"syscall"
	"time"
)

const itemSuffix = ".json"

type itemFile struct {
	Format   int             `json:"format"`
	Kind     Kind            `json:"kind"`
	Key      string          `json:"key"`
	Revision string          `json:"revision"`
	Expires  time.Time       `json:"expires,omitzero"`
	Body     json.RawMessage `json:"body"`
}

var (
	unsafeInName   = regexp.MustCompile(`[^a-z0-9-]`)
	windowsDevices = regexp.MustCompile(`^(con|prn|aux|nul|com\d|lpt\d)$`)
)

// fileName keeps a plain name, and otherwise adds a hash to its safe part. So
// no key leaves the folder, and none collides on a disk that ignores case.
func fileName(key string) string {
	const longest = 64
	safe := unsafeInName.ReplaceAllString(key, "-")
	if safe == key && key != "" && len(key) <= longest && !windowsDevices.MatchString(key) {
		return key
	}
	hash := sha256.Sum256([]byte(key))
	return fmt.Sprintf("%s_%x", safe[:min(len(safe), longest)], hash[:12])
}

func readItem(path string) (Item, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return Item{}, ErrNotFound
	} else if err != nil {
		return Item{}, fmt.Errorf("cannot read a state file: %w", err)
	}
	// The parser's own error is left out: it may quote user data.
	var file itemFile
	damaged := json.Unmarshal(data, &file) != nil || file.Revision == "" || file.Body == nil
	if damaged && file.Format <= FormatVersion {
		return Item{}, fmt.Errorf("the state file %s is damaged, and was left as it is; restore it, or move it away to forget what it held", path)
	}
	if err := checkFormat(file.Format); err != nil {
		return Item{}, fmt.Errorf("cannot use the state file %s: %w", path, err)
	}
	return Item{Kind: file.Kind, Key: file.Key, Revision: file.Revision, Expires: file.Expires, Body: file.Body}, nil
}

// writeItem leaves the old file or the new one, whenever the power fails. The
// caller holds the lock, so one temporary name serves and no leftovers pile up.
func writeItem(path string, item Item) error {
	data, err := json.Marshal(itemFile{FormatVersion, item.Kind, item.Key, item.Revision, item.Expires, item.Body})
	if err != nil {
		return errors.New("the item is not JSON")
	}
	temporary := filepath.Join(filepath.Dir(path), ".writing")
	file, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(append(data, '\n'))
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return errors.Join(err, os.Remove(temporary))
	}
	if err := os.Rename(temporary, path); err != nil {
		return err
	}
	return syncFolder(filepath.Dir(path))
}

func syncFolder(path string) error {
	if runtime.GOOS == "windows" { // which cannot, and journals renames itself
		return nil
	}
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	defer folder.Close()
	// Some shared and network file systems do not offer it.
	if err := folder.Sync(); !errors.Is(err, errors.ErrUnsupported) && !errors.Is(err, syscall.EINVAL) {
		return err
	}
	return nil
}
