package operation

// A Kind is what an operation was asked to do.
type Kind string

// The kinds of operation.
const (
	KindWait      Kind = "wait"
	KindRelaunch  Kind = "relaunch"
	KindStart     Kind = "start"
	KindPark      Kind = "park"
	KindRefresh   Kind = "refresh"
	KindLifecycle Kind = "lifecycle"
	// KindRollout is a refresh of the standalone Macs that have some tags.
	KindRollout Kind = "rollout"
	// KindLaunch and KindTerminate begin and end a declared Mac.
	KindLaunch    Kind = "launch"
	KindTerminate Kind = "terminate"
	// KindReset gives a Mac that asks for it a clean root, and KindRetire ends a member that its group's capacity policy can spare.
	KindReset  Kind = "reset"
	KindRetire Kind = "retire"
)

// The state machines' names.
const (
	MachineWait      = "wait-for-host"
	MachineRelaunch  = "relaunch"
	MachineRefresh   = "refresh"
	MachineLifecycle = "lifecycle"
)

var machines = map[Kind]string{
	KindWait:      MachineWait,
	KindRelaunch:  MachineRelaunch,
	KindStart:     MachineRelaunch,
	KindPark:      MachineRelaunch,
	KindLaunch:    MachineRelaunch,
	KindTerminate: MachineRelaunch,
	KindReset:     MachineRelaunch,
	KindRetire:    MachineRelaunch,
	KindRefresh:   MachineRefresh,
	KindRollout:   MachineRefresh,
	KindLifecycle: MachineLifecycle,
}

// Machine is the state machine that runs operations of this kind; empty for an unknown kind.
func (k Kind) Machine() string { return machines[k] }
