// Package vtime is virtual time: timers, and tasks of which exactly one runs at
// any moment. Time stands still while anything runs and then jumps to the next
// timer, so a run is deterministic and needs no locks.
//
// Only [Scheduler.Visit] may be called from outside a task, a timer or the
// goroutine that calls Run.
package vtime

import (
	"container/heap"
	"context"
	"time"
)

// A Scheduler owns the time of one simulation. It implements clock.Clock.
type Scheduler struct {
	now      time.Time
	timers   timerQueue
	sequence uint64
	current  *Task
	tasks    map[*Task]struct{}
	yielded  chan struct{}
	visits   chan func()
}

// New returns a scheduler whose clock shows start.
func New(start time.Time) *Scheduler {
	return &Scheduler{
		now:     start,
		tasks:   map[*Task]struct{}{},
		yielded: make(chan struct{}),
		visits:  make(chan func()),
	}
}

// Now is the virtual time.
func (s *Scheduler) Now() time.Time { return s.now }

// A Timer is a function that is due at some time.
type Timer struct {
	scheduler *Scheduler
	due       time.Time
	sequence  uint64
	fire      func()
	index     int
}

// After runs fire once d has passed. Timers that are due together fire in the
// order that they were set. A timer is not a task: fire must not block.
func (s *Scheduler) After(d time.Duration, fire func()) *Timer {
	s.sequence++
	timer := &Timer{scheduler: s, due: s.now.Add(max(d, 0)), sequence: s.sequence, fire: fire}
	heap.Push(&s.timers, timer)
	return timer
}

// Stop cancels the timer. It does nothing to one that is nil or has fired.
func (t *Timer) Stop() {
	if t != nil && t.index >= 0 {
		heap.Remove(&t.scheduler.timers, t.index)
	}
}

// Run fires timers in order until none is left, ctx ends, or done reports true.
// It asks done, which may be nil, before each timer.
func (s *Scheduler) Run(ctx context.Context, done func() bool) error {
	for len(s.timers) > 0 && (done == nil || !done()) {
		if err := ctx.Err(); err != nil {
			return err
		}
		s.fireNext()
	}
	return nil
}

func (s *Scheduler) fireNext() {
	timer := s.timers[0]
	heap.Pop(&s.timers)
	s.now = timer.due
	timer.fire()
}

type timerQueue []*Timer

func (q timerQueue) Len() int { return len(q) }

func (q timerQueue) Less(i, j int) bool {
	if order := q[i].due.Compare(q[j].due); order != 0 {
		return order < 0
	}
	return q[i].sequence < q[j].sequence
}

func (q timerQueue) Swap(i, j int) {
	q[i], q[j] = q[j], q[i]
	q[i].index, q[j].index = i, j
}

func (q *timerQueue) Push(item any) {
	if timer, ok := item.(*Timer); ok {
		timer.index = len(*q)
		*q = append(*q, timer)
	}
}

func (q *timerQueue) Pop() any {
	last := len(*q) - 1
	timer := (*q)[last]
	(*q)[last], *q = nil, (*q)[:last]
	timer.index = -1
	return timer
}
