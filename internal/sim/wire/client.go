package wire

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/smithy-go/middleware"
)

// Config makes SDK clients that reach this server as caller, and nothing else.
// They retry as the SDK does by default, but back off in virtual time.
func (s *Server) Config(caller Caller) aws.Config {
	credentials := aws.Credentials{AccessKeyID: caller.accessKey(), SecretAccessKey: "simulated"}
	var options []func(*middleware.Stack) error
	if s.HandOver {
		options = append(options, s.handOver(caller))
	}
	return aws.Config{
		APIOptions:   options,
		Region:       s.region,
		BaseEndpoint: aws.String("http://simulated.invalid"),
		HTTPClient:   inProcess{s},
		Credentials: aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) {
			return credentials, nil
		}),
		Retryer: func() aws.Retryer {
			return retry.NewStandard(func(options *retry.StandardOptions) {
				options.Backoff = retry.BackoffDelayerFunc(s.backOff)
				options.RateLimiter = ratelimit.None
			})
		},
	}
}

// backOff sleeps by itself, because the SDK would sleep in real time.
func (s *Server) backOff(attempt int, _ error) (time.Duration, error) {
	if s.time.Current() == nil {
		return 0, nil
	}
	ceiling := min(time.Second<<min(attempt, 5), retry.DefaultMaxBackoff)
	return 0, s.time.Sleep(context.Background(), time.Duration(s.random.Int64N(int64(ceiling))))
}

// inProcess bypasses http.Client, which may start goroutines of its own.
type inProcess struct{ server *Server }

func (c inProcess) Do(r *http.Request) (*http.Response, error) { return c.server.RoundTrip(r) }

// RoundTrip answers a request on the caller's own task.
func (s *Server) RoundTrip(r *http.Request) (*http.Response, error) {
	var body []byte
	if r.Body != nil {
		var err error
		if body, err = io.ReadAll(r.Body); err != nil {
			return nil, fmt.Errorf("reading the request: %w", err)
		}
		_ = r.Body.Close() // It is in memory.
	}
	answer, err := s.exchange(r, body)
	if err != nil {
		return nil, err
	}
	return &http.Response{
		StatusCode:    answer.status,
		Header:        answer.header,
		Body:          io.NopCloser(bytes.NewReader(answer.body)),
		ContentLength: int64(len(answer.body)),
		Request:       r,
	}, nil
}
