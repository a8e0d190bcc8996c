package operation

// A Phase is a stage of an operation, and the state of that name in its state machine.
type Phase string

// The phases of a job.
const (
	PhaseAllocate   Phase = "AllocateHost"
	PhaseDrain      Phase = "Drain"
	PhaseDeregister Phase = "Deregister"
	PhaseSwap       Phase = "Swap"
	PhaseReboot     Phase = "Reboot"
	PhaseStop       Phase = "Stop"
	PhaseTerminate  Phase = "Terminate"
	PhaseFindHost   Phase = "FindHost"
	PhaseLaunch     Phase = "Launch"
	PhaseAttach     Phase = "AttachVolumes"
	PhaseStart      Phase = "Start"
	PhaseHealth     Phase = "WaitUntilHealthy"
	PhaseRollBack   Phase = "RollBack"
	PhaseUndrain    Phase = "Undrain"
	PhaseTidy       Phase = "Tidy"
)

// The phases that begin and end an operation.
const (
	PhaseCheck    Phase = "Check"
	PhaseSaveSpec Phase = "SaveSpec"
	PhaseFinish   Phase = "Finish"
	// PhaseReadHosts is all that a wait does between them.
	PhaseReadHosts Phase = "ReadHosts"
)

// The phases of a refresh, beside those that it shares with a job.
const (
	PhasePrepare Phase = "PrepareGroup"
	PhaseRoll    Phase = "Roll"
)

// The phases of a lifecycle action, beside those of its job.
const (
	PhaseDNS      Phase = "UpdateDNS"
	PhaseComplete Phase = "CompleteAction"
)

var activities = map[Phase]string{
	PhaseAllocate: "buying a host", PhaseDrain: "draining", PhaseDeregister: "leaving target groups", PhaseSwap: "swapping the root volume",
	PhaseReboot: "rebooting", PhaseStop: "stopping", PhaseTerminate: "terminating", PhaseFindHost: "waiting for a host", PhaseLaunch: "launching",
	PhaseAttach: "attaching volumes", PhaseStart: "starting", PhaseHealth: "waiting for status checks", PhaseRollBack: "rolling back",
	PhaseUndrain: "undraining", PhaseTidy: "tidying up", PhaseCheck: "checking", PhaseSaveSpec: "saving its record", PhaseFinish: "finishing",
	PhaseReadHosts: "waiting for hosts", PhasePrepare: "preparing the group", PhaseRoll: "changing instances", PhaseDNS: "updating DNS",
	PhaseComplete: "completing the lifecycle action",
}

// Activity says what is done in the phase, in words that follow "It is".
func (p Phase) Activity() string { return activities[p] }
