package sim

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/macwarden/macwarden/internal/sim/scenario"
	"github.com/macwarden/macwarden/internal/sim/vtime"
	"github.com/macwarden/macwarden/internal/sim/wire"
)

const operationPlaceholder = "{operation}"

// A placeholder stands for the newest operation, or for the one that holds a group.
var placeholder = regexp.MustCompile(`\{operation(:[^}]+)?\}`)

// An operation is a run step, or work that the deployed stack has reported.
type operation struct {
	// ended is zero while it runs.
	ended     time.Time
	failed    bool
	errorCode string
	strategy  string
	// cutShort is true for a command that the scenario killed or interrupted.
	// It does not count if another command follows, to finish its work.
	cutShort bool
}

type command struct {
	operation
	CommandResult
	line           string
	wantExit       *int
	stdout, stderr strings.Builder
	task           *vtime.Task
	cancel         context.CancelFunc
	calls          int
}

// killedExit is the status that a shell shows after a kill -9.
const killedExit = 137

func (r *run) startCommand(line string, wantExit *int) {
	c := &command{line: line, wantExit: wantExit}
	c.Args, _ = scenario.SplitLine(line) // The scenario has checked it.
	for i, word := range c.Args {
		c.Args[i] = placeholder.ReplaceAllStringFunc(word, func(found string) string {
			if _, group, named := strings.Cut(strings.Trim(found, "{}"), ":"); named {
				return r.Account.OperationOn(group)
			}
			return r.newestOperationID()
		})
	}
	c.Args, c.Exit = append(c.Args, "--yes", "--json"), killedExit
	r.commands, r.running, r.operations = append(r.commands, c), append(r.running, c), append(r.operations, &c.operation)

	process := r.NewProcess(wire.Caller{})
	process.Stdout, process.Stderr = &c.stdout, &c.stderr
	if r.options.Stderr != nil {
		process.Stderr = io.MultiWriter(&c.stderr, r.options.Stderr)
	}
	var ctx context.Context
	ctx, c.cancel = context.WithCancel(r.Context)
	c.task = r.Time.Go(func() {
		defer r.finishCommand(c)
		c.Exit = r.Product.Command(ctx, process, slices.Clone(c.Args))
	})
}

// end is kill -9, or else Ctrl-C.
func (c *command) end(kill bool) {
	c.cutShort = true
	if kill {
		c.task.Kill()
		return
	}
	c.cancel()
	c.task.Interrupt()
}

func (r *run) finishCommand(c *command) {
	c.cancel()
	r.running = slices.DeleteFunc(r.running, func(other *command) bool { return other == c })
	c.Stdout, c.Stderr = c.stdout.String(), c.stderr.String()
	var outcome OperationEvent
	_ = json.Unmarshal([]byte(c.Stdout), &outcome) // Not every command's output is an operation's.
	c.ended, c.failed = r.Time.Now(), c.Exit != 0
	c.errorCode, c.strategy = outcome.Error.Code, outcome.Strategy
	r.lastOperationID = cmp.Or(outcome.OperationID, r.lastOperationID)
	r.Account.CheckForUserData("the output of "+strconv.Quote(c.line), []byte(c.Stdout+c.Stderr))
}

// newestOperationID also looks where a user would after a kill: at the locks.
func (r *run) newestOperationID() string {
	locks, _ := r.state.List(r.Context, lockKind) // Memory does not fail.
	if len(locks) == 0 && r.deployment != nil && slices.ContainsFunc(r.commands, func(c *command) bool { return slices.Contains(c.Args, "--table") }) {
		locks, _ = r.deployment.table().List(r.Context, lockKind) // Nor does the table, for an outsider.
	}
	for _, lock := range locks {
		var holder OperationEvent
		if json.Unmarshal(lock.Body, &holder) == nil && holder.OperationID != "" {
			return holder.OperationID
		}
	}
	return r.lastOperationID
}

func (r *run) killAtCall(call *wire.Call, moment wire.Moment) {
	kill := r.options.Kill
	if kill == nil || len(r.commands) <= kill.Command || r.commands[kill.Command].task != r.Time.Current() {
		return
	}
	c := r.commands[kill.Command]
	if moment == wire.Before {
		c.calls++
	}
	if c.calls != kill.AtCall || kill.After != (moment == wire.After) {
		return
	}
	c.KilledAt = call.Action
	r.stepsLeft++
	r.Time.After(time.Second, func() {
		r.stepsLeft--
		line := kill.Then
		if line == "" || strings.Contains(line, operationPlaceholder) && r.newestOperationID() == "" {
			line = c.line
		}
		r.startCommand(line, c.wantExit)
	})
	c.end(true)
}
