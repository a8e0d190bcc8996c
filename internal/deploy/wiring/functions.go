package wiring

import (
	"time"

	"github.com/macwarden/macwarden/internal/fleet/operation"
)

// The functions' names.
const (
	Watcher           = "watcher"
	Dispatcher        = "dispatcher"
	WaitSteps         = "wait-steps"
	RelaunchSteps     = "relaunch-steps"
	RefreshSteps      = "refresh-steps"
	LifecycleSteps    = "lifecycle-steps"
	TerminationPolicy = "termination-policy"
)

// Functions lists every Lambda.
var Functions = []Function{
	{
		Name:        Watcher,
		Description: "Lists the hosts each minute, publishes what changed, and sweeps for work whose event was lost",
		// Below a minute, so that a run is over before the next one is due.
		Timeout:   55 * time.Second,
		MemoryMiB: 512,
		Grants: []Grant{
			findStack, keepRecords, announce, readFleet, startExecutions, wakeExecutions, releaseHosts, allocateHosts, tagNewHosts, replaceInResourceGroups, attendGroups, resizeGroups, expireRoots,
			readMetrics, suspendForResets, resumeAfterResets, offerTerminationPolicy,
		},
	},
	{
		Name:        Dispatcher,
		Description: "Turns events into executions, or wakes the ones that wait",
		Timeout:     2 * time.Minute,
		MemoryMiB:   256,
		Grants:      []Grant{keepRecords, announce, readFleet, startExecutions, wakeExecutions, keepDeadLetters, attendGroups},
	},
	{
		Name:        WaitSteps,
		Description: "The tasks of the wait-for-host state machine",
		Timeout:     5 * time.Minute,
		MemoryMiB:   256,
		Grants:      []Grant{keepRecords, announce, readFleet, startExecutions},
	},
	{
		Name:        RelaunchSteps,
		Description: "The tasks of the relaunch state machine",
		Timeout:     5 * time.Minute,
		MemoryMiB:   256,
		Grants: []Grant{
			keepRecords, announce, readFleet, startExecutions,
			changeInstances, useImages, launchInstances, changeAttachments, allocateHosts, changeResourceGroups, replaceInResourceGroups, tagResources, runDocuments,
			suspendForResets, retireMembers, changeTargets,
		},
	},
	{
		Name:        RefreshSteps,
		Description: "The tasks of the refresh state machine",
		Timeout:     5 * time.Minute,
		MemoryMiB:   512,
		Grants: []Grant{
			keepRecords, announce, readFleet, startExecutions, resizeGroups, changeGroups, changeTargets, completeHooks, changeTemplates,
			swapMembers, useImages, launchFromTemplates, allocateHosts, changeResourceGroups, tagResources, runDocuments,
		},
	},
	{
		Name:        LifecycleSteps,
		Description: "The tasks of the lifecycle state machine",
		Timeout:     5 * time.Minute,
		MemoryMiB:   256,
		Grants:      []Grant{keepRecords, announce, readFleet, startExecutions, completeHooks, runDocuments, nameMembers, addressMembers},
	},
	{
		Name:        TerminationPolicy,
		Description: "Picks the members on the oldest hosts when Auto Scaling scales a group in",
		Timeout:     3 * time.Second,
		// Memory buys CPU, which a cold start within Auto Scaling's two seconds needs.
		MemoryMiB: 1024,
		Grants:    []Grant{readHosts},
	},
}

// Machines lists every state machine.
var Machines = []Machine{
	{Name: operation.MachineWait, Function: WaitSteps},
	{Name: operation.MachineRelaunch, Function: RelaunchSteps},
	{Name: operation.MachineRefresh, Function: RefreshSteps},
	{Name: operation.MachineLifecycle, Function: LifecycleSteps},
}

// CommandPolicy is what a person needs for macwarden --engine aws. It changes
// nothing in EC2 by itself.
func CommandPolicy(s Stack) Policy {
	return policyOf(s, []Grant{findStack, readPrices, readMetrics, keepRecords, readFleet, startExecutions, wakeExecutions, stopExecutions})
}
