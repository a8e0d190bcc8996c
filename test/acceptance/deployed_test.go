package acceptance_test

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/macwarden/macwarden/internal/engine"
	"github.com/macwarden/macwarden/internal/sim"
	"github.com/macwarden/macwarden/internal/sim/scenario"
)

// onBoth lists the scenarios that are written for the local engine and mean the same on the stack.
func onBoth(t *testing.T) []scenarioFile {
	t.Helper()
	return slices.DeleteFunc(scenarioFiles(t), func(file scenarioFile) bool {
		return localOnly[file.name] != "" || parse(t, file.text).Engine == scenario.AWS
	})
}

func TestScenariosOnTheDeployedStack(t *testing.T) {
	t.Parallel()
	for _, file := range onBoth(t) {
		switch {
		case file.matches(longOnTheStack...): // TestLongScenariosOnTheDeployedStack has these.
		case file.matches("relaunch/*", "rollout/*"):
			file.eachSeed(t, seeds(t), checkOnTheStack)
		default:
			file.eachSeed(t, 1, checkOnTheStack)
		}
	}
}

func checkOnTheStack(t *testing.T, file scenarioFile, seed uint64) {
	s, options := parse(t, file.text), quick(seed)
	deploy(t, file.name, s)
	var executions []string
	options.History = func(_, execution string, event engine.Event) {
		if event.Type == engine.ExecutionStarted {
			executions = append(executions, execution)
		}
	}
	result := play(t, s, options)
	checkStepsAndWords(t, file, result)
	if result.Stack == nil {
		t.Fatal("no stack was deployed")
	}
	if len(result.Stack.Denials) > 0 || result.Stack.DeadLetters > 0 {
		t.Errorf("IAM denied %v, and %d events became dead letters", result.Stack.Denials, result.Stack.DeadLetters)
	}
	reason := startsNoExecution[file.name]
	if (reason == "") != (len(executions) > 0) {
		t.Errorf("the executions are %q, and startsNoExecution says %q", executions, reason)
	}
	if reason != actsDirectly && len(result.Stack.BeyondPolicy) > 0 {
		t.Errorf("the command did work that is the stack's: %v", result.Stack.BeyondPolicy)
	}
	for _, command := range result.Commands {
		var operation sim.OperationEvent
		_ = json.Unmarshal([]byte(command.Stdout), &operation) // Not every command's output is an operation's.
		ranIt := func(execution string) bool { return strings.HasPrefix(execution, operation.OperationID) }
		if operation.OperationID != "" && !slices.ContainsFunc(executions, ranIt) {
			t.Errorf("%q reports the operation %s, but the stack ran only %q", command.Args, operation.OperationID, executions)
		}
	}
}

// deploy turns a local scenario into one for the stack, which may change all that is in it.
func deploy(t *testing.T, name string, s *scenario.Scenario) {
	t.Helper()
	s.Engine = scenario.AWS
	for i := range s.Hosts {
		s.Hosts[i].Tags = managed(s.Hosts[i].Tags)
	}
	for i := range s.Instances {
		s.Instances[i].Tags = managed(s.Instances[i].Tags)
	}
	for i := range s.Groups {
		s.Groups[i].Tags = managed(s.Groups[i].Tags)
	}
	for i, step := range s.Steps {
		if step.Run != "" {
			// Left to itself, a command that missed the stack would do the work locally.
			s.Steps[i].Run += " --engine aws"
		}
		if slices.Contains([]scenario.Action{scenario.Kill, scenario.Interrupt, scenario.LoseState, scenario.ExpireCredentials}, step.Outside) {
			t.Fatalf("%s does not touch an execution on the stack: name %s in localOnly", step.Outside, name)
		}
	}
	if adjust := adjusted[name]; adjust != nil {
		adjust(s)
	}
}

func managed(tags scenario.Tags) scenario.Tags {
	if tags == nil {
		tags = scenario.Tags{}
	}
	tags["macwarden:managed"] = "true"
	return tags
}

func TestEachExceptionNamesALocalScenario(t *testing.T) {
	t.Parallel()
	local := slices.DeleteFunc(scenarioFiles(t), func(file scenarioFile) bool { return parse(t, file.text).Engine == scenario.AWS })
	names := slices.Concat(slices.Collect(maps.Keys(localOnly)), slices.Collect(maps.Keys(startsNoExecution)), slices.Collect(maps.Keys(adjusted)), longOnTheStack)
	for _, name := range names {
		if !slices.ContainsFunc(local, func(file scenarioFile) bool { return file.matches(name) }) {
			t.Errorf("%s is no scenario for the local engine", name)
		}
	}
}
