package steps_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/operation"
	"github.com/macwarden/macwarden/internal/fleet/rollout/asg"
	"github.com/macwarden/macwarden/internal/steps"
	"github.com/macwarden/macwarden/internal/store"
)

var badInputs = map[string]string{
	`{}`: "No instance is named", `[]`: "must be a JSON object", `{"instanceId":"i-1"}`: "not an instance id", `{"instanceId":7}`: `"instanceId" cannot be a number`,
	`{"instanceId":"i-0c00000000000000c","colour":1}`: `unknown field "colour"`, `{"instanceId":"i-0c00000000000000c","userData":"x"}`: "stays readable",
	`{"instanceId":"i-0c00000000000000c","timeout":"soon"}`: "not a duration", `{"instanceId":"i-0c00000000000000c","action":"start","imageId":"ami-0bbbbbbbbbbbbbbb2"}`: "takes a relaunch",
}

func TestAnExecutionsInputIsReadStrictly(t *testing.T) {
	for input, want := range badInputs {
		_, _, err := steps.ParseInput(operation.MachineRelaunch, []byte(input), fleet.StackTiming)
		if failure, _ := fleet.AsError(err); failure == nil || failure.Code != fleet.InvalidInput || !strings.Contains(failure.Message, want) {
			t.Errorf("%s: got %v, want %s", input, err, want)
		}
	}
	_, draft, err := steps.ParseInput(operation.MachineRefresh, []byte(`{"groupName":"ci","minHealthy":0,"settle":0,"timeout":"1h30m","alarm":"a"}`), fleet.StackTiming)
	if err != nil {
		t.Fatal(err)
	}
	op := draft.(*asg.Operation)
	if r := op.Refresh.Request; r.MinHealthy != 0 || r.MaxHealthy != 200 || len(r.Alarms) != 1 || fmt.Sprint(op.Timing) != "{1h30m 0s 30s 40m 4h0m 0s}" {
		t.Errorf("got %+v with %v", r, op.Timing)
	}
}

func FuzzParseInput(f *testing.F) {
	for input := range badInputs {
		f.Add([]byte(input))
	}
	f.Add([]byte(`{"groupName":"ci","checkpoints":[50,100],"bakeTime":60}`))
	f.Add([]byte(`{"hostId":"h-0a00000000000000a","any":true}`))
	f.Fuzz(func(t *testing.T, input []byte) {
		for _, machine := range []string{operation.MachineWait, operation.MachineRelaunch, operation.MachineRefresh} {
			id, draft, err := steps.ParseInput(machine, input, fleet.StackTiming)
			if failure, _ := fleet.AsError(err); err != nil && (failure == nil || failure.Code != fleet.InvalidInput) {
				t.Fatalf("%v is not an InvalidInput", err)
			}
			if err != nil || id != "" {
				continue
			}
			records, head := store.New(store.NewMemory()), draft.Head()
			head.ID, head.Status = "7f3k2m", operation.StatusRunning
			err = records.Save(t.Context(), draft, time.Time{})
			if stored, _ := records.Operation(t.Context(), head.ID); stored == nil || !operation.SameWork(stored, draft) {
				t.Fatalf("%s does not survive being stored: %v", input, err)
			}
		}
	})
}

func TestAnInputTakesTheDurationsThatAFlagTakes(t *testing.T) {
	const days2 = fleet.Duration(48 * time.Hour)
	input := `{"groupName":"ci","timeout":"2d","settle":"2D","poll":"1d 24h","bootTimeout":172800,"drainTimeout":"48h","checkpointDelay":"2d","bakeTime":"2d","warmup":"2d"}`
	_, draft, err := steps.ParseInput(operation.MachineRefresh, []byte(input), fleet.StackTiming)
	if err != nil {
		t.Fatal(err)
	}
	op := draft.(*asg.Operation)
	request := op.Refresh.Request
	if op.Timing != (fleet.Timing{Timeout: days2, Settle: days2, Poll: days2, BootTimeout: days2, DrainTimeout: days2}) ||
		request.CheckpointDelay != days2 || request.BakeTime != days2 || request.Warmup != days2 {
		t.Errorf("read as %+v and %+v", op.Timing, request)
	}
	tagged := asg.DefaultRequest("ci")
	if err := tagged.ApplyTags(fleet.Tags{fleet.TagPreference + "bakeTime": "2d"}); err != nil || tagged.BakeTime != days2 {
		t.Errorf("a tag was read as %v: %v", tagged.BakeTime, err)
	}
}
