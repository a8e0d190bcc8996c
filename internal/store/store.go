package store

import (
	"time"

	"github.com/macwarden/macwarden/internal/config"
	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/capacity"
	"github.com/macwarden/macwarden/internal/fleet/capacity/sizing"
	"github.com/macwarden/macwarden/internal/fleet/operation"
	"github.com/macwarden/macwarden/internal/fleet/override"
	"github.com/macwarden/macwarden/internal/fleet/relaunch"
	"github.com/macwarden/macwarden/internal/fleet/rollout"
	"github.com/macwarden/macwarden/internal/fleet/rollout/asg"
	"github.com/macwarden/macwarden/internal/fleet/usage"
)

// A Store is a Backend with a typed table for each kind of item.
type Store struct {
	// Locks name the running operation on each target. Every running operation has one.
	Locks Table[Lock]
	// Latest names the last operation on each target that got past its checks.
	Latest Table[fleet.OperationID]
	// Cancellations ask operations to wind down. They are kept apart from the
	// record, which only its own execution writes.
	Cancellations Table[operation.Cancellation]
	// Approvals are by operation, and kept apart for the same reason.
	Approvals Table[rollout.Approval]
	// Claims name the operation that is counting on each host.
	Claims  Table[fleet.OperationID]
	Waiters Table[fleet.Waiter]
	Hosts   Table[fleet.HostHistory]
	// Recoveries are by instance id, Budgets by pool and Boots by image.
	Recoveries     Table[relaunch.RecoveryState]
	ResourceGroups Table[override.ResourceGroup]
	Budgets        Table[capacity.Budget]
	Boots          Table[relaunch.Boots]
	// AutoRefreshes are by group, and DNSRecords by zone and name.
	AutoRefreshes Table[asg.AutoRefreshState]
	DNSRecords    Table[fleet.DNSRecord]
	// Measurements are by account, Region and instance type.
	Measurements Table[fleet.Measurements]
	// Ledger has an entry for every host that was bought or released.
	Ledger Table[capacity.Entry]
	// Capacities are by group.
	Capacities Table[sizing.State]
	// Usage holds what each host was doing, by day.
	Usage Table[usage.Day]
	// Switches hold since when each has been on.
	Switches Table[time.Time]
	// Notices hold when each was given, so that people are told a thing once.
	Notices Table[time.Time]
	// Settings hold those that were applied without a deployment.
	Settings Table[config.Applied]
	// Leases are by operation, for those that embedded engines run with their records in a table.
	Leases Table[Lease]

	// Private is set for the embedded engine, which cannot count on a watcher to sweep its records, or on a stack to see them.
	Private bool

	operations Table[record]
}

// PauseSwitch holds back all work that nobody asked for.
const PauseSwitch = "pause"

// A Lock keeps other operations off a target.
type Lock struct {
	Operation fleet.OperationID `json:"operationId"`
	Kind      operation.Kind    `json:"kind"`
	Target    string            `json:"target"`
}

// A Lease says that a process on some machine is running an operation. The process has to renew it.
type Lease struct {
	Until time.Time `json:"until"`
	// Holder is drawn by each process that takes the lease.
	Holder string `json:"holder"`
}

// New gives a backend's items their types. The kinds' names are part of the stored format.
func New(backend Backend) *Store {
	return &Store{
		Locks:          Table[Lock]{backend: backend, kind: "lock", tolerance: skipInLists},
		Latest:         Table[fleet.OperationID]{backend: backend, kind: "latest", tolerance: skipInLists},
		Cancellations:  Table[operation.Cancellation]{backend: backend, kind: "cancellation", tolerance: disposable},
		Approvals:      Table[rollout.Approval]{backend: backend, kind: "approval", tolerance: disposable},
		Claims:         Table[fleet.OperationID]{backend: backend, kind: "claim", tolerance: skipInLists},
		Waiters:        Table[fleet.Waiter]{backend: backend, kind: "waiter"},
		Hosts:          Table[fleet.HostHistory]{backend: backend, kind: "sighting", tolerance: disposable},
		Recoveries:     Table[relaunch.RecoveryState]{backend: backend, kind: "ward"},
		ResourceGroups: Table[override.ResourceGroup]{backend: backend, kind: "loan", tolerance: skipInLists},
		Budgets:        Table[capacity.Budget]{backend: backend, kind: "budget"},
		Boots:          Table[relaunch.Boots]{backend: backend, kind: "boots", tolerance: disposable},
		AutoRefreshes:  Table[asg.AutoRefreshState]{backend: backend, kind: "rollout"},
		DNSRecords:     Table[fleet.DNSRecord]{backend: backend, kind: "record"},
		Measurements:   Table[fleet.Measurements]{backend: backend, kind: "observed", tolerance: disposable},
		Ledger:         Table[capacity.Entry]{backend: backend, kind: "ledger", tolerance: skipInLists},
		Capacities:     Table[sizing.State]{backend: backend, kind: "capacity"},
		Usage:          Table[usage.Day]{backend: backend, kind: "usage", tolerance: disposable},
		Switches:       Table[time.Time]{backend: backend, kind: "switch"},
		Notices:        Table[time.Time]{backend: backend, kind: "notice", tolerance: disposable},
		Settings:       Table[config.Applied]{backend: backend, kind: "settings", tolerance: disposable},
		Leases:         Table[Lease]{backend: backend, kind: "lease", tolerance: disposable},
		operations:     Table[record]{backend: backend, kind: "operation", whole: func(row Row[record]) bool { return string(row.Value.Head().ID) == row.Key }},
	}
}

// WithPrivateWatch returns the store with its waiters and host histories in memory.
// On a laptop each process has a watcher of its own, which can wake only its
// own execution, and whose history of hosts means nothing after it has gone.
func (s Store) WithPrivateWatch() *Store {
	private := New(NewMemory())
	s.Waiters, s.Hosts, s.Private = private.Waiters, private.Hosts, true
	return &s
}
