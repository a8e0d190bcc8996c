package stack

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"time"

	"github.com/aws/aws-lambda-go/lambda/messages"

	"github.com/macwarden/macwarden/internal/deploy/wiring"
	"github.com/macwarden/macwarden/internal/engine"
	"github.com/macwarden/macwarden/internal/sim/vtime"
	"github.com/macwarden/macwarden/internal/sim/wire"
)

// invokeLatency also keeps a loop of tasks that call nothing from stopping time.
const invokeLatency = 30 * time.Millisecond

type function struct {
	wiring.Function
	// warm sandboxes keep their memory between invocations, as on Lambda.
	warm        []Handler
	permissions []permission
}

// An invocation runs on a task of its own: whoever waits for it may be stopped,
// and it carries on (W5).
type invocation struct {
	done    vtime.Signal
	answer  []byte
	failure *engine.Error
}

func (s *Stack) invoke(f *function, payload []byte) *invocation {
	call := &invocation{}
	s.figures.Invocations[f.Name]++
	var timeout *vtime.Timer
	began := s.options.Time.Now()
	finish := func(answer []byte, failure *engine.Error) {
		timeout.Stop()
		s.figures.GBSeconds += s.options.Time.Now().Sub(began).Seconds() * float64(f.MemoryMiB) / 1024
		if failure != nil {
			s.figures.Errors[f.Name]++
			s.figures.Causes[f.Name+": "+failure.Cause]++
			s.inspect("an error of "+f.Name, []byte(failure.Cause))
		}
		call.answer, call.failure = answer, failure
		call.done.Fire()
	}
	task := s.options.Time.Go(func() { finish(s.handle(f, payload)) })
	timeout = s.options.Time.After(f.Timeout, func() {
		task.Kill()
		finish(nil, functionError("Sandbox.Timedout", fmt.Sprintf("Task timed out after %.2f seconds", f.Timeout.Seconds())))
	})
	return call
}

func (s *Stack) handle(f *function, payload []byte) (answer []byte, failure *engine.Error) {
	ctx := context.Background()
	_ = s.options.Time.Sleep(ctx, invokeLatency) // this context never ends
	handler, err := s.sandbox(f)
	if err != nil {
		return nil, functionError("Runtime.ExitError", err.Error())
	}
	err = s.options.Server.Guard(ctx, func(ctx context.Context) (err error) {
		answer, err = handler(ctx, payload)
		return err
	})
	if errors.Is(err, wire.ErrCrashed) {
		return nil, functionError(engine.ErrorLambdaUnknown, err.Error())
	}
	f.warm = append(f.warm, handler)
	if err != nil {
		return nil, reported(err)
	}
	return answer, nil
}

func (s *Stack) sandbox(f *function) (Handler, error) {
	if last := len(f.warm) - 1; last >= 0 {
		handler := f.warm[last]
		f.warm = f.warm[:last]
		return handler, nil
	}
	environment := map[string]string{
		wiring.StackVariable:       s.published,
		"AWS_REGION":               s.description.Region,
		"AWS_LAMBDA_FUNCTION_NAME": wiring.NamePrefix + f.Name,
	}
	return s.options.ColdStart(Sandbox{
		Function: f.Name,
		Caller:   wire.Caller{Role: f.Name},
		Getenv:   func(key string) string { return environment[key] },
		Log:      &log{stack: s, function: f.Name},
	})
}

// reported names an error as aws-lambda-go does: by the Go type of the outermost
// error, unless that is the runtime's own error type.
func reported(err error) *engine.Error {
	if explicit, ok := err.(messages.InvokeResponse_Error); ok { //nolint:errorlint // The runtime does not unwrap either.
		return functionError(explicit.Type, explicit.Message)
	}
	return functionError(reflect.Indirect(reflect.ValueOf(err)).Type().Name(), err.Error())
}

// functionError has the cause that Step Functions gives: Lambda's JSON reply.
func functionError(errorType, message string) *engine.Error {
	cause, _ := json.Marshal(messages.InvokeResponse_Error{Type: errorType, Message: message}) // only strings
	return &engine.Error{Name: errorType, Cause: string(cause)}
}

// invokeForEvent is an asynchronous invocation: Lambda tries again after one
// minute and after two more, and then gives the event to the dead-letter queue.
func (s *Stack) invokeForEvent(r wiring.Rule, event []byte) {
	ctx := context.Background()
	for attempt := 0; ; attempt++ {
		call := s.invoke(s.functions[r.Function], event)
		_, _ = s.options.Time.Wait(ctx, &call.done, time.Time{}) // this context never ends
		if call.failure == nil || r.Retries() == 0 {
			return
		}
		if attempt == r.Retries() {
			s.keep(Message{DeadLetter: true, Subject: call.failure.Cause, Body: string(event)})
			return
		}
		_ = s.options.Time.Sleep(ctx, time.Minute<<attempt)
	}
}
