package main

import (
	"cmp"
	"slices"

	"github.com/macwarden/macwarden/internal/deploy/wiring"
	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/operation"
	"github.com/macwarden/macwarden/internal/fleet/rollout"
)

// The states that are no phase.
const (
	waitForHost   = "WaitForHost"
	windDown      = "WindDown"
	continueAsNew = "ContinueAsNew"
	route         = "Route"
	pickStage     = "Pick stage"
	succeeded     = "Succeeded"
	continued     = "Continued"
	failed        = "Failed"
	abandoned     = "Abandoned"
)

// pause is what a task answers to be run again at its wakeAt.
const pause = "Pause"

const (
	invoke    = "arn:${Partition}:states:::lambda:invoke"
	anyError  = "States.ALL"
	timeout   = "States.Timeout"
	usualWays = "The usual ways on; any other goes through Route."
)

var keepTrying = retrier{ErrorEquals: []string{anyError}, IntervalSeconds: 1, BackoffRate: 1.5, MaxDelaySeconds: 30, MaxAttempts: 25}

func (w workflow) define(function wiring.Function) definition {
	d := definition{Comment: w.comment, StartAt: string(w.steps[0].phase)}
	var anyPhase []rule
	for _, s := range w.steps {
		d.States = append(d.States, s.states(function, w.after(s))...)
		anyPhase = append(anyPhase, enter(s.phase)...)
	}

	windingDown := task(function, windDown, route, "A step kept failing. From here on nothing new is begun; what is in flight is finished, and the settings that the operation changed are put back.")
	windingDown.Parameters.Payload.Caught, windingDown.Catch[0].Next = "$", abandoned
	d.States = append(d.States,
		windingDown,
		task(function, continueAsNew, continued, "Hands the record to a new execution, long before the limit of 25,000 history events."),
		state{
			name: route, Type: "Choice", Comment: "Goes to the phase that the record is in: after a resume, a failure, or a phase that had nothing to do.",
			Choices: append(anyPhase, on(continueAsNew, continueAsNew), on(succeeded, succeeded), on(failed, failed)), Default: abandoned,
		},
		state{name: succeeded, Type: "Succeed", Comment: "The output is the operation's summary.", OutputPath: "$.summary"},
		state{name: continued, Type: "Succeed", Comment: "The operation goes on, in the execution that the output names."},
		state{
			name: failed, Type: "Fail", Comment: "A clean failure: the cause says where things stand and what to do.",
			ErrorPath: "$.error.code", CausePath: "$.error.message",
		},
		state{
			name: abandoned, Type: "Fail", Comment: "Not even the clean-up could run, so there may be something left to tidy.",
			Error: string(fleet.Failed),
			Cause: "The operation's record could not be reached. It is still open: the deployed watcher will end it, or you can continue with macwarden ops resume.",
		},
	)
	return d
}

// states are a step's tasks, the one choice that follows them, and their waits.
// Each stage has waits of its own, so that the way back needs no second choice.
func (s step) states(function wiring.Function, next []operation.Phase) []state {
	phase, stages := string(s.phase), stagesOf[s.phase]
	choice := state{name: "After " + phase, Type: "Choice", Comment: usualWays, Default: route}
	if len(stages) > 0 {
		choice.name, choice.Comment = pickStage, "Follows the stage that the rollout is in, or leads on; any other way goes through Route."
		next = slices.Concat(to(s.phase), next)
	}
	var tasks, waiting []state
	for _, stage := range append(slices.Clone(stages), stage{comment: s.comment}) {
		name := cmp.Or(string(stage.name), phase)
		tasks = append(tasks, task(function, name, choice.name, stage.comment))
		if s.waits != never {
			wait := state{name: pause + " in " + name, Type: "Wait", Comment: "Until the step wants to look again.", TimestampPath: "$.wakeAt", Next: name}
			waiting, choice.Choices = append(waiting, wait), append(choice.Choices, on(pause, wait.name).in(stage.name))
		}
		if s.waits == pausesOrAwaitsHost {
			wait := awaitHost(function, stage.name, name)
			waiting, choice.Choices = append(waiting, wait), append(choice.Choices, on(waitForHost, wait.name).in(stage.name))
		}
	}
	for _, phase := range next {
		choice.Choices = append(choice.Choices, enter(phase)...)
	}
	if s.phase == operation.PhaseFinish {
		choice.Choices = append(choice.Choices, on(succeeded, succeeded), on(failed, failed))
	}
	return slices.Concat(tasks, []state{choice}, waiting)
}

func task(function wiring.Function, name, next, comment string) state {
	return state{
		name: name, Type: "Task", Comment: comment, Resource: invoke,
		Parameters: parameters{
			FunctionName: "${" + function.Placeholder() + "}",
			Payload:      payload{StatePath: "$$.State.Name", Execution: "$$.Execution.Name", Input: "$$.Execution.Input"},
		},
		OutputPath: "$.Payload", TimeoutSeconds: 330,
		Retry: []retrier{keepTrying}, Catch: []catcher{{ErrorEquals: []string{anyError}, Next: windDown}}, Next: next,
	}
}

func awaitHost(function wiring.Function, stage rollout.Stage, back string) state {
	s := task(function, waitForHost, back, "Sleeps on a task token, which the watcher completes when an allowed host changes. A timeout only leads to another look.")
	if stage != "" {
		// The function knows this task by one name.
		s.name, s.Parameters.Payload.State, s.Parameters.Payload.StatePath = waitForHost+" in "+string(stage), waitForHost, ""
	}
	if stage == rollout.StageHold {
		s.name, s.Comment = "WaitForApproval", "Sleeps on a task token, which the watcher completes on an approval, a cancellation or an alarm. A timeout only leads to another look."
	}
	s.Resource, s.Parameters.Payload.Token = invoke+".waitForTaskToken", "$$.Task.Token"
	s.OutputPath, s.ResultPath = "", discard
	s.TimeoutSeconds, s.TimeoutSecondsPath = 0, "$.timeoutSeconds"
	s.Retry = slices.Insert(s.Retry, 0, retrier{ErrorEquals: []string{timeout}})
	s.Catch = slices.Insert(s.Catch, 0, catcher{ErrorEquals: []string{timeout}, ResultPath: discard, Next: back})
	return s
}

// enter gives the rules that lead into a phase.
func enter(phase operation.Phase) (rules []rule) {
	for _, stage := range stagesOf[phase] {
		rules = append(rules, on(string(phase), string(stage.name)).in(stage.name))
	}
	return append(rules, on(string(phase), string(phase)))
}

func on(answer, next string) rule { return rule{Variable: "$.next", StringEquals: answer, Next: next} }

// in narrows a rule to a stage, if one is given. Step Functions fails an
// execution that compares an absent path, and an And stops at its first false rule.
func (r rule) in(stage rollout.Stage) rule {
	if stage == "" {
		return r
	}
	return rule{Next: r.Next, And: []rule{
		{Variable: r.Variable, StringEquals: r.StringEquals},
		{Variable: "$.stage", IsPresent: true},
		{Variable: "$.stage", StringEquals: string(stage)},
	}}
}
