package main

import (
	"slices"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/job"
	"github.com/macwarden/macwarden/internal/fleet/operation"
	"github.com/macwarden/macwarden/internal/fleet/rollout"
)

// A workflow is what sets one state machine apart. All of them pause, retry,
// wind down and end in the same way.
type workflow struct {
	comment string
	steps   []step
	// routes are phases that usually follow one another.
	routes [][]operation.Phase
}

// A step is the task that works on a phase.
type step struct {
	phase operation.Phase
	waits waits
	// next are the usual phases to follow, besides those of the routes. Any
	// other can follow too, for one more state transition.
	next    []operation.Phase
	comment string
}

// waits says what a task may ask to wait for. To ask for anything else ends the execution as Abandoned.
type waits int

const (
	never waits = iota
	pauses
	pausesOrAwaitsHost
)

func to(phases ...operation.Phase) []operation.Phase { return phases }

const givesBack = "Puts back the settings that the operation changed, takes its tag off, closes the record and frees the lock."

var workflows = map[string]workflow{
	operation.MachineWait: {
		comment: `Ends once hosts are ready for a launch. Input: {"hostId":"h-..."}.`,
		steps: []step{
			{operation.PhaseCheck, never, to(operation.PhaseReadHosts), "Validates the input and opens the record."},
			{operation.PhaseReadHosts, pausesOrAwaitsHost, to(operation.PhaseFinish), "Reads the hosts, and holds a free one until it has stayed so for the settle time."},
			{operation.PhaseFinish, never, nil, "Closes the record."},
		},
	},
	operation.MachineRelaunch: {
		comment: `Changes, starts or parks one instance, waiting for a host where it must. Input: {"instanceId":"i-..."}.`,
		routes:  routesOf(fleet.Swap, fleet.Move, fleet.Replace, fleet.Surge),
		steps: []step{
			{operation.PhaseCheck, never, to(operation.PhaseSaveSpec), "Takes the lock, runs every check, and chooses the strategy. Nothing is changed."},
			{operation.PhaseSaveSpec, pauses, to(operation.PhaseReboot), "With the launch specification in the record, tags the instance so that other operations keep off."},
			{operation.PhaseAllocate, pauses, nil, "Buys a host, within the stated consent, before anything is taken down."},
			{operation.PhaseDrain, pauses, to(operation.PhaseUndrain), "Runs the drain document, so that running builds can finish."},
			{operation.PhaseSwap, pauses, nil, "Replaces the root volume in place, which needs no scrub."},
			{operation.PhaseReboot, never, to(operation.PhaseHealth), "Gives a hung Mac one reboot before it is moved."},
			{operation.PhaseStop, pauses, to(operation.PhaseTidy), "Stops the instance. Its host begins to scrub."},
			{operation.PhaseTerminate, pauses, nil, "Makes volumes and interfaces outlive the instance, terminates it, and waits until they are free."},
			{operation.PhaseFindHost, pausesOrAwaitsHost, nil, "Reads the allowed hosts and claims the first that is ready."},
			{operation.PhaseLaunch, pauses, to(operation.PhaseFindHost), "Launches the successor with a stored token. A refusal leads back to FindHost."},
			{operation.PhaseAttach, pauses, nil, "Gives the successor the data volumes."},
			{operation.PhaseStart, pauses, to(operation.PhaseFindHost), "Sets the type and host of the stopped instance, and starts it. A refusal leads back to FindHost."},
			{operation.PhaseHealth, pauses, to(operation.PhaseRollBack), "Waits for status checks, and for the ready document if there is one."},
			{operation.PhaseRollBack, never, to(operation.PhaseSwap, operation.PhaseStop, operation.PhaseTerminate, operation.PhaseTidy), "Chooses the best way back that is left: the kept root volume, the old image, or the old type and host."},
			{operation.PhaseUndrain, pauses, to(operation.PhaseTidy), "Puts an instance that was drained and then not changed back to work."},
			{operation.PhaseTidy, pauses, to(operation.PhaseFinish), "Restores DeleteOnTermination and the root's settings, and tags or deletes the old root."},
			{operation.PhaseFinish, pauses, nil, givesBack},
		},
	},
	operation.MachineRefresh: {
		comment: `Brings the members of an Auto Scaling group up to date, or the standalone Macs with some tags. Input: {"groupName":"..."}, or {"tags":{"KEY":"VALUE"},"imageId":"ami-..."}.`,
		steps: []step{
			{operation.PhaseCheck, never, to(operation.PhaseSaveSpec, operation.PhaseFinish), "Takes the lock, fixes the target, judges each member's drift, and refuses what cannot succeed. Only then does it cancel a native refresh that it is to carry on."},
			{operation.PhaseSaveSpec, pauses, to(operation.PhaseAllocate, operation.PhasePrepare), "With the group's size and template in the record, tags the group so that other operations keep off."},
			{operation.PhaseAllocate, pauses, to(operation.PhasePrepare), "Buys the hosts that the rollout has reached, within the stated consent."},
			{operation.PhasePrepare, pauses, to(operation.PhaseRoll), "Holds the group to a version that launches the aim, or the old image until the canary has passed, and suspends the processes that would interfere."},
			{operation.PhaseRoll, pausesOrAwaitsHost, to(operation.PhaseAllocate, operation.PhasePrepare, operation.PhaseRollBack, operation.PhaseTidy), "Moves every member as far forward as the floor and the hosts allow: drain, swap or replace, health."},
			{operation.PhaseRollBack, never, to(operation.PhasePrepare), "Turns the aim back to the old configuration, and lists the members that have to follow."},
			{operation.PhaseTidy, pauses, to(operation.PhaseFinish), "Gives the group back its template, its size, its members' protection and, last, its processes."},
			{operation.PhaseFinish, pauses, nil, givesBack},
		},
	},
	operation.MachineLifecycle: {
		comment: "Sees one member through one of macwarden's lifecycle hooks. Started by the hook's event, or by the sweep.",
		steps: []step{
			{operation.PhaseCheck, pauses, to(operation.PhaseHealth, operation.PhaseDrain, operation.PhaseDNS), "Reads the group, the member and the hook. The group's lock is never taken."},
			{operation.PhaseHealth, pauses, to(operation.PhaseDNS), "On launch: waits for status checks and the ready document, keeping the hook alive."},
			{operation.PhaseDrain, pauses, to(operation.PhaseDNS), "On termination: runs the drain document, keeping the hook alive."},
			{operation.PhaseDNS, never, to(operation.PhaseComplete), "Sets the member's record and Name, or removes its record."},
			{operation.PhaseComplete, never, to(operation.PhaseFinish), "Lets the member go on, or abandons a launch that did not come into service."},
			{operation.PhaseFinish, never, nil, "Closes the record."},
		},
	},
}

// A stage is a further task for a phase, taken when a result names it.
type stage struct {
	name    rollout.Stage
	comment string
}

var stagesOf = map[operation.Phase][]stage{
	operation.PhaseRoll: {
		{rollout.StageCanary, "Changes only as many members as the canary has."},
		{rollout.StageBake, "Watches the changed members and the alarms for the bake time: after the canary, and again at the end."},
		{rollout.StageCheckpoint, "Holds at a checkpoint for its delay, watching the changed members and the alarms."},
		{rollout.StageHold, "Gives the group back all that it needs to heal and scale, and waits for a person to approve the canary or the checkpoint."},
	},
}

// routesOf gives each strategy's route with and without a drain, and, if it
// needs a host, with and without buying one first.
func routesOf(strategies ...fleet.Strategy) (routes [][]operation.Phase) {
	for _, strategy := range strategies {
		drained := job.RouteOf(strategy)
		undrained := slices.DeleteFunc(slices.Clone(drained), func(phase operation.Phase) bool { return phase == operation.PhaseDrain })
		for _, route := range [][]operation.Phase{drained, undrained} {
			routes = append(routes, slices.Concat(to(operation.PhaseSaveSpec), route))
			if slices.Contains(route, operation.PhaseFindHost) {
				routes = append(routes, slices.Concat(to(operation.PhaseSaveSpec, operation.PhaseAllocate), route))
			}
		}
	}
	return routes
}

// after lists the phases that usually follow a step, in the order of the table.
func (w workflow) after(s step) []operation.Phase {
	next := slices.Clone(s.next)
	for _, route := range w.routes {
		for i, phase := range route[1:] {
			if route[i] == s.phase {
				next = append(next, phase)
			}
		}
	}
	slices.SortFunc(next, func(a, b operation.Phase) int { return w.place(a) - w.place(b) })
	return slices.Compact(next)
}

func (w workflow) place(phase operation.Phase) int {
	return slices.IndexFunc(w.steps, func(s step) bool { return s.phase == phase })
}
