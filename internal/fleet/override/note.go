package override

import (
	"slices"

	"github.com/macwarden/macwarden/internal/fleet"
)

// Note is what a refresh has to give back to a group. It is kept in the
// group's own tags, and so outlives both the operation and its record.
type Note struct {
	Operation fleet.OperationID `json:"operationId"`
	// Size is the owner's. A number from Least to Most is one that the refresh set.
	Size  fleet.Size `json:"size"`
	Least fleet.Size `json:"least"`
	Most  fleet.Size `json:"most"`
	Settings
}

// Settings are what is given back at the end of every refresh, hosts or no hosts.
type Settings struct {
	Template  *Template `json:"template,omitempty"`
	Suspended []string  `json:"suspended,omitempty"`
	// Unfilled is as in Group.
	Unfilled int `json:"unfilled,omitempty"`
	// ResourceGroup is how its owner had the host resource group.
	ResourceGroup fleet.HostManagement `json:"resourceGroup,omitzero"`
	ProtectsNew   bool                 `json:"protectsNew,omitempty"`
	// Protected are the members that the refresh protected from scale-in or, with AllBut, those that it did not.
	Protected []fleet.InstanceID `json:"protected,omitempty"`
	AllBut    bool               `json:"allBut,omitempty"`
	// InFlight are the members that were being changed, each with its old root if it was to be swapped.
	InFlight map[fleet.InstanceID]fleet.VolumeID `json:"inFlight,omitempty"`
	// Partial is set if either list was too long to keep.
	Partial bool `json:"partial,omitempty"`
}

// A Template is the version that a group is held to, and what it is to get back.
type Template struct {
	Pin    fleet.TemplateRef `json:"pin"`
	Owners fleet.TemplateRef `json:"owners"`
	// The rest are as in Group, and in the Setup that Pin launches.
	Retemplated bool  `json:"retemplated,omitempty"`
	Newest      int64 `json:"newest,omitempty"`
	Source      int64 `json:"source"`
	Follows     bool  `json:"follows,omitempty"`
}

// ReadNote reads what the group's tags say that it has yet to get back; nil if nothing.
func ReadNote(g fleet.Group) (*Note, *fleet.Error) {
	keys := fleet.KeysWithPrefix(fleet.TagOverrides, g.Tags)
	if len(keys) == 0 {
		return nil, nil
	}
	b, err := fleet.DecodeTags[Note](g.Tags, fleet.TagOverrides)
	foreign := slices.ContainsFunc(b.Suspended, func(process string) bool { return !slices.Contains(PausedProcesses, process) })
	if err != nil || foreign || b.Operation.Validate() != nil || b.Size.Min < 0 || b.Size.Min > b.Size.Desired || b.Size.Desired > b.Size.Max {
		return nil, fleet.Errorf(fleet.InvalidInput, "The tags %s of the group %q say what a refresh has to give back, but they are not as macwarden wrote them. Check the group's sizes, suspended processes and scale-in protection, and then delete those tags.",
			fleet.List(keys.Keys()), g.Name)
	}
	return &b, nil
}

// OwnersSize is the size that the group is meant to have. A number that the
// refresh did not set is the owner's latest word.
func OwnersSize(g fleet.Group) fleet.Size {
	b, _ := ReadNote(g)
	if b == nil {
		return g.Size
	}
	owners := func(seen, owner, least, most int) int {
		if seen >= least && seen <= most {
			return owner
		}
		return seen
	}
	size := fleet.Size{Min: owners(g.Min, b.Size.Min, b.Least.Min, b.Most.Min), Max: owners(g.Max, b.Size.Max, b.Least.Max, b.Most.Max)}
	size.Max = max(size.Max, min(size.Min, g.Max))
	size.Min = min(size.Min, size.Max)
	if size.Desired = owners(g.Desired, b.Size.Desired, b.Least.Desired, b.Most.Desired); size.Desired == g.Desired {
		size.Min = min(size.Min, size.Desired)
	}
	size.Desired = min(max(size.Desired, size.Min), size.Max)
	return size
}

// OnlySize reports whether the refresh gave back all the rest.
func (b Note) OnlySize() bool { return fleet.SameJSON(b.Settings, Settings{}) }

// Sizes allows for the group having any of the recent ones too: a call may not have been made yet.
func (b Group) Sizes(op fleet.OperationID, recent []fleet.Size) Note {
	note := Note{Operation: op, Size: b.Owner, Least: b.Set, Most: b.Set}
	for _, s := range recent {
		least, most := note.Least, note.Most
		note.Least = fleet.Size{Min: min(least.Min, s.Min), Desired: min(least.Desired, s.Desired), Max: min(least.Max, s.Max)}
		note.Most = fleet.Size{Min: max(most.Min, s.Min), Desired: max(most.Desired, s.Desired), Max: max(most.Max, s.Max)}
	}
	return note
}

// Short reports whether the group has fewer instances than its owner wants.
func Short(g fleet.Group) bool { return g.Capacity() < max(g.Desired, OwnersSize(g).Desired) }

// Rolling reports whether a refresh, on either engine, is changing the group's members. One that waits for approval is not.
func Rolling(g fleet.Group) bool {
	note, _ := ReadNote(g)
	return g.Tags.Operation() != "" && note != nil && slices.Contains(note.Suspended, fleet.ReplaceUnhealthy)
}
