// Package retry sorts AWS's errors by what they mean for the next call. It repeats
// the calls that may yet work, and ends the others in a refusal, an Outage or doubt.
package retry

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/aws/smithy-go/middleware"

	"github.com/macwarden/macwarden/internal/clock"
)

const (
	mostAttempts = 25
	firstPause   = 100 * time.Millisecond
	longestPause = 4 * time.Second
	// longestThrottledPause lets a few hundred callers through the smallest token bucket (I5) before their attempts run out.
	longestThrottledPause = 12 * time.Second
	// attemptTimeout bounds one try, in real time: it guards against a dead connection.
	attemptTimeout = 30 * time.Second
	// firstContact bounds the tries until AWS has answered once, so that a
	// wrong endpoint fails a command within seconds.
	firstContact = 5 * time.Second
)

// unrepeatable are the changing calls that have no token and do their work
// each time. They are repeated only when it is certain that they had no effect.
var unrepeatable = []string{"RebootInstances", "SendCommand", "TerminateInstanceInAutoScalingGroup", "EnterStandby"}

// A Retrier repeats calls with the same parameters, token included.
type Retrier struct {
	Clock clock.Clock

	reached atomic.Bool
	contact contact
}

// Install is an API option for the SDK's clients.
func (r *Retrier) Install(stack *middleware.Stack) error {
	call := stack.ID()
	return stack.Initialize.Add(middleware.InitializeMiddlewareFunc("macwarden.Retry",
		func(ctx context.Context, in middleware.InitializeInput, next middleware.InitializeHandler) (out middleware.InitializeOutput, metadata middleware.Metadata, err error) {
			err = r.do(ctx, call, func(ctx context.Context) (err error) {
				out, metadata, err = next.HandleInitialize(ctx, in)
				return err
			})
			return out, metadata, err
		}), middleware.Before)
}

func (r *Retrier) do(ctx context.Context, call string, attempt func(context.Context) error) error {
	for n := 1; ; n++ {
		began := r.Clock.Now()
		err := r.try(ctx, attempt)
		if err == nil || status(err) != 0 {
			r.contact.answered()
		}
		if err == nil {
			r.reached.Store(true)
			return nil
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		class := classify(err)
		if class == refused || class == throttled {
			r.reached.Store(true)
		}
		reached, outage := r.reached.Load(), &Outage{Detail: rootCause(err), Since: began}
		silent := reached && status(err) == 0 && (class == unsent || class == inDoubt)
		overdue := silent && r.contact.missed(call, outage, class == unsent, r.Clock.Now())
		switch {
		case class == refused:
			return newRefusal(call, err)
		case class == unauthenticated:
			return CredentialsOutage(err)
		case class == inDoubt && slices.Contains(unrepeatable, call):
			return ErrInDoubt
		case overdue, !reached && (class == unsent && n > 1 || errors.Is(err, context.DeadlineExceeded)),
			n == mostAttempts && class != throttled && (!reached || status(err) == 0):
			return outage
		case n == mostAttempts:
			return fmt.Errorf("it failed %d times in a row; the last time: %s", n, rootCause(err))
		}
		if err := r.Clock.Sleep(ctx, r.contact.within(r.pause(n, reached, class), firstPause, r.Clock.Now())); err != nil {
			return err
		}
	}
}

func (r *Retrier) try(ctx context.Context, attempt func(context.Context) error) error {
	timeout := r.contact.within(attemptTimeout, firstContact, r.Clock.Now())
	if !r.reached.Load() {
		timeout = firstContact
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	return attempt(ctx)
}

// pause doubles, and is spread by the clock's low digits so that callers who
// share a token bucket (I5) fall out of step, yet a seeded run repeats.
func (r *Retrier) pause(attempts int, reached bool, last class) time.Duration {
	if !reached {
		return firstPause
	}
	longest := longestPause
	if last == throttled {
		longest = longestThrottledPause
	}
	full := min(longest, firstPause<<min(attempts-1, 10))
	return full/2 + full/2*time.Duration(r.Clock.Now().UnixMicro()%97)/97
}
