package wire

import (
	"context"
	"reflect"
	"strings"

	awsmiddleware "github.com/aws/aws-sdk-go-v2/aws/middleware"
	"github.com/aws/smithy-go/middleware"
)

// encodedFirst is how many calls of each kind are encoded even so, which keeps the protocols in use.
const encodedFirst = 3

// A shortcut serves a call in the SDK's own types. Signing, encoding and parsing would take most of a long simulation's time.
type shortcut struct {
	service *Service
	action  string
	// serve takes and returns pointers to one of the SDK's …Input and …Output types.
	serve func(call *Call, input any) (any, error)
}

// HandOver gives an operation a way to answer the clients in this process without encoding.
// serve must not change its input. Its output may share memory with the account, and callers must not change that.
func HandOver[In, Out any](s *Service, serve func(*Call, *In) (*Out, error)) {
	if s.shortcuts == nil {
		s.shortcuts = map[reflect.Type]shortcut{}
	}
	s.shortcuts[reflect.TypeFor[*In]()] = shortcut{s, actionOf[In](), func(call *Call, input any) (any, error) {
		typed, _ := input.(*In) // It was looked up by its type.
		return serve(call, typed)
	}}
}

func actionOf[In any]() string { return strings.TrimSuffix(reflect.TypeFor[In]().Name(), "Input") }

// A failureKey finds the outcome of a call that was handed over and has failed. The
// SDK's first request then gets that as its answer, and makes its usual error of it.
type failureKey struct{}

func (s *Server) handOver(caller Caller) func(*middleware.Stack) error {
	step := middleware.InitializeMiddlewareFunc("simulator.HandOver",
		func(ctx context.Context, in middleware.InitializeInput, next middleware.InitializeHandler) (middleware.InitializeOutput, middleware.Metadata, error) {
			short, known := s.shortcuts[reflect.TypeOf(in.Parameters)]
			if !known || s.calls[short.action] < encodedFirst || awsmiddleware.GetRegion(ctx) != s.region {
				return next.HandleInitialize(ctx, in)
			}
			var out middleware.InitializeOutput
			call := &Call{Context: ctx, Caller: caller, Action: short.action, server: s, service: short.service}
			result := s.attempt(call, func() (err error) {
				out.Result, err = short.serve(call, in.Parameters)
				return err
			})
			if result.failed() {
				return next.HandleInitialize(context.WithValue(ctx, failureKey{}, &result), in)
			}
			return out, middleware.Metadata{}, nil
		})
	return func(stack *middleware.Stack) error { return stack.Initialize.Add(step, middleware.After) }
}
