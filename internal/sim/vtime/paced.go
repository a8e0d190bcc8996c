package vtime

import (
	"context"
	"time"
)

// RunPaced is Run tied to the wall clock: virtual time passes speed times as
// fast as real time, and other goroutines can Visit. It returns when ctx ends.
func (s *Scheduler) RunPaced(ctx context.Context, speed float64) {
	realStart, virtualStart := time.Now(), s.now
	catchUp := func() {
		target := virtualStart.Add(time.Duration(float64(time.Since(realStart)) * speed))
		for len(s.timers) > 0 && !s.timers[0].due.After(target) && ctx.Err() == nil {
			s.fireNext()
		}
		s.now = target
	}
	alarm := time.NewTimer(0)
	defer alarm.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-alarm.C:
			catchUp()
		case visit := <-s.visits:
			catchUp()
			visit()
		}
		alarm.Stop()
		if len(s.timers) > 0 {
			alarm.Reset(time.Duration(float64(s.timers[0].due.Sub(s.now)) / speed))
		}
	}
}

// Visit runs work as a task of a scheduler that is in RunPaced, and returns when
// it has ended. It is how a real goroutine, such as an HTTP handler, gets in. If
// ctx ends first, work may still be running.
func (s *Scheduler) Visit(ctx context.Context, work func()) error {
	finished := make(chan struct{})
	start := func() {
		s.Go(func() {
			defer close(finished)
			work()
		})
	}
	select {
	case s.visits <- start:
	case <-ctx.Done():
		return ctx.Err()
	}
	select {
	case <-finished:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
