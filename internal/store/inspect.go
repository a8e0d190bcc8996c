package store

import (
	"context"
	"errors"
)

// A Problem is an unreadable item, and whether work goes on without it.
type Problem struct {
	*Unreadable
	Harmless bool
}

type inspector interface {
	inspect(ctx context.Context) ([]Problem, error)
}

func (t Table[Value]) inspect(ctx context.Context) ([]Problem, error) {
	_, skipped, err := t.readable(ctx)
	problems := make([]Problem, len(skipped))
	for i, item := range skipped {
		problems[i] = Problem{item, item.Damaged && t.tolerance == disposable}
	}
	return problems, err
}

// Inspect reads every item, and lists those that cannot be used.
func (s *Store) Inspect(ctx context.Context) (problems []Problem, err error) {
	for _, table := range []inspector{
		s.operations, s.Locks, s.Latest, s.Cancellations, s.Approvals, s.Claims, s.Waiters, s.Hosts, s.Recoveries,
		s.ResourceGroups, s.Budgets, s.Boots, s.AutoRefreshes, s.DNSRecords, s.Measurements, s.Ledger, s.Switches, s.Notices,
		s.Settings, s.Leases,
	} {
		found, failure := table.inspect(ctx)
		problems, err = append(problems, found...), errors.Join(err, failure)
	}
	return problems, err
}
