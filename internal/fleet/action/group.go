package action

import "github.com/macwarden/macwarden/internal/fleet"

// The actions on groups and templates.
type (
	// ResizeGroup sets those of a group's numbers that are not nil. With none, it
	// only prompts the group to look at itself again.
	ResizeGroup struct {
		Group             string
		Min, Desired, Max *int
	}
	// SetGroupTemplate points a group at a template version.
	SetGroupTemplate struct {
		Group    string
		Template fleet.TemplateRef
		// Overrides, if set, replace those of its mixed instances policy.
		Overrides []fleet.LaunchOverride
	}
	// SetProcesses suspends or resumes some of a group's processes.
	SetProcesses struct {
		Group     string
		Processes []string
		Suspended bool
	}
	// ProtectMembers sets the scale-in protection of up to MostProtected members.
	ProtectMembers struct {
		Group     string
		Members   []fleet.InstanceID
		Protected bool
	}
	// ProtectNewMembers sets whether new members are protected from scale-in.
	ProtectNewMembers struct {
		Group     string
		Protected bool
	}
	// MarkHealthy takes back a group's verdict on a member.
	MarkHealthy struct{ Instance fleet.InstanceID }
	// TerminateMember terminates a member, and lowers desired each time that it is made with Decrement (G8).
	TerminateMember struct {
		Instance  fleet.InstanceID
		Decrement bool
	}
	// TagGroupOperation puts an operation's tag on a group, or takes it off.
	TagGroupOperation struct {
		Group     string
		Operation fleet.OperationID
		Remove    bool
	}
	// CompleteHook ends one of our lifecycle actions.
	CompleteHook struct {
		Group, Hook string
		Instance    fleet.InstanceID
		Abandon     bool
	}
	// KeepHookAlive is a lifecycle action's heartbeat.
	KeepHookAlive struct {
		Group, Hook string
		Instance    fleet.InstanceID
	}
	// CreateVersion makes a template version that is Source but for what is set.
	CreateVersion struct {
		Token     string
		Operation fleet.OperationID
		Source    fleet.TemplateVersion
		Image     string
		Type      string
		// InitRate, if set, is given to the RootDevice.
		InitRate   fleet.InitRate
		RootDevice string
	}
	// TryTemplate is a dry run of a group's launch from Source, with an image and type.
	TryTemplate struct {
		Source              fleet.TemplateVersion
		Image, Type, Subnet string
	}
	// SetDefaultVersion makes a version its template's default.
	SetDefaultVersion struct{ Template fleet.TemplateRef }
	// SetTarget puts an instance in a target group, or takes it out.
	SetTarget struct {
		TargetGroup string
		Instance    fleet.InstanceID
		Registered  bool
	}
)

// MostProtected is the most members that one call can protect.
const MostProtected = 50

func (ResizeGroup) action()       {}
func (SetGroupTemplate) action()  {}
func (SetProcesses) action()      {}
func (ProtectMembers) action()    {}
func (ProtectNewMembers) action() {}
func (MarkHealthy) action()       {}
func (TerminateMember) action()   {}
func (TagGroupOperation) action() {}
func (CompleteHook) action()      {}
func (KeepHookAlive) action()     {}
func (CreateVersion) action()     {}
func (TryTemplate) action()       {}
func (SetDefaultVersion) action() {}
func (SetTarget) action()         {}
