package wire

import (
	"context"
	"errors"
	"net"
	"net/http"
	"syscall"
)

// Faults are the probabilities that a call is throttled, that its answer is
// lost, and that a guarded step is picked to crash.
type Faults struct {
	Throttle, LoseReply, Crash float64
}

// Injected counts the faults that have happened.
type Injected struct {
	Throttle, LoseReply, Crash int
}

// Injected counts the faults so far.
func (s *Server) Injected() Injected { return s.injected }

// ErrCrashed is what Guard returns for a step that it ended.
var ErrCrashed = errors.New("the step crashed (a simulated fault)")

var errReplyLost = &net.OpError{Op: "read", Net: "tcp", Err: syscall.ECONNRESET}

type (
	doomKey struct{}
	crash   struct{}
)

// Guard runs a step of the embedded engine or a Lambda invocation. Under the
// crash fault it may end the step just before or after one of its AWS calls,
// by a panic that the step must let through, and return ErrCrashed.
func (s *Server) Guard(ctx context.Context, step func(context.Context) error) (err error) {
	if !s.chance(s.Faults.Crash) {
		return step(ctx)
	}
	doomed := true
	defer func() {
		doomed = false // The context may outlive the step.
		switch cause := recover(); cause {
		case nil:
		case crash{}:
			s.injected.Crash++
			err = ErrCrashed
		default:
			panic(cause)
		}
	}()
	return step(context.WithValue(ctx, doomKey{}, &doomed))
}

// crashIfDoomed spreads a step's death over its calls, since nobody knows
// beforehand how many it will make.
func (s *Server) crashIfDoomed(ctx context.Context) {
	if doomed, ok := ctx.Value(doomKey{}).(*bool); ok && *doomed && s.chance(0.2) {
		panic(crash{})
	}
}

func (s *Server) chance(probability float64) bool {
	return probability > 0 && s.random.Float64() < probability
}

func (s *Service) throttling() *Error {
	switch s.Protocol {
	case EC2Query:
		return &Error{http.StatusServiceUnavailable, "RequestLimitExceeded", "Request limit exceeded."}
	case JSON:
		return Errorf("ThrottlingException", "Rate exceeded")
	case RESTJSON:
		return &Error{http.StatusTooManyRequests, "TooManyRequestsException", "Rate exceeded"}
	case Query, RESTXML:
	}
	return Errorf("Throttling", "Rate exceeded")
}

func (s *Service) expiry() *Error {
	const message = "The security token included in the request is expired"
	switch s.Protocol {
	case EC2Query:
		return Errorf("RequestExpired", "Request has expired.")
	case JSON, RESTJSON:
		return Errorf("ExpiredTokenException", message)
	case Query, RESTXML:
	}
	return &Error{http.StatusForbidden, "ExpiredToken", message}
}
