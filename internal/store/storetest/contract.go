// Package storetest is the contract that every store.Backend must meet.
package storetest

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/macwarden/macwarden/internal/store"
)

// Run checks a backend. Each check gets an empty one from open.
func Run(t *testing.T, open func(t *testing.T) store.Backend) {
	for name, check := range map[string]func(subject){
		"an item comes back as it was stored":  roundTrip,
		"a write needs the stored revision":    conditionalPut,
		"a delete needs the stored revision":   conditionalDelete,
		"any key works, and lists are ordered": oddKeys,
		"large items are listed over pages":    largeItems,
		"racing writers lose no update":        racingWriters,
	} {
		t.Run(name, func(t *testing.T) { check(subject{t, open(t)}) })
	}
}

// wholeBodies spares cmp a reflective walk over each byte.
var wholeBodies = cmp.Comparer(bytes.Equal)

type subject struct {
	*testing.T
	backend store.Backend
}

func (s subject) put(item store.Item) store.Item {
	s.Helper()
	var err error
	if item.Revision, err = s.backend.Put(s.Context(), item); err != nil || item.Revision == "" {
		s.Fatalf("putting %q gave revision %q, %v", item.Key, item.Revision, err)
	}
	return item
}

func (s subject) wantError(err, want error) {
	s.Helper()
	if !errors.Is(err, want) {
		s.Fatalf("got %v, want %v", err, want)
	}
}

func (s subject) wantItems(kind store.Kind, want ...store.Item) {
	s.Helper()
	listed, err := s.backend.List(s.Context(), kind)
	if diff := cmp.Diff(want, listed, wholeBodies); err != nil || diff != "" {
		s.Fatalf("List: %v\n%.2000s", err, diff)
	}
	for _, item := range want {
		got, err := s.backend.Get(s.Context(), kind, item.Key)
		if diff := cmp.Diff(item, got, wholeBodies); err != nil || diff != "" {
			s.Fatalf("Get: %v\n%.2000s", err, diff)
		}
	}
}

func lock(key, body string) store.Item { return store.Item{Kind: "lock", Key: key, Body: []byte(body)} }

func roundTrip(s subject) {
	_, err := s.backend.Get(s.Context(), "lock", "a")
	s.wantError(err, store.ErrNotFound)
	s.wantItems("lock")
	first := s.put(lock("a", `{"n":12345678901234567890,"s":"é"}`))
	other := s.put(store.Item{Kind: "waiter", Key: "a", Body: []byte(`[]`), Expires: time.Date(2200, 1, 2, 3, 4, 5, 0, time.UTC)})
	s.wantItems("lock", first)
	s.wantItems("waiter", other)
	other.Expires = time.Time{}
	s.wantItems("waiter", s.put(other))
}

func conditionalPut(s subject) {
	first := s.put(lock("a", "1"))
	second := s.put(first)
	absent := first
	absent.Key = "b"
	for _, stale := range []store.Item{lock("a", "1"), first, absent} {
		_, err := s.backend.Put(s.Context(), stale)
		s.wantError(err, store.ErrConflict)
	}
	s.wantItems("lock", second)
}

func conditionalDelete(s subject) {
	remove := func(revision string) error { return s.backend.Delete(s.Context(), "lock", "a", revision) }
	s.wantError(remove("never"), nil)
	first := s.put(lock("a", "1"))
	s.wantError(remove("another"), store.ErrConflict)
	s.wantError(remove(""), store.ErrConflict)
	s.wantError(remove(first.Revision), nil)
	s.wantError(remove(first.Revision), nil)
	s.wantItems("lock")
	again := s.put(lock("a", "1"))
	s.wantError(remove(first.Revision), store.ErrConflict)
	s.wantItems("lock", again)
}

func oddKeys(s subject) {
	var items []store.Item
	for _, key := range []string{"ci", "CI", "../../up", "a/b", "a-b", `a\b:*?`, "..", "nul", " ", "ビルド", strings.Repeat("x", 300), strings.Repeat("x", 301)} {
		items = append(items, s.put(lock(key, "1")))
	}
	slices.SortFunc(items, func(a, b store.Item) int { return strings.Compare(a.Key, b.Key) })
	s.wantItems("lock", items...)
}

func largeItems(s subject) {
	items := []store.Item{s.put(lock("0", `"`+strings.Repeat("compressible ", 80_000)+`"`))}
	for i := 1; i <= 7; i++ {
		var noise strings.Builder
		for noise.Len() < 300_000 {
			noise.WriteString(rand.Text())
		}
		items = append(items, s.put(lock(strconv.Itoa(i), `"`+noise.String()+`"`)))
	}
	s.wantItems("lock", items...)
}

func racingWriters(s subject) {
	const writers, each = 4, 5
	s.put(lock("count", "0"))
	increment := func() error {
		item, err := s.backend.Get(s.Context(), "lock", "count")
		if err != nil {
			return err
		}
		n, err := strconv.Atoi(string(item.Body))
		if err != nil {
			return err
		}
		item.Body = fmt.Append(nil, n+1)
		_, err = s.backend.Put(s.Context(), item)
		return err
	}
	var group sync.WaitGroup
	for range writers {
		group.Go(func() {
			for done := 0; done < each; {
				if err := increment(); err == nil {
					done++
				} else if !errors.Is(err, store.ErrConflict) {
					s.Error(err)
					return
				}
			}
		})
	}
	group.Wait()
	if item, err := s.backend.Get(s.Context(), "lock", "count"); err != nil || string(item.Body) != strconv.Itoa(writers*each) {
		s.Errorf("counted to %s, %v", item.Body, err)
	}
}
