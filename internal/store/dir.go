package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// Dir is a Backend and Leases in a folder that only its user can read, with
// one file for each item. Several processes may use it at once. Nothing is
// created until the first write.
type Dir struct{ root string }

// OpenDir returns the store in the folder at path, which need not exist yet.
func OpenDir(path string) (*Dir, error) {
	if path == "" {
		return nil, errors.New("the state folder has no path")
	}
	root, err := filepath.Abs(path)
	if err != nil {
		return nil, fmt.Errorf("state folder %s: %w", path, err)
	}
	switch info, err := os.Stat(root); {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return nil, fmt.Errorf("cannot use the state folder: %w", err)
	case !info.IsDir():
		return nil, fmt.Errorf("the state folder %s is a file", root)
	}
	return &Dir{root: root}, nil
}

// Path returns the folder's absolute path.
func (d *Dir) Path() string { return d.root }

func (d *Dir) folder(kind Kind) string { return filepath.Join(d.root, fileName(string(kind))) }

func (d *Dir) file(kind Kind, key string) string {
	return filepath.Join(d.folder(kind), fileName(key)+itemSuffix)
}

// Get implements Backend.
func (d *Dir) Get(ctx context.Context, kind Kind, key string) (Item, error) {
	unlock, err := d.lockForReading(ctx)
	if err != nil {
		return Item{}, err
	}
	defer unlock()
	return readItem(d.file(kind, key))
}

// List implements Backend. It is also when expired items are removed.
func (d *Dir) List(ctx context.Context, kind Kind) ([]Item, error) {
	unlock, err := d.lockForReading(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	entries, err := os.ReadDir(d.folder(kind))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("cannot read the state folder: %w", err)
	}
	var items []Item
	for _, entry := range entries {
		// File managers and editors leave files of their own, such as ._x.json.
		if !strings.HasSuffix(entry.Name(), itemSuffix) || strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		path := filepath.Join(d.folder(kind), entry.Name())
		item, err := readItem(path)
		switch {
		case errors.Is(err, ErrNotFound):
		case err != nil:
			return nil, err
		case path != d.file(kind, item.Key): // someone's copy, which Get would never find
		case !item.Expires.IsZero() && item.Expires.Before(time.Now()):
			_ = os.Remove(path) // housekeeping: the next List tries again
		default:
			items = append(items, item)
		}
	}
	slices.SortFunc(items, func(a, b Item) int { return cmp.Compare(a.Key, b.Key) })
	return items, nil
}

// Put implements Backend.
func (d *Dir) Put(ctx context.Context, item Item) (string, error) {
	if err := d.create(d.folder(item.Kind)); err != nil {
		return "", err
	}
	unlock, err := d.lock(ctx)
	if err != nil {
		return "", err
	}
	defer unlock()
	path := d.file(item.Kind, item.Key)
	stored, err := readItem(path)
	if err != nil && !errors.Is(err, ErrNotFound) {
		return "", err
	}
	if stored.Revision != item.Revision {
		return "", ErrConflict
	}
	item.Revision = newRevision()
	if err := writeItem(path, item); err != nil {
		return "", fmt.Errorf("cannot write the state file %s: %w", path, err)
	}
	return item.Revision, nil
}

// Delete implements Backend.
func (d *Dir) Delete(ctx context.Context, kind Kind, key, revision string) error {
	unlock, err := d.lockForReading(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	path := d.file(kind, key)
	switch stored, err := readItem(path); {
	case errors.Is(err, ErrNotFound):
		return nil
	case err != nil:
		return err
	case stored.Revision != revision:
		return ErrConflict
	}
	if err := os.Remove(path); err != nil {
		return fmt.Errorf("cannot remove a state file: %w", err)
	}
	return syncFolder(filepath.Dir(path))
}

// Acquire implements Leases with a file lock, which the system drops when the
// process dies.
func (d *Dir) Acquire(operationID string) (func(), error) {
	folder := filepath.Join(d.root, ".leases")
	if err := d.create(folder); err != nil {
		return nil, err
	}
	// Taking and removing a lease file happen under the folder's lock. Otherwise
	// one process could lock a file that another has just unlinked.
	unlock, err := d.lock(context.Background())
	if err != nil {
		return nil, err
	}
	defer unlock()
	lease := flock.New(filepath.Join(folder, fileName(operationID)))
	if acquired, err := lease.TryLock(); err != nil {
		return nil, fmt.Errorf("cannot lock %s: %w", lease.Path(), err)
	} else if !acquired {
		return nil, ErrConflict
	}
	return func() {
		unlock, err := d.lock(context.Background())
		held := lease.Locked()
		_ = lease.Unlock() // at worst it ends with the process
		if err == nil {
			if held {
				_ = os.Remove(lease.Path()) // an unlocked leftover means nothing
			}
			unlock()
		}
	}, nil
}

// create leaves the mode of an existing root alone, since it may be a folder
// that the user shares; what is below it is private either way.
func (d *Dir) create(folder string) error {
	if _, err := os.Stat(folder); err == nil {
		return nil
	}
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return fmt.Errorf("cannot create the state folder: %w", err)
	}
	return syncFolder(d.root)
}

// lock is taken by readers too, because Windows cannot replace an open file.
func (d *Dir) lock(ctx context.Context) (unlock func(), err error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	lock := flock.New(filepath.Join(d.root, ".lock"))
	if _, err := lock.TryLockContext(ctx, 2*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("another macwarden process, perhaps a suspended one, holds %s: %w", lock.Path(), err)
	} else if err != nil {
		return nil, fmt.Errorf("cannot lock the state folder: %w", err)
	}
	return func() { _ = lock.Unlock() }, nil
}

// lockForReading does not create a folder that nobody has written to.
func (d *Dir) lockForReading(ctx context.Context) (unlock func(), err error) {
	if unlock, err = d.lock(ctx); errors.Is(err, fs.ErrNotExist) {
		return func() {}, nil
	}
	return unlock, err
}
