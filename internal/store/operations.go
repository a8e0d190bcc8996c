package store

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/hook"
	"github.com/macwarden/macwarden/internal/fleet/operation"
	"github.com/macwarden/macwarden/internal/fleet/relaunch"
	"github.com/macwarden/macwarden/internal/fleet/rollout/asg"
	"github.com/macwarden/macwarden/internal/fleet/rollout/standalone"
	"github.com/macwarden/macwarden/internal/fleet/wait"
)

// A record is an operation of any kind, as it is stored.
type record struct{ operation.Operation }

// errLaterRelease is for a record that would lose something if this version wrote it back.
var errLaterRelease = errors.New("a later macwarden wrote it")

func (r record) MarshalJSON() ([]byte, error) { return json.Marshal(r.Operation) }

func (r *record) UnmarshalJSON(data []byte) error {
	kind := kindOf(data)
	var hasPart func() bool
	switch kind.Machine() {
	case operation.MachineWait:
		op := new(wait.Operation)
		r.Operation, hasPart = op, func() bool { return op.Wait != nil }
	case operation.MachineRelaunch:
		op := new(relaunch.Operation)
		r.Operation, hasPart = op, func() bool { return op.Relaunch != nil }
	case operation.MachineRefresh:
		group, macs := new(asg.Operation), new(standalone.Operation)
		if r.Operation, hasPart = group, func() bool { return group.Refresh != nil || macs.Standalone != nil }; kind == operation.KindRollout {
			r.Operation = macs
		}
	case operation.MachineLifecycle:
		op := new(hook.Operation)
		r.Operation, hasPart = op, func() bool { return op.Lifecycle != nil }
	default:
		if kind == "" {
			return errors.New("it has no header")
		}
		return fmt.Errorf("%w, with the kind of operation %.40q", errLaterRelease, kind)
	}
	strict := json.NewDecoder(bytes.NewReader(data))
	strict.DisallowUnknownFields()
	unknown := strict.Decode(r.Operation)
	if _, end := strict.Token(); unknown != nil || !errors.Is(end, io.EOF) {
		if err := json.Unmarshal(data, r.Operation); err != nil {
			return err
		}
	}
	switch {
	case r.Head().Status == "" || !hasPart():
		return errors.New("it lacks its status, or the part for its kind")
	case unknown != nil:
		return fmt.Errorf("%w, with the %.80s", errLaterRelease, strings.TrimPrefix(unknown.Error(), "json: "))
	}
	return nil
}

// kindOf reads a record only as far as its kind, which comes near its start. It is empty if there is none.
func kindOf(data []byte) (kind operation.Kind) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	if start, _ := decoder.Token(); start != json.Delim('{') {
		return ""
	}
	for decoder.More() {
		var value json.RawMessage
		if key, _ := decoder.Token(); decoder.Decode(&value) != nil || key == "kind" {
			_ = json.Unmarshal(value, &kind) // Anything but a string is no kind.
			break
		}
	}
	return kind
}

func operationIn(row Row[record]) operation.Operation {
	row.Value.Head().Revision = row.Revision
	return row.Value.Operation
}

// Operation reads a record; nil if there is none.
func (s *Store) Operation(ctx context.Context, id fleet.OperationID) (operation.Operation, error) {
	row, err := s.operations.Get(ctx, string(id))
	if err != nil || !row.Exists() {
		return nil, err
	}
	return operationIn(row), nil
}

// Reread is Operation for a record that was read before. If nobody has written it since, it is not decoded again.
func (s *Store) Reread(ctx context.Context, op operation.Operation) (operation.Operation, error) {
	head := op.Head()
	item, err := s.operations.backend.Get(ctx, s.operations.kind, string(head.ID))
	if err == nil && item.Revision == head.Revision {
		return op, nil
	}
	row, err := s.operations.rowOf(string(head.ID), item, err)
	if err != nil || !row.Exists() {
		return nil, err
	}
	return operationIn(row), nil
}

// Operations reads every record that can be read, and lists the others.
func (s *Store) Operations(ctx context.Context) ([]operation.Operation, Skipped, error) {
	rows, skipped, err := s.operations.readable(ctx)
	operations := make([]operation.Operation, len(rows))
	for i, row := range rows {
		operations[i] = operationIn(row)
	}
	return operations, skipped, err
}

// Ended lists the operations of one type that have ended and that match, the last to end first.
func Ended[Op operation.Operation](ctx context.Context, s *Store, matches func(Op) bool) ([]Op, error) {
	all, _, err := s.Operations(ctx)
	var ended []Op
	for _, record := range all {
		if op, isType := record.(Op); isType && !op.Head().Running() && matches(op) {
			ended = append(ended, op)
		}
	}
	slices.SortStableFunc(ended, func(a, b Op) int { return b.Head().Ended.Compare(a.Head().Ended) })
	return ended, err
}

// Save writes a record, unless someone else has since it was read.
func (s *Store) Save(ctx context.Context, op operation.Operation, now time.Time) error {
	head := op.Head()
	head.Updated = now
	row := Row[record]{Key: string(head.ID), Revision: head.Revision, Value: record{op}, Expires: op.Expires()}
	if err := s.operations.Put(ctx, &row); err != nil {
		return fmt.Errorf("saving the record of operation %s: %w", head.ID, err)
	}
	head.Revision = row.Revision
	return nil
}

// Discard deletes the record of an operation that never began.
func (s *Store) Discard(ctx context.Context, op *operation.Header) error {
	return s.operations.Delete(ctx, Row[record]{Key: string(op.ID), Revision: op.Revision})
}

// Gone reports whether an operation's record has been deleted or moved away. A
// record is stored before anything names it, so nothing will come back for what
// such an operation held. A record that cannot be read is not gone.
func (s *Store) Gone(ctx context.Context, id fleet.OperationID) (bool, error) {
	op, err := s.Operation(ctx, id)
	if _, unreadable := errors.AsType[*Unreadable](err); unreadable {
		return false, nil
	}
	return err == nil && op == nil, err
}

// WhichAreGone lists those of some operations that are Gone.
func (s *Store) WhichAreGone(ctx context.Context, ids []fleet.OperationID) (gone []fleet.OperationID, err error) {
	for _, id := range ids {
		if isGone, err := s.Gone(ctx, id); err != nil {
			return nil, err
		} else if isGone {
			gone = append(gone, id)
		}
	}
	return gone, nil
}
