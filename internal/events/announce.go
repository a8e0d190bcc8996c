// Package events turns incoming events into operations, sweeps for the work of
// events that were lost, and publishes our own.
package events

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"github.com/macwarden/macwarden/internal/cloud"
	"github.com/macwarden/macwarden/internal/cloud/deployed"
	"github.com/macwarden/macwarden/internal/deploy/wiring"
	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/advice"
	"github.com/macwarden/macwarden/internal/fleet/operation"
	"github.com/macwarden/macwarden/internal/fleet/rollout"
	"github.com/macwarden/macwarden/internal/steps/watch"
	"github.com/macwarden/macwarden/internal/wording"
)

// HostStateChange is the detail of our event about a host.
type HostStateChange struct {
	Host      fleet.HostID    `json:"hostId"`
	State     string          `json:"state"`
	Readiness fleet.Readiness `json:"readiness"`
	// Previous is empty for a host that is seen for the first time.
	Previous fleet.Readiness `json:"previousReadiness"`
}

// HostsChanged implements steps.Listener.
func (w *Warden) HostsChanged(ctx context.Context, changes []watch.HostChange) error {
	var details []HostStateChange
	for _, change := range changes {
		host := change.Host
		details = append(details, HostStateChange{Host: host.ID, State: host.State, Readiness: host.Readiness, Previous: change.Previous.Readiness})
		if change.Previous.Readiness == fleet.Scrubbing && !host.Readiness.Lost() {
			w.Measure(Metric{wiring.MetricScrubMinutes, host.Since.Sub(change.Previous.Since).Minutes()})
		}
	}
	return publish(ctx, w, wiring.HostStateChange, details...)
}

func publish[Detail any](ctx context.Context, w *Warden, detailType string, details ...Detail) error {
	var events []deployed.Event
	for _, detail := range details {
		text, err := json.Marshal(detail)
		if err != nil {
			return err
		}
		events = append(events, deployed.Event{DetailType: detailType, Detail: text})
	}
	return w.bestEffort(w.Stack.PutEvents(ctx, events...))
}

// bestEffort keeps a refused announcement from holding up the work it is about.
func (w *Warden) bestEffort(err error) error {
	if refusal, ok := cloud.AsRefusal(err); ok {
		w.Log.Error("an announcement was refused", "reason", refusal.Error())
		return nil
	}
	return err
}

// OperationChanged implements steps.Listener.
func (w *Warden) OperationChanged(ctx context.Context, record operation.Operation) error {
	op, summary := record.Head(), wording.Summary(record.Summary())
	w.Log.Info("operation "+string(op.Status), "operationId", op.ID, "kind", op.Kind, "target", op.Target)
	if err := publish(ctx, w, wiring.OperationStateChange, summary); err != nil {
		return err
	}
	if op.Parent != "" {
		// Its rollout is what people are told of, and what is counted.
		return nil
	}
	title, key := titleOf(op), fmt.Sprintf("%s/%d/%s", op.ID, op.Runs, op.Status)
	tell := func(outcome string, lines []string, next ...advice.Text) error {
		notice := deployed.Notice{Title: title + " " + outcome, Lines: lines, Thread: string(op.ID)}
		if op.StartedBy != "" {
			notice.Lines = append(notice.Lines, "Started by "+op.StartedBy+".")
		}
		for _, step := range next {
			notice.NextSteps = append(notice.NextSteps, wording.Text(step))
		}
		return w.send(ctx, key, notice)
	}
	// Hooks come with every launch and termination, and are news only when they fail.
	// Whoever was asked for approval hears how it ended.
	unasked := op.Trigger != "" && op.Kind != operation.KindLifecycle
	followed := unasked || asksForApproval(record)
	switch approval := summary.AwaitedApproval(); {
	case op.Status == operation.StatusFailed:
		w.Measure(Metric{wiring.MetricOperationsFailed, 1})
		return tell("failed", []string{fmt.Sprintf("%s (%s)", summary.Error.Message, op.Error.Code)}, advice.New("Details: macwarden ops show %s", op.ID))
	case op.Status == operation.StatusSucceeded:
		w.Measure(Metric{wiring.MetricOperationsSucceeded, 1})
		if followed {
			return tell("succeeded", append([]string{summary.Outcome}, summary.Warnings...))
		}
	case op.Status == operation.StatusCancelled && followed:
		return tell("was called off", []string{summary.Error.Message})
	case approval != nil:
		key = fmt.Sprintf("%s/gate %d", op.ID, approval.Gate)
		approve, undo := summary.HowToAnswer()
		done := fmt.Sprintf("%d of %d are in service on %s, and no more are changed until someone approves.", summary.Refresh.Total-summary.Refresh.Remaining, summary.Refresh.Total, cmp.Or(string(summary.Image), summary.Type, "a new root"))
		return tell("waits for approval", []string{done}, approve, undo)
	case unasked:
		return tell("has begun", []string{fmt.Sprintf("%s, so macwarden has begun %s.", op.Trigger, title)}, advice.New("To call it off: %s", advice.On(advice.Cancel, op.ID)))
	}
	return nil
}

func titleOf(op *operation.Header) string {
	if op.Kind == operation.KindRollout {
		return "the refresh of the Macs tagged " + op.Target
	}
	return fmt.Sprintf("the %s of %s", op.Kind, op.Target)
}

func asksForApproval(record operation.Operation) bool {
	op, isRollout := record.(rollout.Operation)
	if !isRollout {
		return false
	}
	progress, _ := op.Rollout()
	return progress.Announced > 0
}
