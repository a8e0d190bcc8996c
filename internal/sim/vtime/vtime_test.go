package vtime_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/macwarden/macwarden/internal/clock"
	"github.com/macwarden/macwarden/internal/sim/vtime"
)

var (
	start             = time.Date(2026, 1, 5, 9, 0, 0, 0, time.UTC)
	_     clock.Clock = (*vtime.Scheduler)(nil)
)

func run(t *testing.T, s *vtime.Scheduler) {
	t.Helper()
	if err := s.Run(t.Context(), nil); err != nil {
		t.Fatal(err)
	}
	s.Close()
}

func TestTasksTimersAndSignalsTakeTurnsInTimeOrder(t *testing.T) {
	s := vtime.New(start)
	var got []string
	note := func(what ...any) { got = append(got, fmt.Sprint(s.Now().Sub(start), what)) }
	var signal vtime.Signal
	s.Go(func() { note("slept", s.Sleep(t.Context(), time.Hour)) })
	s.Go(func() {
		note(s.Wait(t.Context(), &signal, start.Add(time.Second)))
		note(s.Wait(t.Context(), &signal, time.Time{}))
	})
	s.After(time.Minute, signal.Fire)
	s.After(time.Minute, func() { note("stopped timer") }).Stop()
	run(t, s)
	if want := []string{"1s [false <nil>]", "1m0s [true <nil>]", "1h0m0s [slept <nil>]"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestKilledAndLeftoverTasksEndWhereTheyBlock(t *testing.T) {
	s := vtime.New(start)
	victim := s.Go(func() { t.Error("survived", s.Sleep(t.Context(), time.Hour)) })
	leftover := s.Go(func() {
		_, err := s.Wait(t.Context(), new(vtime.Signal), time.Time{})
		t.Error("woke", err)
	})
	s.After(time.Minute, victim.Kill)
	run(t, s)
	if !victim.Done() || !leftover.Done() || s.Now().Sub(start) != time.Minute {
		t.Errorf("done: %v and %v, at %v", victim.Done(), leftover.Done(), s.Now())
	}
}

func TestAnInterruptEndsOnlyACancelledSleep(t *testing.T) {
	s := vtime.New(start)
	ctx, cancel := context.WithCancel(t.Context())
	var err error
	task := s.Go(func() { err = s.Sleep(ctx, time.Hour) })
	s.After(time.Minute, task.Interrupt)
	s.After(2*time.Minute, func() { cancel(); task.Interrupt() })
	run(t, s)
	if !errors.Is(err, context.Canceled) || s.Now().Sub(start) != 2*time.Minute {
		t.Errorf("got %v at %v", err, s.Now())
	}
}

func TestAVisitorSleepsInPacedTime(t *testing.T) {
	s := vtime.New(start)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	go s.RunPaced(ctx, 100_000)
	began := time.Now()
	var slept error
	if err := s.Visit(ctx, func() { slept = s.Sleep(ctx, time.Hour) }); err != nil || slept != nil {
		t.Fatal(err, slept)
	}
	if took := time.Since(began); took < 35*time.Millisecond {
		t.Errorf("an hour at 100,000 times took %v", took)
	}
}
