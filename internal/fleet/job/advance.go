package job

import (
	"fmt"
	"slices"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/action"
	"github.com/macwarden/macwarden/internal/fleet/operation"
)

// Query lists what the present phase must read.
func (j *Job) Query() fleet.Query {
	if j.Watch != nil {
		return j.Watch.query(j.Current)
	}
	query := fleet.Query{Instances: []fleet.InstanceID{j.Current}}
	if j.Current != j.Old.ID && j.Strategy == fleet.Surge {
		query.Instances = append(query.Instances, j.Old.ID)
	}
	if j.Command != nil {
		query.Commands = []fleet.CommandQuery{j.Command.query()}
	}
	if j.Deregistered && (j.Phase() == operation.PhaseDeregister || j.Phase() == operation.PhaseTidy) {
		query.Targets = j.TargetGroups
	}
	switch j.Phase() {
	case operation.PhaseDrain:
		if j.Documents.Drain != "" {
			query.Health = []fleet.InstanceID{j.drainTarget()}
		}
	case operation.PhaseHealth:
		query.Health = []fleet.InstanceID{j.Current}
	case operation.PhaseSwap:
		if j.Swap.Task != "" {
			query.Swaps, query.Health = []string{j.Swap.Task}, []fleet.InstanceID{j.Current}
		} else if j.Swap.Volume != "" {
			query.Volumes = []fleet.VolumeID{j.Swap.Volume}
		}
	case operation.PhaseTerminate:
		query.Instances = append(query.Instances, j.Leaving)
		if j.Marks.Has(markEnded) {
			query.Volumes = j.Old.Volumes()
			for _, nic := range j.Old.Interfaces {
				if nic.ID != "" {
					query.Interfaces = append(query.Interfaces, nic.ID)
				}
			}
		}
	case operation.PhaseFindHost, operation.PhaseAllocate:
		query.Hosts = j.Want.OnHost
	case operation.PhaseTidy:
		for _, root := range []fleet.VolumeID{j.Old.Root.Volume, j.newRoot()} {
			if root != "" && j.RootRetired {
				query.Volumes = append(query.Volumes, root)
			}
		}
	}
	if j.Marks.Has(markCheckHost) {
		query.Hosts = true
	}
	return query
}

// Advance decides the next thing to do for a job, given what its Query showed.
// It is the only way in which any state machine changes an instance. With a
// windDown reason it begins nothing new, and finishes what is in flight.
func Advance(job *Job, seen fleet.Observation, timing fleet.Timing, windDown *fleet.Error, now time.Time) action.Decision {
	// A member whose drain cannot be undone is in flight, and a cancel lets it finish.
	inFlight := job.Member && job.Drained && job.Documents.Undrain == "" && windDown != nil && windDown.Code == fleet.Cancelled
	if job.Undoes || inFlight {
		windDown = nil
	}
	r := &reconciler{Job: job, seen: seen, timing: timing, windDown: windDown, now: now}
	if job.Watch != nil {
		return r.checkWatch()
	}
	if job.Reversed && job.Changed && job.Strategy != fleet.Surge {
		// It goes on as far as it must to turn round, and then all the way back.
		r.windDown = nil
		if windDown != nil && r.mayTurnBack() {
			return r.turnBack(windDown)
		}
	}
	if instance, ok := r.current(); ok && instance.State.Up() && instance.Placement.Host != "" {
		job.Host = instance.Placement.Host
	}
	if decide, known := phases[job.Phase()]; known {
		return decide(r)
	}
	return action.Decision{}
}

var phases = map[operation.Phase]func(*reconciler) action.Decision{
	operation.PhaseAllocate:   (*reconciler).allocate,
	operation.PhaseDrain:      (*reconciler).drain,
	operation.PhaseDeregister: (*reconciler).deregister,
	operation.PhaseSwap:       (*reconciler).swap,
	operation.PhaseReboot:     (*reconciler).reboot,
	operation.PhaseStop:       (*reconciler).stop,
	operation.PhaseTerminate:  (*reconciler).terminate,
	operation.PhaseFindHost:   (*reconciler).findHost,
	operation.PhaseLaunch:     (*reconciler).launch,
	operation.PhaseAttach:     (*reconciler).attach,
	operation.PhaseStart:      (*reconciler).start,
	operation.PhaseHealth:     (*reconciler).health,
	operation.PhaseRollBack:   (*reconciler).rollBack,
	operation.PhaseUndrain:    (*reconciler).undrain,
	operation.PhaseTidy:       (*reconciler).tidy,
}

// A reconciler makes one decision for a job.
type reconciler struct {
	*Job
	seen     fleet.Observation
	timing   fleet.Timing
	windDown *fleet.Error
	now      time.Time
}

func (r *reconciler) current() (fleet.Instance, bool) {
	instance, ok := r.seen.Instances[r.Current]
	return instance, ok
}

func (r *reconciler) elapsed() time.Duration { return r.now.Sub(r.Since) }

func (r *reconciler) poll() action.Decision {
	return action.Decision{Wake: r.now.Add(min(r.timing.Poll, r.timing.Timeout).D())}
}

func (r *reconciler) lookSoon() action.Decision {
	return action.Decision{Wake: r.now.Add(r.timing.Soon())}
}

// next ends the present phase.
func (r *reconciler) next() action.Decision { return r.reroute(r.Route[1:]...) }

// detour goes through some phases, and then takes up the present one again.
func (r *reconciler) detour(phases ...operation.Phase) action.Decision {
	return r.reroute(slices.Concat(phases, r.Route)...)
}

func (r *reconciler) reroute(route ...operation.Phase) action.Decision {
	if len(route) > 0 && route[0] == operation.PhaseDrain && r.Documents.Drain == "" {
		route = route[1:]
	}
	r.Route, r.Since, r.Marks, r.Said, r.Command, r.Watch = route, r.now, nil, nil, nil, nil
	return action.Decision{}
}

// fail stops the job short, by way of giving back what it borrowed.
func (r *reconciler) fail(reason *fleet.Error) action.Decision {
	r.Failure, r.CalledOff = reason, reason == r.windDown
	return r.undrainThen(operation.PhaseTidy)
}

// undrainThen takes a route, by way of undoing a drain that no boot has followed.
func (r *reconciler) undrainThen(route ...operation.Phase) action.Decision {
	// Outside a surge, a successor's own drain is the only one that can be on record.
	drained := r.Drained && (!r.Changed || r.Successor() != "" && r.Strategy != fleet.Surge)
	if drained && r.Documents.Undrain != "" {
		return r.reroute(append([]operation.Phase{operation.PhaseUndrain}, route...)...)
	}
	if drained && !r.Leaves {
		r.warn("%s may still be drained, and has no %s document to put it back to work.", r.drainTarget(), fleet.TagUndrain)
	}
	return r.reroute(route...)
}

// suspend is fail for a job that can be resumed where it stands. One that has
// changed nothing has nothing to resume.
func (r *reconciler) suspend(reason *fleet.Error) action.Decision {
	if r.Changed || r.Successor() != "" {
		r.Unfinished = slices.Clone(r.Route)
	}
	return r.fail(reason)
}

func (r *reconciler) mark(name string) { r.Marks.Set(name, r.now) }

// recently reports whether a call is too young for reads to be sure to show it.
func (r *reconciler) recently(name string) bool { return r.Marks.Within(name, fleet.StaleFor, r.now) }

// call makes an action and marks it as made, unless it is refused.
func (r *reconciler) call(name string, call action.Action, refused func(*fleet.Refusal)) action.Decision {
	return action.Call(call, func(string) { r.mark(name) }, refused)
}

// say adds a sentence to the operation's log.
func (r *reconciler) say(format string, args ...any) {
	entry := operation.Entry{At: r.now, Phase: r.Phase(), Instance: r.Current, Host: r.Host, InService: r.Healthy, Text: fmt.Sprintf(format, args...)}
	if (entry.Phase == operation.PhaseDrain || entry.Phase == operation.PhaseTerminate) && r.Leaving != r.Current {
		entry.Leaving = r.Leaving
	}
	r.news = append(r.news, entry)
}

// sayOnce says a sentence, unless the present phase has already said it.
func (r *reconciler) sayOnce(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(r.Said, text) {
		r.Said = append(r.Said, text)
		r.say("%s", text)
	}
}

// warn says a sentence now, and again at the end.
func (r *reconciler) warn(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(r.Warnings, text) {
		r.Warnings = append(r.Warnings, text)
		r.say("%s", text)
	}
}

// vanished fails a job whose instance someone else has ended.
func (r *reconciler) vanished() action.Decision {
	r.Healthy = false
	return r.fail(fleet.Errorf(fleet.NotFound, "%s was terminated by someone else during the operation.", r.Current))
}

// currentGone reports whether the instance is known to be on its way out. An
// instance that is merely unlisted gets the benefit of the doubt for a while (I3).
func (r *reconciler) currentGone() bool {
	instance, listed := r.current()
	if listed {
		delete(r.Marks, "unlisted")
		return instance.State.Ending()
	}
	if !r.Marks.Has("unlisted") {
		r.mark("unlisted")
	}
	return r.now.Sub(r.Marks["unlisted"]) > 10*fleet.StaleFor
}
