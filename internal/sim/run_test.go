package sim_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"

	"github.com/macwarden/macwarden/internal/sim"
	"github.com/macwarden/macwarden/internal/store"
)

func TestAResultIsJudgedByItsExpectations(t *testing.T) {
	result := play(t, `steps: [{at: 5m, run: "relaunch 'a b'", exit: 0}]
expect: {status: failed, errorCode: Busy, strategy: swap, minutes: {min: 11}, calls.DescribeHosts: 1, onType.mac2.metal: 1, onImage.NEW: 1}`, func(s *session) {
		equal(t, "arguments", strings.Join(s.args, "|"), "relaunch|a b|--yes|--json")
		s.host(ownHost)
		s.sleep("10m")
		fmt.Fprint(s.Stdout, `{"strategy":"swap","error":{"code":"Busy"}}`)
		s.exit = 1
	})
	equal(t, "unmet", strings.Join(result.Unmet, "\n"), `"relaunch 'a b'" exited with 1; expected 0.
minutes is 10; expected at least 11.
onImage.`+newImage+` is 0; expected 1.`)
}

func TestAKilledCommandIsFollowedByAnother(t *testing.T) {
	for after, wantSwaps := range map[bool]int{false: 0, true: 1} {
		options := sim.Options{Kill: &sim.Kill{AtCall: 2, After: after, Then: "ops resume {operation}"}}
		result := playWith(t, "", options, func(s *session) {
			if s.args[0] == "ops" {
				equal(t, "the operation", s.args[2], "7f3k2m")
				return
			}
			must(s.State.Put(s.ctx, store.Item{Kind: "lock", Key: mac, Body: []byte(`{"operationId":"7f3k2m"}`)}))
			s.host(ownHost)
			s.trySwap(mac, newImage)
			t.Error("the command outlived its kill")
		})
		equal(t, "outcome", fmt.Sprint(result.Status, " ", result.Commands[0].KilledAt, " ", len(result.Commands)), "succeeded CreateReplaceRootVolumeTask 2")
		equal(t, "swaps", result.Swapped, wantSwaps)
	}
}

func TestCredentialsLapseAndAnInterruptEndsASleep(t *testing.T) {
	result := play(t, "steps: [{outside: expire-credentials, value: 5m}, {run: script}, {at: 20m, outside: interrupt}]", func(s *session) {
		equal(t, "expired", codeOf(s.ec2.DescribeHosts(s.ctx, nil)), "RequestExpired")
		s.sleep("5m")
		equal(t, "renewed", codeOf(s.ec2.DescribeHosts(s.ctx, nil)), "ok")
		s.sleep("9h")
	})
	equal(t, "minutes", result.Minutes, 20)
}

func TestASeedFixesEveryChoice(t *testing.T) {
	outcome := func(seed uint64) string {
		text := fleet("size: 9, min: 0") + "timings: {}\nfaults: {throttle: 0.3, loseReply: 0.3}"
		return string(must(json.Marshal(playWith(t, text, sim.Options{Seed: seed}, func(s *session) {
			for range 20 {
				fmt.Fprintln(s.Stdout, s.setDesired(4))
			}
		}))))
	}
	first := outcome(1)
	equal(t, "the same seed", outcome(1), first)
	equal(t, "another seed differs", outcome(2) != first, true)
}

func TestAServedAccountAnswersOverHTTPInPacedTime(t *testing.T) {
	listener := must(new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0"))
	ctx, cancel := context.WithCancel(t.Context())
	served, account := make(chan error), parse(t, "steps: []")
	go func() { served <- sim.Serve(ctx, account, sim.Options{}, listener, 6000) }()
	s := &session{t: t, ctx: ctx, ec2: ec2.New(ec2.Options{
		Region: "us-east-1", BaseEndpoint: new("http://" + listener.Addr().String()),
		Credentials: aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) {
			return aws.Credentials{AccessKeyID: "test", SecretAccessKey: "test"}, nil
		}),
	})}
	s.stop(mac)
	time.Sleep(200 * time.Millisecond)
	equal(t, "20 minutes later", s.status(mac), "stopped not-applicable")
	cancel()
	equal(t, "the end", <-served, nil)
}
