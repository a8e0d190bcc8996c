package acceptance_test

import (
	"github.com/macwarden/macwarden/internal/deploy/wiring"
	"github.com/macwarden/macwarden/internal/sim/scenario"
)

// Each scenario for the local engine also runs on the stack, with the same
// expectations. This file has every exception.

// A reason says why a scenario is an exception.
type reason string

const (
	commandDies       reason = "it ends the command in order to halt the operation, and an execution goes on without the command"
	recordIsLost      reason = "it loses the files on the command's machine, and the stack's records are in its table"
	credentialsExpire reason = "it lets the command's credentials expire, and an execution has its own"
	ownPermissions    reason = "it has doctor try the changes with the command's permissions, and with a stack the command needs none of those"

	refused      reason = "the command refuses before there is an operation"
	actsDirectly reason = "its commands do their own work, with or without a stack"
)

// localOnly are the scenarios that cannot be deployed.
var localOnly = map[string]reason{
	"facts/i2-terminated-instance-vanishes":            commandDies,
	"cases/relaunch/interrupted":                       commandDies,
	"cases/rollout/approval-carries-a-dead-command-on": commandDies,
	"cases/rollout/tagged-macs-are-replaced":           commandDies,

	"cases/refresh/restored-in-a-drain":                                recordIsLost,
	"cases/refresh/restored-in-a-scrub":                                recordIsLost,
	"cases/refresh/restored-in-a-surge":                                recordIsLost,
	"cases/refresh/restored-in-a-swap":                                 recordIsLost,
	"cases/refresh/restored-while-it-runs":                             recordIsLost,
	"cases/refresh/restored-while-retiring":                            recordIsLost,
	"cases/refresh/restored-with-a-bad-image":                          recordIsLost,
	"cases/refresh/restored-with-the-drained-member-alone-in-its-zone": recordIsLost,
	"cases/refresh/emptied-place-outlives-its-record":                  recordIsLost,
	"cases/refresh/size-outlives-its-record":                           recordIsLost,

	"cases/refresh/floor-is-weighed-after-an-outage": credentialsExpire,
	"cases/relaunch/credentials-expire":              credentialsExpire,

	"cases/hosts/doctor-finds-a-missing-permission": ownPermissions,
}

// startsNoExecution are the scenarios that run against the stack and give it no operation.
var startsNoExecution = map[string]reason{
	"cases/refresh/refused-groups":           refused,
	"cases/refresh/too-old-for-the-new-type": refused,
	"cases/relaunch/host-in-another-zone":    refused,
	"cases/relaunch/image-too-old-for-an-m2": refused,
	"cases/relaunch/stop-protection":         refused,
	"cases/rollout/tags-that-are-refused":    refused,
	"facts/h1-one-mac-per-host":              refused,
	"facts/s5-termination-protection":        refused,
	"refresh/impossible":                     refused,
	"relaunch/wrong-architecture":            refused,
	"truth/image-outgrew-the-template":       refused,
	"truth/too-old-for-the-hardware":         refused,

	"cases/hosts/allocate-collects-overnight":   actsDirectly,
	"cases/hosts/bad-orders":                    actsDirectly,
	"cases/hosts/lost-reply":                    actsDirectly,
	"cases/hosts/next-type":                     actsDirectly,
	"cases/hosts/short-group-keeps-its-host":    actsDirectly,
	"cases/hosts/too-young":                     actsDirectly,
	"cases/lifecycle/doctor-on-a-fresh-account": actsDirectly,
	"facts/h10-release-after-24-hours":          actsDirectly,
	"facts/h10-scrub-counts":                    actsDirectly,
	"facts/h11-quota":                           actsDirectly,
	"facts/h13-offered-in-one-zone":             actsDirectly,
	"hosts/offered-nowhere":                     actsDirectly,
	"hosts/zone-that-has-it":                    actsDirectly,
}

// longOnTheStack are patterns of the scenarios that only the soak deploys.
var longOnTheStack = []string{"cases/refresh/*", "cases/rollout/*", "hosts/weekend"}

// adjusted says what has to differ in a scenario on the stack.
var adjusted = map[string]func(*scenario.Scenario){
	// The watcher looks once a minute, where the command looks every 15 seconds.
	"facts/h9-released-host-is-listed": func(s *scenario.Scenario) { *s.Expect["minutes"].Max++ },

	// The watcher lists hosts whatever the operation needs.
	"cases/relaunch/ordinary-type": onlyCallsOf(wiring.RelaunchSteps, "DescribeHosts"),
	"cases/refresh/shared-tenancy": onlyCallsOf(wiring.RefreshSteps, "DescribeHosts"),

	// One of the two dry runs is the command's, which leaves them to the stack.
	"facts/s9-encryption-by-default": func(s *scenario.Scenario) {
		s.Expect["calls.CreateReplaceRootVolumeTask"] = scenario.Expectation{Exact: "3"}
	},

	// The stack is to release the host even if the command is interrupted, so both may try.
	"cases/hosts/too-young": func(s *scenario.Scenario) {
		s.Expect["calls.ReleaseHosts"] = scenario.Expectation{Min: new(1.0), Max: new(2.0)}
	},

	// A group's drain comes with hooks, and {operation} would be that of the
	// launch hook, which is newer than the refresh. This is the drain without them.
	"cases/refresh/cancelled-in-a-surge": func(s *scenario.Scenario) {
		group := &s.Groups[0]
		s.Documents = append(s.Documents, scenario.Document{Name: "drain", Takes: *group.Drain})
		group.Drain, group.Tags["macwarden:drain"] = nil, "drain"
	},
}

// onlyCallsOf holds one function to a count of calls that is expected of all callers together.
func onlyCallsOf(function, action string) func(*scenario.Scenario) {
	return func(s *scenario.Scenario) {
		s.Expect["stack.calls."+function+"."+action] = s.Expect["calls."+action]
		delete(s.Expect, "calls."+action)
	}
}
