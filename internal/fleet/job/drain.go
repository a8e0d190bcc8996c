package job

import (
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/action"
	"github.com/macwarden/macwarden/internal/fleet/advice"
)

// agentGrace is how long a Mac that passes its checks may be without an SSM
// agent (I9) before a drain fails. It may be building, so it is not presumed dead.
const agentGrace = 10 * time.Minute

// A Command is an SSM document that may have been sent.
type Command struct {
	Instance fleet.InstanceID `json:"instance"`
	Comment  string           `json:"comment"`
	Sent     time.Time        `json:"sent"`
	// ID is empty until SSM has confirmed the command.
	ID string `json:"id,omitempty"`
}

func (c Command) query() fleet.CommandQuery {
	return fleet.CommandQuery{Instance: c.Instance, ID: c.ID, Comment: c.Comment, Sent: c.Sent}
}

const markNoAgent = "no agent"

// runDocument takes a document one step towards its end. It returns the
// invocation once that has ended, and until then what to do.
func (r *reconciler) runDocument(instance fleet.InstanceID, purpose, document string, refused func(*fleet.Refusal)) (*fleet.Invocation, action.Decision) {
	if r.Command == nil {
		if r.Marks.Within(markNoAgent, r.timing.Poll.D(), r.now) {
			return nil, r.poll()
		}
		r.Command = &Command{Instance: instance, Comment: r.token(purpose), Sent: r.now}
		return nil, action.Decision{Do: action.RunDocument{Instance: instance, Document: document, Comment: r.Command.Comment}, Then: func(outcome action.Outcome) {
			switch {
			case outcome.Refusal == nil:
				r.Command.ID = outcome.ID
				delete(r.Marks, markNoAgent)
			case outcome.Refusal.Kind == fleet.NoAgent:
				r.Command = nil
				r.mark(markNoAgent)
			default:
				r.Command = nil
				refused(outcome.Refusal)
			}
		}}
	}
	invocation, found := r.seen.Commands[r.Command.Comment]
	switch {
	case found && invocation.Ended:
		r.Command = nil
		return &invocation, action.Decision{}
	case found:
		r.Command.ID = invocation.ID
	case r.Command.ID == "" && r.now.Sub(r.Command.Sent) > fleet.StaleFor:
		// SendCommand has no token. Only now is it certain that it never arrived.
		r.Command = nil
		return nil, action.Decision{}
	}
	return nil, r.poll()
}

// drainTarget is the instance that is about to be taken down.
func (j *Job) drainTarget() fleet.InstanceID {
	if j.Strategy == fleet.Surge {
		return j.Old.ID
	}
	return j.Current
}

func (r *reconciler) drain() action.Decision {
	old, listed := r.seen.Instances[r.drainTarget()]
	health := r.seen.Health[r.drainTarget()]
	switch {
	case r.Documents.Drain == "" || listed && !old.State.Up():
		return r.next()
	case r.windDown != nil:
		return r.abandonDrain(r.windDown)
	case health == fleet.Modifying:
		r.awaitModification()
		r.Command = nil
		return r.poll()
	case health == fleet.Impaired && r.Marks.Within(markModifying, fleet.SettingLag, r.now):
		// Its task can show as ended while its checks still show as failing (I3).
		return r.poll()
	case health == fleet.Impaired && (r.Command == nil || r.elapsed() > agentGrace),
		// One that has only just passed its checks can read as booting for a while yet (I3).
		r.Marks.Has(markNoAgent) && health == fleet.Initializing && r.elapsed() > fleet.StaleFor:
		r.say("%s does not answer and fails its status checks, so it is not drained.", r.drainTarget())
		return r.next()
	case r.Marks.Has(markNoAgent) && r.elapsed() > min(agentGrace, r.timing.DrainTimeout.D()):
		r.Drained = false
		return r.suspend(fleet.Errorf(fleet.DrainFailed, "%s passes its status checks, but SSM cannot reach it to run %s. Repair its SSM agent and role, or remove the %s tag.", r.drainTarget(), r.Documents.Drain, fleet.TagDrain))
	}
	r.sayOnce("Draining %s with %s.", r.drainTarget(), r.Documents.Drain)
	ended, decision := r.runDrain()
	switch {
	case ended != nil && ended.Succeeded:
		return r.next()
	case ended != nil && !r.Marks.Has("drain failed"):
		// An agent may end its own instance as it exits (G14), and the command with it.
		r.Command = &Command{Instance: r.drainTarget(), ID: ended.ID, Comment: ended.Comment, Sent: r.Since}
		r.mark("drain failed")
		return r.poll()
	case ended != nil:
		return r.suspend(fleet.Errorf(fleet.DrainFailed, "The drain document %s ended as %s on %s. Read its output with: aws ssm get-command-invocation --command-id %s --instance-id %s",
			r.Documents.Drain, ended.Status, r.drainTarget(), ended.ID, r.drainTarget()))
	case decision.Waits() && r.elapsed() > r.timing.DrainTimeout.D():
		return r.abandonDrain(fleet.Errorf(fleet.DrainFailed, "%s was still draining after %s.", r.drainTarget(), r.timing.DrainTimeout).Try("Allow longer with %s.", advice.DrainTimeout))
	}
	return decision
}

// runDrain is runDocument for the drain. The Mac counts as drained from just before that is sent, unless SSM refuses it.
func (r *reconciler) runDrain() (*fleet.Invocation, action.Decision) {
	ended, decision := r.runDocument(r.drainTarget(), "drain", r.Documents.Drain, func(refusal *fleet.Refusal) {
		r.Drained, r.DrainRefused = false, true
		r.suspend(refusal.Failure(fleet.DrainFailed, "The drain document "+r.Documents.Drain+" could not be run on "+string(r.drainTarget())))
	})
	if decision.Do != nil {
		drainedBefore, then := r.Drained, decision.Then
		r.Drained, decision.Then = true, func(outcome action.Outcome) {
			r.Drained = drainedBefore || outcome.Refusal == nil
			then(outcome)
		}
	}
	return ended, decision
}

// abandonDrain stops a running drain first, so that it cannot outlast the undrain.
func (r *reconciler) abandonDrain(reason *fleet.Error) action.Decision {
	if r.Command == nil || r.Command.ID == "" {
		return r.suspend(reason)
	}
	return action.Decision{Do: action.CancelDocument{Command: r.Command.ID}, Then: func(action.Outcome) { r.suspend(reason) }}
}

func (r *reconciler) undrain() action.Decision {
	giveUp := func(why string) action.Decision {
		r.warn("%s may still be drained: %s.", r.drainTarget(), why)
		return r.next()
	}
	if old, listed := r.seen.Instances[r.drainTarget()]; listed && !old.State.Up() {
		return r.next()
	}
	r.sayOnce("Undraining %s with %s.", r.drainTarget(), r.Documents.Undrain)
	ended, decision := r.runDocument(r.drainTarget(), "undrain", r.Documents.Undrain, func(refusal *fleet.Refusal) { giveUp(refusal.Error()) })
	switch {
	case ended != nil && ended.Succeeded:
		r.Drained = false
		return r.next()
	case ended != nil:
		return giveUp(r.Documents.Undrain + " ended as " + ended.Status)
	case decision.Waits() && r.elapsed() > r.timing.BootTimeout.D():
		return giveUp(r.Documents.Undrain + " did not end in time")
	}
	return decision
}
