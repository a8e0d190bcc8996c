package acceptance_test

import (
	"encoding/json"
	"math"
	"testing"

	"github.com/macwarden/macwarden/internal/client"
	"github.com/macwarden/macwarden/internal/plan/replay"
)

// The group has one Mac and buys a second host for a burst. The pool's hosts are empty: one is old, and one is an hour old.
const billed = `name: billed
engine: aws
prices: {hosts: {mac2.metal: 0.5}}
config: {capacity: {ci: {maxHosts: 2, min: 1, keepHosts: 1, queue: {buildkite: {org: example, queue: ci}}}}}
images: [{id: ` + oldImage + `}]
hosts: [{id: ` + ownHost + `, tags: {"macwarden:pool": "=SUM(A1)"}}, {id: ` + spareHost + `, age: 1h, tags: {"macwarden:pool": "=SUM(A1)"}}]
groups: [{name: ci, image: ` + oldImage + `, size: 1, min: 0, max: 2, drain: 1m, tags: {` + managedTag + `}}]
jobs: [{group: ci, at: 10m, count: 4, takes: 20m}]
steps: [{at: 4h, run: cost --since 1d}, {at: 4h, run: cost --since 1d --csv text}, {at: 4h, run: cost --since 1d text}, {at: 4h, run: plan capacity ci}, {at: 4h, run: plan capacity ci text}]
`

func decoded[Document any](t *testing.T, text string) (document Document) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &document); err != nil {
		t.Fatalf("%v in %s", err, text)
	}
	return document
}

func TestCostAgreesWithTheAccountsOwnBill(t *testing.T) {
	t.Parallel()
	result := workstation{}.play(t, billed)
	cost := decoded[client.Cost](t, result.Commands[0].Stdout)
	hours := cost.Total.Hours
	near := func(what string, got, want float64) {
		if math.Abs(got-want) > 0.25 {
			t.Errorf("%s is %.2f, want %.2f\n%s", what, got, want, result.Commands[2].Stdout)
		}
	}
	near("the watched time", hours.Total()-hours.Unknown, result.BilledHostHours)
	near("the time of the old, empty host", hours.Empty, 4)
	// Two hosts were there for the nine hours since midnight, and one for the last hour of them.
	near("the time before the stack", hours.Unknown, 19)
	near("the price", cost.Total.USD.Total(), hours.Total()/2)
	if hours.Held < 4 {
		t.Errorf("%.2f hours were held, and the young host alone has 4", hours.Held)
	}
	mustContain(t, result.Commands[1].Stdout, "hosts,,'=SUM(A1),mac2.metal,0.00,4.0")
	mustContain(t, printed(result.Commands[2]), "The largest waste is 4 hours of")
	mustContain(t, printed(result.Commands[2]), "There is no history of 9.0 of the period's 13.0 hours")

	plan := decoded[replay.Comparison](t, result.Commands[3].Stdout)
	if plan.Builds != 4 || plan.Peak != 4 || plan.Options[0].Name != "as configured" || plan.Options[0].HostsBought != 1 {
		t.Errorf("the replay of the queue is %+v", plan)
	}
	mustContain(t, printed(result.Commands[4]), "always on, 4 hosts")
}

func TestCostWithoutAStackSaysWhatItCannotKnow(t *testing.T) {
	t.Parallel()
	result := workstation{}.play(t, `name: ledger
steps:
  - {at: 0m, run: hosts allocate mac2.metal --pool build}
  - {at: 30h, run: "hosts release h-05479e2417f4a7c15"}
  - {at: 4d, run: cost}
  - {at: 4d, run: cost --since 36h, exit: 2}
  - {at: 4d, run: cost --since 2999-01-01, exit: 2}
  - {at: 4d, run: plan capacity ci, exit: 2}
`)
	cost := decoded[client.Cost](t, result.Commands[2].Stdout)
	if len(cost.Lines) != 1 || cost.Lines[0].Pool != "build" || math.Round(cost.Total.Hours.Unknown) != 30 || cost.Total.USD != nil || len(cost.Limits) != 3 {
		t.Errorf("a host that was held for 30 hours, with no price, gives %s", result.Commands[2].Stdout)
	}
}
