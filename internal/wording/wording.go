// Package wording puts advice in the words of the macwarden command. The command
// uses it, and so does the stack, whose messages go to people who have the command.
package wording

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/advice"
	"github.com/macwarden/macwarden/internal/fleet/operation"
)

var (
	flags    = map[advice.Setting]string{advice.Image: "image", advice.Type: "type", advice.Host: "host"}
	commands = map[advice.Step]string{
		advice.Approve: "ops approve", advice.ListRoots: "roots list", advice.Resume: "ops resume", advice.Cancel: "ops cancel", advice.Follow: "ops show", advice.List: "ops list",
		advice.PlanCapacity: "plan capacity", advice.AllocateHosts: "hosts allocate", advice.ReleaseHosts: "hosts release",
		advice.Deploy: "stack deploy", advice.DeleteStack: "stack delete", advice.ApplyConfig: "config apply", advice.RemoveHooks: "hooks remove",
	}
	capital = regexp.MustCompile(`[A-Z]`)
)

// Text words settings as flags, and steps as command lines.
func Text(text advice.Text) string {
	return text.Words(Part)
}

// Part words one setting or step.
func Part(part advice.Part) string {
	words := []string{"macwarden " + cmp.Or(commands[part.Step], string(part.Step))}
	if part.Setting != "" {
		words[0] = "--" + cmp.Or(flags[part.Setting], strings.ToLower(capital.ReplaceAllString(string(part.Setting), "-$0")))
	}
	for _, value := range part.Values {
		words = append(words, fleet.ShellWord(value))
	}
	if part.Step == advice.Follow {
		words = append(words, "--follow")
	}
	return strings.Join(words, " ")
}

// Error is a failure as people and programs get it: a code, and one message that says it all. It may be nil.
func Error(failure *fleet.Error) *fleet.Error {
	if failure == nil {
		return nil
	}
	return &fleet.Error{Code: failure.Code, Message: Text(failure.Advice())}
}

// Summary is an operation's summary as people and programs get it.
func Summary(summary operation.Summary) operation.Summary {
	summary.Error, summary.Outcome = Error(summary.Error), Text(summary.Standing)
	return summary
}
