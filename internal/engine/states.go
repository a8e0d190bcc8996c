package engine

import (
	"encoding/json"
	"errors"
	"time"
)

type header struct{ Type, Comment string }

type filters struct{ InputPath, OutputPath path }

type transition struct {
	Next string
	End  bool
}

func (t transition) check() error {
	if t.End == (t.Next != "") {
		return errors.New("it needs either Next or End")
	}
	return nil
}

func (t transition) successors() []string {
	if t.End {
		return nil
	}
	return []string{t.Next}
}

func countTrue(conditions ...bool) (n int) {
	for _, holds := range conditions {
		if holds {
			n++
		}
	}
	return n
}

type passState struct {
	header
	filters
	transition
	Parameters *template
	Result     json.RawMessage
	ResultPath path
}

func (s *passState) check() error {
	return errors.Join(s.transition.check(), checkResultPath(s.ResultPath))
}

func (s *passState) run(r *run, input value) (value, string, error) {
	result, err := r.get(s.InputPath, input)
	if err == nil {
		result, err = s.Parameters.fill(r, result)
	}
	if err == nil && s.Result != nil {
		result, err = decode(s.Result)
	}
	if err == nil {
		result, err = s.ResultPath.place(input, result)
	}
	if err == nil {
		result, err = r.get(s.OutputPath, result)
	}
	return result, s.Next, err
}

type waitState struct {
	header
	filters
	transition
	Seconds       *int64
	SecondsPath   *path
	Timestamp     *time.Time
	TimestampPath *path
}

func (s *waitState) check() error {
	if countTrue(s.Seconds != nil, s.SecondsPath != nil, s.Timestamp != nil, s.TimestampPath != nil) != 1 {
		return errors.New("it needs one of Seconds, SecondsPath, Timestamp and TimestampPath")
	}
	if s.Seconds != nil && (*s.Seconds < 0 || *s.Seconds > maxSeconds) {
		return errors.New("its Seconds is out of range")
	}
	return s.transition.check()
}

func (s *waitState) run(r *run, input value) (value, string, error) {
	input, err := r.get(s.InputPath, input)
	if err != nil {
		return nil, "", err
	}
	duration, err := s.duration(r, input)
	if err == nil && duration > 0 {
		err = r.Clock.Sleep(r.ctx, duration)
	}
	if err != nil {
		return nil, "", err
	}
	output, err := r.get(s.OutputPath, input)
	return output, s.Next, err
}

func (s *waitState) duration(r *run, input value) (time.Duration, error) {
	switch {
	case s.Seconds != nil:
		return time.Duration(*s.Seconds) * time.Second, nil
	case s.SecondsPath != nil:
		return r.getSeconds(*s.SecondsPath, input, 0)
	case s.Timestamp != nil:
		return s.Timestamp.Sub(r.Clock.Now()), nil
	}
	text, err := r.getString(*s.TimestampPath, input)
	if err != nil {
		return 0, err
	}
	until, err := time.Parse(time.RFC3339, text)
	if err != nil {
		return 0, r.runtimeError("%s is not an RFC 3339 timestamp", s.TimestampPath.text)
	}
	return until.Sub(r.Clock.Now()), nil
}

type succeedState struct {
	header
	filters
}

func (*succeedState) check() error         { return nil }
func (*succeedState) successors() []string { return nil }

func (s *succeedState) run(r *run, input value) (value, string, error) {
	output, err := r.get(s.InputPath, input)
	if err == nil {
		output, err = r.get(s.OutputPath, output)
	}
	return output, "", err
}

type failState struct {
	header
	Error, Cause         string
	ErrorPath, CausePath *path
}

func (*failState) successors() []string { return nil }

func (s *failState) check() error {
	if s.Error != "" && s.ErrorPath != nil || s.Cause != "" && s.CausePath != nil {
		return errors.New("it gives its error or cause both as text and as a path")
	}
	return nil
}

func (s *failState) run(r *run, input value) (_ value, _ string, err error) {
	failure := &Error{s.Error, s.Cause}
	if s.ErrorPath != nil {
		failure.Name, err = r.getString(*s.ErrorPath, input)
	}
	if err == nil && s.CausePath != nil {
		failure.Cause, err = r.getString(*s.CausePath, input)
	}
	if err != nil {
		return nil, "", err
	}
	return nil, "", failure
}
