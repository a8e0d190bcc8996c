package report

import (
	"fmt"
	"strings"
	"sync"
	"time"

	"charm.land/lipgloss/v2"

	"github.com/macwarden/macwarden/internal/clock"
	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/operation"
	"github.com/macwarden/macwarden/internal/fleet/rollout"
	"github.com/macwarden/macwarden/internal/wording"
)

// Progress shows an operation's log as it grows: plain lines in a pipe and, on
// a terminal, a live line beneath them.
type Progress struct {
	screen Screen
	clock  clock.Clock
	done   chan struct{}

	mu      sync.Mutex
	started time.Time
	shown   int
	// asked is the last gate at which it has said how to approve.
	asked int
	op    operation.Operation
	live  bool
}

// NewProgress begins to show what an operation logs from now on. Close it before writing anything else.
func NewProgress(screen Screen, clock clock.Clock, op operation.Operation) *Progress {
	p := &Progress{screen: screen, clock: clock, done: make(chan struct{}), started: op.Head().Started, shown: op.Head().Logged}
	if p.started.IsZero() {
		p.started = clock.Now()
	}
	if screen.Width != nil {
		go p.tick()
	}
	return p
}

func (p *Progress) tick() {
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	for {
		select {
		case <-p.done:
			return
		case <-ticker.C:
			p.update(func() {})
		}
	}
}

// FromTheStart makes it show the entries that were logged before, too.
func (p *Progress) FromTheStart() *Progress {
	p.shown = 0
	return p
}

// Show prints the entries that are new.
func (p *Progress) Show(op operation.Operation) {
	p.update(func() {
		for _, entry := range op.Head().LogSince(p.shown) {
			p.line(entry.At, entry.Text)
		}
		if held, isRollout := op.(rollout.Operation); isRollout && p.shown < op.Head().Logged {
			p.askForApproval(held)
		}
		p.shown, p.op = op.Head().Logged, op
	})
}

// askForApproval says how to answer, once for each gate.
func (p *Progress) askForApproval(op rollout.Operation) {
	if progress, _ := op.Rollout(); !progress.IsHeld() || p.asked > progress.Gate {
		return
	}
	if summary := op.Summary(); summary.AwaitedApproval() != nil {
		approve, undo := summary.HowToAnswer()
		p.asked = summary.AwaitedApproval().Gate
		p.line(p.clock.Now(), wording.Text(approve))
		p.line(p.clock.Now(), wording.Text(undo))
	}
}

// Say prints a line of the command's own.
func (p *Progress) Say(text string) { p.update(func() { p.line(p.clock.Now(), text) }) }

// Close takes the live line away.
func (p *Progress) Close() {
	close(p.done)
	p.update(func() { p.op = nil })
}

func (p *Progress) line(at time.Time, text string) { p.screen.LogLine(at.Sub(p.started), text) }

// LogLine writes a sentence after the time that had elapsed.
func (s Screen) LogLine(elapsed time.Duration, text string) {
	fmt.Fprintf(s.Out, "%s  %s\n", s.paint(Faint, stopwatch(elapsed)), s.paint(Plain, strings.ReplaceAll(text, "\n", " ")))
}

func stopwatch(d time.Duration) string {
	seconds := int(max(d, 0).Seconds())
	return fmt.Sprintf("%2d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)
}

func (p *Progress) update(change func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.live {
		fmt.Fprint(p.screen.Out, eraseLine)
	}
	change()
	if p.live = p.screen.Width != nil && p.op != nil && p.op.Head().Running(); p.live {
		// A line that wrapped could not be erased.
		fit := lipgloss.NewStyle().MaxWidth(max(p.screen.Width()-1, 1))
		fmt.Fprint(p.screen.Out, p.screen.paint(Strong, fit.Render(LiveLine(p.op, p.started, p.clock.Now()))))
	}
}

// LiveLine gives an operation's phase, the time elapsed and the expected end.
func LiveLine(op operation.Operation, started, now time.Time) string {
	line := fmt.Sprintf("%s  %s", stopwatch(now.Sub(started)), op.Head().Phase.Activity())
	if summary := op.Summary(); summary.Refresh != nil {
		line = fmt.Sprintf("%s  %s", stopwatch(now.Sub(started)), rolloutProgress(summary))
		if summary.AwaitedApproval() != nil {
			return line
		}
	}
	if end := op.ExpectedEnd(now); end.After(now) {
		return fmt.Sprintf("%s; expected to end in %s, at %s", line, fleet.Span(end.Sub(now)), end.Local().Format("15:04"))
	}
	return line
}
