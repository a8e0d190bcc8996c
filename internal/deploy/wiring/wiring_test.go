package wiring_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/macwarden/macwarden/internal/config"
	"github.com/macwarden/macwarden/internal/deploy/wiring"
)

var stack = wiring.Stack{
	Format: wiring.StackFormat, Partition: "aws", Region: "eu-west-1", Account: "111122223333", Table: "records",
	TopicARN: "arn:aws:sns:eu-west-1:111122223333:alerts",
	Config:   config.Config{ObserveOnly: true},
}

func TestAStackSurvivesItsJSON(t *testing.T) {
	got, err := wiring.ParseStack(stack.JSON())
	if diff := cmp.Diff(stack, got); err != nil || diff != "" {
		t.Error(err, diff)
	}
	for text, want := range map[string]string{``: "damaged", `{"format":1}`: "incomplete", `{"format":3,"table":[]}`: "upgrade macwarden"} {
		if _, err := wiring.ParseStack(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestTheTableRefersOnlyToItself(t *testing.T) {
	// Auto Scaling calls this one.
	used := []string{wiring.TerminationPolicy}
	for _, machine := range wiring.Machines {
		used = append(used, machine.Function)
	}
	for _, rule := range wiring.Rules {
		used = append(used, rule.Function)
		if (rule.Every > 0) == (rule.Pattern != nil) {
			t.Errorf("rule %s needs either a schedule or a pattern", rule.Name)
		}
	}
	var defined []string
	for _, function := range wiring.Functions {
		defined = append(defined, function.Name)
	}
	slices.Sort(used)
	slices.Sort(defined)
	if diff := cmp.Diff(defined, slices.Compact(used)); diff != "" {
		t.Errorf("functions defined (-) and invoked (+):\n%s", diff)
	}
}

func TestWithoutConfigurationNoRoleCanBePassed(t *testing.T) {
	for _, function := range wiring.Functions {
		for _, statement := range function.Policy(stack) {
			if slices.Contains(statement.Actions, "iam:PassRole") {
				t.Errorf("%s may pass %v", function.Name, statement.Resources)
			}
		}
	}
}
