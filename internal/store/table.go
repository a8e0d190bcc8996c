package store

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"
)

// A Table is the items of one kind.
type Table[Value any] struct {
	backend   Backend
	kind      Kind
	tolerance tolerance
	// whole, if set, tells a sound row from one that is only valid JSON.
	whole func(Row[Value]) bool
}

// A Row is an item, decoded.
type Row[Value any] struct {
	Key      string
	Revision string
	Value    Value
	Expires  time.Time
}

// Exists reports whether the row was found in the store.
func (r Row[Value]) Exists() bool { return r.Revision != "" }

func (t Table[Value]) decode(item Item) (Row[Value], *Unreadable) {
	row := Row[Value]{Key: item.Key, Revision: item.Revision, Expires: item.Expires}
	switch err := unmarshal(item.Body, &row.Value); {
	case errors.Is(err, errLaterRelease):
		return Row[Value]{}, tooNew(t.kind, item.Key, t.backend.Place(t.kind, item.Key), err)
	case err != nil, t.whole != nil && !t.whole(row):
		return Row[Value]{}, damaged(t.kind, item.Key, t.backend.Place(t.kind, item.Key), item.Revision)
	}
	return row, nil
}

// Get reads a row. One that does not exist has its key and a zero value, ready to be Put.
func (t Table[Value]) Get(ctx context.Context, key string) (Row[Value], error) {
	item, err := t.backend.Get(ctx, t.kind, key)
	return t.rowOf(key, item, err)
}

// rowOf makes a row of the backend's answer to a Get.
func (t Table[Value]) rowOf(key string, item Item, err error) (row Row[Value], _ error) {
	problem, _ := errors.AsType[*Unreadable](err)
	if err == nil {
		row, problem = t.decode(item)
	}
	switch {
	case errors.Is(err, ErrNotFound):
		return Row[Value]{Key: key}, nil
	case problem == nil:
		return row, err
	case problem.Damaged && t.tolerance == disposable:
		return Row[Value]{Key: key, Revision: problem.revision}, nil
	}
	return row, problem
}

// List reads every row, in order of key.
func (t Table[Value]) List(ctx context.Context) ([]Row[Value], error) {
	rows, skipped, err := t.readable(ctx)
	for _, item := range skipped {
		switch {
		case !item.Damaged, t.tolerance == strict:
			return nil, item
		case t.tolerance == disposable && item.Key != "":
			rows = append(rows, Row[Value]{Key: item.Key, Revision: item.revision})
		}
	}
	slices.SortFunc(rows, func(a, b Row[Value]) int { return cmp.Compare(a.Key, b.Key) })
	return rows, err
}

// readable parts the rows from the items that cannot be used.
func (t Table[Value]) readable(ctx context.Context) (rows []Row[Value], skipped Skipped, err error) {
	items, err := t.backend.List(ctx, t.kind)
	if err != nil && !errors.As(err, &skipped) {
		return nil, nil, err
	}
	for _, item := range items {
		if row, problem := t.decode(item); problem != nil {
			skipped = append(skipped, problem)
		} else {
			rows = append(rows, row)
		}
	}
	return rows, skipped, nil
}

// Put writes a row and updates its revision, or returns ErrConflict.
func (t Table[Value]) Put(ctx context.Context, row *Row[Value]) error {
	body, err := marshal(&row.Value)
	if err != nil {
		return err
	}
	revision, err := t.backend.Put(ctx, Item{Kind: t.kind, Key: row.Key, Revision: row.Revision, Body: body, Expires: row.Expires})
	if err == nil {
		row.Revision = revision
	}
	return err
}

// Delete removes a row as it was read. One that has since been rewritten
// belongs to its new writer, and stays.
func (t Table[Value]) Delete(ctx context.Context, row Row[Value]) error {
	if !row.Exists() {
		return nil
	}
	if err := t.backend.Delete(ctx, t.kind, row.Key, row.Revision); !errors.Is(err, ErrConflict) {
		return err
	}
	return nil
}

// Remove deletes whatever a key holds.
func (t Table[Value]) Remove(ctx context.Context, key string) error {
	row, err := t.Get(ctx, key)
	if err != nil {
		return err
	}
	return t.Delete(ctx, row)
}

// Update reads a row, lets change alter it, and writes it if change returns
// true. It begins again if another writer came between.
func (t Table[Value]) Update(ctx context.Context, key string, change func(*Row[Value]) bool) (Row[Value], error) {
	const mostTries = 20
	for try := 1; ; try++ {
		row, err := t.Get(ctx, key)
		if err != nil || !change(&row) {
			return row, err
		}
		if err := t.Put(ctx, &row); !errors.Is(err, ErrConflict) || try == mostTries {
			return row, err
		}
	}
}

// Set writes a value over whatever a key holds.
func (t Table[Value]) Set(ctx context.Context, key string, value Value, expires time.Time) error {
	_, err := t.Update(ctx, key, func(row *Row[Value]) bool {
		row.Value, row.Expires = value, expires
		return true
	})
	return err
}

// ByKey turns what List returns into a map.
func ByKey[Value any](rows []Row[Value], err error) (map[string]Row[Value], error) {
	keyed := make(map[string]Row[Value], len(rows))
	for _, row := range rows {
		keyed[row.Key] = row
	}
	return keyed, err
}

// Create writes a value unless the key holds one, and returns the row that stands.
func (t Table[Value]) Create(ctx context.Context, key string, value Value) (Row[Value], error) {
	return t.Update(ctx, key, func(row *Row[Value]) bool {
		if !row.Exists() {
			row.Value = value
		}
		return !row.Exists()
	})
}

// unmarshal and marshal spare an operation's record, which is large, the further passes that encoding/json would make over its text.
func unmarshal[Value any](body []byte, value *Value) error {
	if own, ok := any(value).(*record); ok {
		return own.UnmarshalJSON(body)
	}
	return json.Unmarshal(body, value)
}

func marshal[Value any](value *Value) ([]byte, error) {
	if own, ok := any(value).(*record); ok {
		return own.MarshalJSON()
	}
	return json.Marshal(value)
}
