package account

import (
	"cmp"
	"math"
	"slices"
	"time"

	astypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/macwarden/macwarden/internal/sim/scenario"
)

const resetTag = "macwarden:reset"

// A Job is one build. Its times count from the start of the simulation.
type Job struct {
	Queued, Takes time.Duration
	// Started is set once a member has taken it, and Ended once it is done or killed.
	Started, Ended *time.Duration
	Killed         bool

	end *transition
}

// A jobQueue is the CI service's view of one group.
type jobQueue struct {
	afterJob       scenario.AfterJob
	protectsBuilds bool
	waiting        []*Job
	running        int
	// lengths has each change of the queue, and silences the times in which nothing publishes it.
	lengths  []queueLength
	silences [][2]time.Time
}

type queueLength struct {
	since            time.Time
	waiting, running int
}

// JobTotals are the builds of all groups. A build that has yet to start has waited until now.
type JobTotals struct {
	Done    int     `json:"done"`
	Killed  int     `json:"killed"`
	WaitP95 float64 `json:"waitP95"`
	WaitMax float64 `json:"waitMax"`
	// All are in the order that they were queued.
	All []*Job `json:"-"`
}

func (a *Account) elapsed() time.Duration { return a.time.Now().Sub(a.start) }

// scheduleJobs keeps one timer, however many builds there are to come.
func (a *Account) scheduleJobs() {
	var all []scenario.Job
	for _, given := range a.scenario.Jobs {
		for range given.Times {
			all, given.At = append(all, given), given.At+given.Every
		}
	}
	slices.SortStableFunc(all, func(x, y scenario.Job) int { return cmp.Compare(x.At, y.At) })
	var await func(next int)
	await = func(next int) {
		if next == len(all) {
			return
		}
		a.after(max(0, time.Duration(all[next].At)-a.elapsed()), func() {
			a.enqueue(all[next])
			await(next + 1)
		})
	}
	await(0)
}

func (a *Account) enqueue(given scenario.Job) {
	g := a.groupByName[given.Group]
	if g == nil {
		return
	}
	for range given.Count {
		job := &Job{Queued: a.elapsed(), Takes: time.Duration(given.Takes)}
		g.queue.waiting, a.jobs = append(g.queue.waiting, job), append(a.jobs, job)
	}
	a.dispatch(g)
}

// dispatch gives the waiting builds, oldest first, to idle members at random.
func (a *Account) dispatch(g *group) {
	q := &g.queue
	if len(q.waiting) > 0 {
		idle := slices.DeleteFunc(slices.Clone(g.members), func(m *member) bool {
			return !m.instance.inService || m.instance.job != nil || m.state == astypes.LifecycleStateStandby
		})
		for len(q.waiting) > 0 && len(idle) > 0 {
			n := a.random.IntN(len(idle))
			a.startJob(g, idle[n].instance, q.waiting[0])
			q.waiting, idle = q.waiting[1:], slices.Delete(idle, n, n+1)
		}
	}
	if len(a.jobs) > 0 {
		q.lengths = append(q.lengths, queueLength{a.time.Now(), len(q.waiting), q.running})
	}
}

func (a *Account) startJob(g *group, i *instance, job *Job) {
	job.Started, i.job, i.jobs = new(a.elapsed()), job, append(i.jobs, job)
	g.queue.running++
	i.protectBuild(g, true)
	i.jobGroup = g
	job.end = a.after(job.Takes, func() {
		a.endJob(i)
		switch g.queue.afterJob {
		case scenario.Resets:
			a.leaveService(i, Draining, outsider)
			a.retag(i.resource, tags{resetTag: "now"}, nil)
		case scenario.Terminates:
			i.needsDrain = false
			a.terminate(i, outsider)
		}
		a.dispatch(g)
	})
}

func (i *instance) protectBuild(g *group, on bool) {
	if m := i.member; g.queue.protectsBuilds && m != nil {
		g.willChange()
		m.protected, m.ownerProtects = on, on
	}
}

func (a *Account) endJob(i *instance) {
	g := i.jobGroup
	i.job.end.cancel()
	i.job.Ended, i.job = new(a.elapsed()), nil
	g.queue.running--
	if i.protectBuild(g, false); g.queue.protectsBuilds {
		a.wake(g)
	}
}

// killJob is what going down does to the build that is running.
func (a *Account) killJob(i *instance) {
	if i.job != nil {
		i.job.Killed = true
		a.endJob(i)
		a.dispatch(i.jobGroup)
	}
}

// auditJob is called when an instance is about to go down.
func (a *Account) auditJob(i *instance, phase Phase, by actor) {
	if i.job != nil && by == product {
		a.violatef("%s began %s in the middle of a build.", i.id, phase)
	}
}

// jobLeft is how long a drain has to wait.
func (a *Account) jobLeft(i *instance) time.Duration {
	if i.job == nil {
		return 0
	}
	return *i.job.Started + i.job.Takes - a.elapsed()
}

func (a *Account) jobTotals() JobTotals {
	totals := JobTotals{All: a.jobs}
	var waits []float64
	for _, job := range a.jobs {
		waits = append(waits, math.Round((valueOr(job.Started, a.elapsed())-job.Queued).Minutes()*100)/100)
		if job.Killed {
			totals.Killed++
		} else if job.Ended != nil {
			totals.Done++
		}
	}
	if slices.Sort(waits); len(waits) > 0 {
		totals.WaitP95, totals.WaitMax = waits[(len(waits)*95+99)/100-1], waits[len(waits)-1]
	}
	return totals
}
