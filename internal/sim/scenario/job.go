package scenario

// MaxJobs is the most builds that a scenario may hold.
const MaxJobs = 1_000_000

// A Job is some builds that join a group's queue together.
type Job struct {
	Group string   `yaml:"group"`
	At    Duration `yaml:"at"`
	Every Duration `yaml:"every"`
	Times int      `yaml:"times"`
	Count int      `yaml:"count"`
	Takes Duration `yaml:"takes"`
}

// SetDefaults implements yamlfile.Defaulter.
func (j *Job) SetDefaults() { *j = Job{Times: 1, Count: 1} }

// An AfterJob is what a member does when its build has ended.
type AfterJob string

// A member takes the next build, or asks for a clean root, or ends itself.
const (
	Stays      AfterJob = "stay"
	Resets     AfterJob = "reset"
	Terminates AfterJob = "terminate"
)

func (v *validator) jobs() {
	total := 0
	for i, job := range v.Jobs {
		at := item("jobs", i)
		v.refer(at+"group", groupKind, job.Group)
		v.repeats(at, job.At, job.Every, job.Times)
		v.between(at+"count", job.Count, 1, MaxJobs)
		v.require(job.Takes > 0 && job.Takes <= longestRun, at+"takes", "want the length of a build, such as 30m")
		if total += job.Times * job.Count; total > MaxJobs {
			v.failf(at+"count", "a scenario holds at most %d builds", MaxJobs)
		}
	}
}
