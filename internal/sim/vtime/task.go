package vtime

import (
	"cmp"
	"context"
	"maps"
	"runtime"
	"slices"
	"time"
)

// A Task is a goroutine that runs only when the scheduler hands it the turn.
type Task struct {
	scheduler *Scheduler
	sequence  uint64
	turn      chan struct{}
	wakeUp    *Timer
	killed    bool
	done      bool
}

// Go starts run as a task, once whatever is running now has blocked or returned.
func (s *Scheduler) Go(run func()) *Task {
	task := &Task{scheduler: s, turn: make(chan struct{})}
	task.wakeIn(0)
	task.sequence = s.sequence
	s.tasks[task] = struct{}{}
	go func() {
		defer func() {
			task.done = true
			task.wakeUp.Stop()
			delete(s.tasks, task)
			s.yielded <- struct{}{}
		}()
		<-task.turn
		if !task.killed {
			run()
		}
	}()
	return task
}

// Current is the task that is running, or nil in a timer.
func (s *Scheduler) Current() *Task { return s.current }

// Done reports whether the task has returned or has finished dying.
func (t *Task) Done() bool { return t.done }

// Killed reports whether Kill was called. A dying task still runs its deferred
// calls, and whatever they reach can use this to ignore them.
func (t *Task) Killed() bool { return t.killed }

// Kill ends the task where it is blocked, in a way that it cannot recover from.
// A task that kills itself does not return from Kill.
func (t *Task) Kill() {
	t.killed = true
	if t.scheduler.current == t {
		runtime.Goexit()
	}
	t.Interrupt()
}

// Interrupt makes a blocked task look at its context. The scheduler does not
// watch contexts, so whoever cancels one calls this for the cancellation to be
// noticed before the sleep ends.
func (t *Task) Interrupt() {
	if !t.done && t.scheduler.current != t {
		t.wakeIn(0)
	}
}

func (t *Task) wakeIn(d time.Duration) {
	t.wakeUp.Stop()
	t.wakeUp = t.scheduler.After(d, t.resume)
}

func (t *Task) resume() {
	t.scheduler.current = t
	t.turn <- struct{}{}
	<-t.scheduler.yielded
	t.scheduler.current = nil
}

// block gives up the turn until the task is woken, at the latest at deadline
// unless that is zero.
func (s *Scheduler) block(deadline time.Time) {
	task := s.running()
	if !task.killed {
		if !deadline.IsZero() {
			task.wakeIn(deadline.Sub(s.now))
		}
		s.yielded <- struct{}{}
		<-task.turn
	}
	if task.killed {
		runtime.Goexit()
	}
}

func (s *Scheduler) running() *Task {
	if s.current == nil {
		panic("vtime: only a task can block")
	}
	return s.current
}

// Sleep blocks the current task for d. Others get a turn even if d is zero.
func (s *Scheduler) Sleep(ctx context.Context, d time.Duration) error {
	deadline := s.now.Add(d)
	for ctx.Err() == nil {
		s.block(deadline)
		if !s.now.Before(deadline) {
			break
		}
	}
	return ctx.Err()
}

// A Signal is a latch that tasks can wait on. The zero value is not yet fired.
type Signal struct {
	fired   bool
	waiters []*Task
}

// Fire wakes every task that waits on the signal, now or later.
func (g *Signal) Fire() {
	g.fired = true
	for _, task := range g.waiters {
		task.Interrupt()
	}
	g.waiters = nil
}

// Wait blocks the current task until signal fires or, unless it is zero, the
// deadline comes. It reports whether the signal has fired.
func (s *Scheduler) Wait(ctx context.Context, signal *Signal, deadline time.Time) (bool, error) {
	task := s.running()
	signal.waiters = append(signal.waiters, task)
	defer func() {
		signal.waiters = slices.DeleteFunc(signal.waiters, func(t *Task) bool { return t == task })
	}()
	for !signal.fired && ctx.Err() == nil && (deadline.IsZero() || s.now.Before(deadline)) {
		s.block(deadline)
	}
	return signal.fired, ctx.Err()
}

// Close kills the tasks that are left, so that no goroutine outlives the run.
// Call it after Run has returned.
func (s *Scheduler) Close() {
	for len(s.tasks) > 0 {
		byAge := func(a, b *Task) int { return cmp.Compare(a.sequence, b.sequence) }
		for _, task := range slices.SortedFunc(maps.Keys(s.tasks), byAge) {
			task.killed = true
			task.resume()
		}
	}
}
