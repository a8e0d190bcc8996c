package action

import (
	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/capacity"
)

// An Action is one change to make in AWS. Unless its comment says otherwise,
// making it twice does no more than making it once.
type Action interface{ action() }

// The actions on instances, volumes and hosts.
type (
	// SetTags adds tags to a resource.
	SetTags struct {
		Resource string
		Tags     fleet.Tags
	}
	// RemoveTags removes tags; one with a value only if it still has that value.
	RemoveTags struct {
		Resource string
		Tags     fleet.Tags
	}
	// SetVolumeFlags sets DeleteOnTermination on an instance's volumes.
	SetVolumeFlags struct {
		Instance fleet.InstanceID
		Volumes  []fleet.Attachment
	}
	// SetInterfaceFlag sets DeleteOnTermination on an interface.
	SetInterfaceFlag struct{ Interface fleet.Interface }
	// SetSecurityGroups gives an interface its security groups.
	SetSecurityGroups struct{ Interface fleet.Interface }
	// SkipSourceDestCheck lets an interface forward traffic.
	SkipSourceDestCheck struct{ Interface fleet.InterfaceID }
	// TerminateInstance terminates an instance.
	TerminateInstance struct{ Instance fleet.InstanceID }
	// StopInstance stops an instance.
	StopInstance struct {
		Instance fleet.InstanceID
		Force    bool
	}
	// StartInstance starts an instance.
	StartInstance struct{ Instance fleet.InstanceID }
	// RebootInstance reboots an instance, each time that it is made.
	RebootInstance struct{ Instance fleet.InstanceID }
	// SetType changes a stopped instance's type.
	SetType struct {
		Instance fleet.InstanceID
		Type     string
	}
	// SetUserData changes a stopped instance's user data.
	SetUserData struct {
		Instance fleet.InstanceID
		UserData fleet.Secret
	}
	// SetPlacement changes an instance's host or affinity, where they are set.
	SetPlacement struct {
		Instance fleet.InstanceID
		Host     fleet.HostID
		Affinity string
	}
	// RunInstance launches an instance like Spec, but for what Build says.
	RunInstance struct {
		Token      string
		Spec       fleet.Spec
		Build      fleet.Build
		Placement  fleet.Placement
		Interfaces []fleet.Interface
		// Private keeps a new interface from getting a public address.
		Private  bool
		Tags     fleet.Tags
		InitRate fleet.InitRate
	}
	// ReplaceRoot swaps a root volume: from an image, from a volume, or with
	// neither from the instance's launch state.
	ReplaceRoot struct {
		Token     string
		Instance  fleet.InstanceID
		Image     fleet.ImageID
		Volume    fleet.VolumeID
		DeleteOld bool
		InitRate  fleet.InitRate
	}
	// AttachVolume attaches a volume.
	AttachVolume struct {
		Instance   fleet.InstanceID
		Attachment fleet.Attachment
	}
	// TuneVolume sets a volume's performance.
	TuneVolume struct {
		Volume           fleet.VolumeID
		IOPS, Throughput int32
	}
	// DeleteVolume deletes a volume.
	DeleteVolume struct{ Volume fleet.VolumeID }
	// MoveAddress gives an Elastic IP to an interface.
	MoveAddress struct {
		Allocation string
		Interface  fleet.InterfaceID
		// Take allows taking it from another interface.
		Take bool
	}
	// BuyHost places an order with the allocator.
	BuyHost struct{ capacity.Order }
	// JoinResourceGroup adds a host to a host resource group.
	JoinResourceGroup struct {
		Group string
		Host  fleet.HostID
	}
	// ClaimHost tells other operations that this one counts on a host. It is
	// refused if another already does.
	ClaimHost struct{ Host fleet.HostID }
	// ReplaceHost buys a host in place of a failed one, if its pool's budget allows.
	// The outcome is in doubt while that cannot be told yet.
	ReplaceHost struct{ Host fleet.HostID }
	// RunDocument runs an SSM document, each time that it is made.
	RunDocument struct {
		Instance fleet.InstanceID
		Document string
		// Comment finds the command again if the reply is lost.
		Comment string
	}
	// CancelDocument stops a command.
	CancelDocument struct{ Command string }
)

func (SetTags) action()             {}
func (RemoveTags) action()          {}
func (SetVolumeFlags) action()      {}
func (SetInterfaceFlag) action()    {}
func (SetSecurityGroups) action()   {}
func (SkipSourceDestCheck) action() {}
func (TerminateInstance) action()   {}
func (StopInstance) action()        {}
func (StartInstance) action()       {}
func (RebootInstance) action()      {}
func (SetType) action()             {}
func (SetUserData) action()         {}
func (SetPlacement) action()        {}
func (RunInstance) action()         {}
func (ReplaceRoot) action()         {}
func (AttachVolume) action()        {}
func (TuneVolume) action()          {}
func (DeleteVolume) action()        {}
func (MoveAddress) action()         {}
func (BuyHost) action()             {}
func (JoinResourceGroup) action()   {}
func (ClaimHost) action()           {}
func (ReplaceHost) action()         {}
func (RunDocument) action()         {}
func (CancelDocument) action()      {}
