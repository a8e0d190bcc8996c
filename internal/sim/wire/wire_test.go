package wire_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/sns"
	snstypes "github.com/aws/aws-sdk-go-v2/service/sns/types"
	"github.com/aws/smithy-go"

	"github.com/macwarden/macwarden/internal/sim/vtime"
	"github.com/macwarden/macwarden/internal/sim/wire"
)

type fixture struct {
	*wire.Server
	time   *vtime.Scheduler
	tagged []types.Tag
}

func newFixture() *fixture {
	f := &fixture{time: vtime.New(time.Unix(0, 0))}
	f.Server = wire.NewServer(f.time, rand.New(rand.NewPCG(1, 1)), "us-east-1")
	service := &wire.Service{Name: "ec2", Protocol: wire.EC2Query}
	wire.Handle(service, func(call *wire.Call, in *ec2.CreateTagsInput) (*ec2.CreateTagsOutput, error) {
		if err := call.Authorize(); err != nil {
			return nil, err
		}
		f.tagged = append(f.tagged, in.Tags...)
		return &ec2.CreateTagsOutput{}, nil
	}, "Resources Tags.Key")
	f.Register(service)
	return f
}

func tagInput() *ec2.CreateTagsInput {
	return &ec2.CreateTagsInput{Resources: []string{"i-1"}, Tags: []types.Tag{{Key: new("a")}}}
}

func code(err error) string {
	if refusal, ok := errors.AsType[smithy.APIError](err); ok {
		return refusal.ErrorCode()
	}
	return ""
}

func TestWhatIsNotModelledOrAllowedChangesNothing(t *testing.T) {
	f := newFixture()
	f.Restrict(func(caller wire.Caller, access wire.Access) error {
		if caller.Role == "watcher" && access.Action == "ec2:CreateTags" {
			return errors.New("it only watches")
		}
		return nil
	})
	client := ec2.NewFromConfig(f.Config(wire.Caller{}))
	withValue, dryRun := tagInput(), tagInput()
	withValue.Tags[0].Value, dryRun.DryRun = new("b"), new(true)
	got := map[string]error{}
	_, got["InvalidAction"] = client.DescribeFleets(t.Context(), nil)
	_, got["UnknownParameter"] = client.CreateTags(t.Context(), withValue)
	_, got["DryRunOperation"] = client.CreateTags(t.Context(), dryRun)
	_, got["UnauthorizedOperation"] = ec2.NewFromConfig(f.Config(wire.Caller{Role: "watcher"})).CreateTags(t.Context(), dryRun)
	for want, err := range got {
		if code(err) != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if len(f.tagged) != 0 {
		t.Errorf("tagged %v", f.tagged)
	}
}

func TestALostReplyHasTakenEffectAndAThrottledCallHasNot(t *testing.T) {
	for faults, want := range map[wire.Faults]int{{LoseReply: 1}: 3, {Throttle: 1}: 0} {
		f := newFixture()
		f.Faults = faults
		_, err := ec2.NewFromConfig(f.Config(wire.Caller{})).CreateTags(t.Context(), tagInput())
		if err == nil || len(f.tagged) != want || f.Calls()["CreateTags"] != 3 {
			t.Errorf("%+v: %d effects of %v, error %v", faults, len(f.tagged), f.Calls(), err)
		}
	}
}

func TestACrashComesBeforeOrAfterACall(t *testing.T) {
	f := newFixture()
	f.Faults.Crash = 1
	client := ec2.NewFromConfig(f.Config(wire.Caller{}))
	crashesByEffect := map[int]int{}
	for range 100 {
		f.tagged = nil
		err := f.Guard(t.Context(), func(ctx context.Context) error {
			_, err := client.CreateTags(ctx, tagInput())
			return err
		})
		if errors.Is(err, wire.ErrCrashed) {
			crashesByEffect[len(f.tagged)]++
		}
	}
	if crashesByEffect[0] == 0 || crashesByEffect[1] == 0 {
		t.Errorf("crashes by effect: %v", crashesByEffect)
	}
}

func TestAQueryServiceAnswersOverHTTP(t *testing.T) {
	f := newFixture()
	service := &wire.Service{Name: "sns", Protocol: wire.Query}
	wire.Handle(service, func(call *wire.Call, in *sns.PublishInput) (*sns.PublishOutput, error) {
		return &sns.PublishOutput{MessageId: in.MessageAttributes["id"].StringValue}, call.Authorize()
	}, "Message MessageAttributes")
	f.Register(service)
	go f.time.RunPaced(t.Context(), 100)
	listener := httptest.NewServer(f)
	defer listener.Close()
	config := f.Config(wire.Caller{})
	config.BaseEndpoint, config.HTTPClient = &listener.URL, listener.Client()
	out, err := sns.NewFromConfig(config).Publish(t.Context(), &sns.PublishInput{
		Message:           new("hello"),
		MessageAttributes: map[string]snstypes.MessageAttributeValue{"id": {DataType: new("String"), StringValue: new("<a&b>")}},
	})
	if err != nil || aws.ToString(out.MessageId) != "<a&b>" {
		t.Fatalf("got %+v, %v", out, err)
	}
}

func TestCallsBeyondTheirBucketAreThrottledUntilItRefills(t *testing.T) { // I5
	f := newFixture()
	config := f.Config(wire.Caller{})
	config.Retryer = func() aws.Retryer { return aws.NopRetryer{} }
	client := ec2.NewFromConfig(config)
	// burst makes calls, 20 ms apart, until one is refused.
	burst := func() (served int) {
		for ; served < 1000; served++ {
			if _, err := client.CreateTags(t.Context(), tagInput()); err != nil {
				if code(err) != "RequestLimitExceeded" {
					t.Error(err)
				}
				break
			}
		}
		return served
	}
	var fromFull, afterTwoSeconds int
	f.time.Go(func() {
		fromFull = burst()
		_ = f.time.Sleep(t.Context(), 2*time.Second)
		afterTwoSeconds = burst()
	})
	if err := f.time.Run(t.Context(), nil); err != nil {
		t.Fatal(err)
	}
	// CreateTags has 100 tokens and gains 10 a second, so each call costs 0.8 of one.
	if fromFull != 124 || afterTwoSeconds != 26 || f.Throttled() != 2 || f.RateLimited() != fromFull+afterTwoSeconds+2 || len(f.tagged) != fromFull+afterTwoSeconds {
		t.Errorf("%d calls were served and then %d, with %d of %d throttled and %d tags", fromFull, afterTwoSeconds, f.Throttled(), f.RateLimited(), len(f.tagged))
	}
}
