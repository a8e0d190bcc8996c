package fleet

import (
	"fmt"
	"io"
	"log/slog"
	"slices"
	"strings"
	"time"
)

// InstanceState is EC2's word for where an instance is in its life.
type InstanceState string

// The instance states.
const (
	Pending      InstanceState = "pending"
	Running      InstanceState = "running"
	Stopping     InstanceState = "stopping"
	Stopped      InstanceState = "stopped"
	ShuttingDown InstanceState = "shutting-down"
	Terminated   InstanceState = "terminated"
)

// Ending reports whether the instance is terminated or on its way there.
func (s InstanceState) Ending() bool { return s == ShuttingDown || s == Terminated }

// Up reports whether the instance is running or on its way there.
func (s InstanceState) Up() bool { return s == Pending || s == Running }

// Health sums up an instance's status checks.
type Health string

// The kinds of health. The zero value means that EC2 has not said.
const (
	Passing      Health = "ok"
	Initializing Health = "initializing"
	Impaired     Health = "impaired"
	// Modifying is a Mac that fails them while AWS changes its System Integrity
	// Protection or volume ownership (I12). It is not hung.
	Modifying Health = "modifying"
)

// An Instance is what DescribeInstances tells of one.
type Instance struct {
	ID    InstanceID    `json:"id"`
	State InstanceState `json:"state"`
	// StateReason is EC2's code for the last change of state.
	StateReason  string    `json:"stateReason,omitempty"`
	Launched     time.Time `json:"launched"`
	Type         string    `json:"type"`
	Image        ImageID   `json:"image"`
	Architecture string    `json:"architecture"`
	Spot         bool      `json:"spot,omitempty"`
	Billing      Billing   `json:"billing"`
	Placement    Placement `json:"placement"`
	VPC          string    `json:"vpc,omitempty"`
	Tags         Tags      `json:"tags,omitempty"`
	// Root has no Volume on an instance-store instance, or a terminated one (I2).
	Root       Attachment   `json:"root"`
	Data       []Attachment `json:"data,omitempty"`
	Interfaces []Interface  `json:"interfaces,omitempty"`
	Settings   Settings     `json:"settings"`
}

// Group is the Auto Scaling group that the instance belongs to, if any.
func (i Instance) Group() string { return i.Tags[TagGroup] }

// OnHost reports whether the instance needs a Dedicated Host.
func (i Instance) OnHost() bool { return IsMac(i.Type) || i.Placement.Tenancy == TenancyHost }

// Volumes lists the root and the data volumes.
func (i Instance) Volumes() []VolumeID {
	var ids []VolumeID
	for _, attachment := range append([]Attachment{i.Root}, i.Data...) {
		if attachment.Volume != "" {
			ids = append(ids, attachment.Volume)
		}
	}
	return ids
}

// HasVolume reports whether the volume is the instance's root or one of its data volumes.
func (i Instance) HasVolume(id VolumeID) bool { return slices.Contains(i.Volumes(), id) }

// ImageNote is the value of TagImage. After a swap from a volume EC2 may go on
// naming the previous image (S4); the note holds for as long as that root does.
func ImageNote(image ImageID, root VolumeID) string { return string(image) + "@" + string(root) }

// TrueImage is the image that the root volume came from.
func TrueImage(reported ImageID, root VolumeID, tags Tags) ImageID {
	if image, volume, ok := strings.Cut(tags[TagImage], "@"); ok && VolumeID(volume) == root {
		return ImageID(image)
	}
	return reported
}

// Placement values.
const (
	TenancyHost  = "host"
	AffinityHost = "host"
)

// Placement is where an instance runs.
type Placement struct {
	Zone          string `json:"zone"`
	Tenancy       string `json:"tenancy,omitempty"`
	Host          HostID `json:"host,omitempty"`
	Affinity      string `json:"affinity,omitempty"`
	ResourceGroup string `json:"resourceGroup,omitempty"`
	Group         string `json:"group,omitempty"`
	Partition     int32  `json:"partition,omitempty"`
}

// Billing is what an image and an instance must share for a swap (S2).
type Billing struct {
	Usage          string   `json:"usage,omitempty"`
	Virtualization string   `json:"virtualization,omitempty"`
	ProductCodes   []string `json:"productCodes,omitempty"`
}

// An Attachment is a volume on an instance.
type Attachment struct {
	Volume              VolumeID `json:"volume"`
	Device              string   `json:"device"`
	DeleteOnTermination bool     `json:"deleteOnTermination"`
}

// An Interface is a network interface on an instance.
type Interface struct {
	// ID is empty when a launch is to make a new interface like this one.
	ID                  InterfaceID `json:"id"`
	Attachment          string      `json:"attachment,omitempty"`
	Index               int32       `json:"index"`
	Card                int32       `json:"card,omitempty"`
	DeleteOnTermination bool        `json:"deleteOnTermination"`
	Subnet              string      `json:"subnet"`
	SecurityGroups      []string    `json:"securityGroups,omitempty"`
	PrivateIP           string      `json:"privateIp,omitempty"`
	IPv6Count           int32       `json:"ipv6Count,omitempty"`
	// PublicIP is set for an auto-assigned address, which does not outlive a stop (I6).
	PublicIP          string `json:"publicIp,omitempty"`
	ElasticIP         string `json:"elasticIp,omitempty"`
	NoSourceDestCheck bool   `json:"noSourceDestCheck,omitempty"`
	// WantsPublicIP is set on one that a template describes, and asks such an address for.
	WantsPublicIP bool `json:"wantsPublicIp,omitempty"`
}

// InterfaceAt finds the interface with a device index.
func InterfaceAt(interfaces []Interface, index int32) (Interface, bool) {
	if i := slices.IndexFunc(interfaces, func(nic Interface) bool { return nic.Index == index }); i >= 0 {
		return interfaces[i], true
	}
	return Interface{}, false
}

// An Address is an Elastic IP.
type Address struct {
	Allocation string      `json:"allocation"`
	PublicIP   string      `json:"publicIp"`
	Interface  InterfaceID `json:"interface,omitempty"`
	// Index is the device index of that interface.
	Index int32 `json:"index"`
}

// Settings are the launch options that a successor inherits as they are.
type Settings struct {
	Profile      string          `json:"profile,omitempty"`
	Key          string          `json:"key,omitempty"`
	Licences     []string        `json:"licences,omitempty"`
	Metadata     MetadataOptions `json:"metadata,omitzero"`
	Hostname     HostnameOptions `json:"hostname,omitzero"`
	Monitoring   bool            `json:"monitoring,omitempty"`
	EBSOptimized bool            `json:"ebsOptimized,omitempty"`
	Hibernation  bool            `json:"hibernation,omitempty"`
	Enclave      bool            `json:"enclave,omitempty"`
	NoRecovery   bool            `json:"noRecovery,omitempty"`
	Cores        int32           `json:"cores,omitempty"`
	Threads      int32           `json:"threads,omitempty"`
}

// MetadataOptions configure the instance metadata service.
type MetadataOptions struct {
	Endpoint string `json:"endpoint,omitempty"`
	Tokens   string `json:"tokens,omitempty"`
	IPv6     string `json:"ipv6,omitempty"`
	Tags     string `json:"tags,omitempty"`
	HopLimit int32  `json:"hopLimit,omitempty"`
}

// HostnameOptions configure an instance's private DNS name.
type HostnameOptions struct {
	Type string `json:"type,omitempty"`
	A    bool   `json:"a,omitempty"`
	AAAA bool   `json:"aaaa,omitempty"`
}

// A Volume is an EBS volume.
type Volume struct {
	ID         VolumeID     `json:"id"`
	State      string       `json:"state"`
	GiB        int32        `json:"gib"`
	Type       string       `json:"type"`
	IOPS       int32        `json:"iops,omitempty"`
	Throughput int32        `json:"throughput,omitempty"`
	Encrypted  bool         `json:"encrypted,omitempty"`
	Key        string       `json:"key,omitempty"`
	Tags       Tags         `json:"tags,omitempty"`
	Created    time.Time    `json:"created,omitzero"`
	AttachedTo []InstanceID `json:"attachedTo,omitempty"`
	Shared     bool         `json:"shared,omitempty"`
}

// Free reports whether the volume can be attached or deleted.
func (v Volume) Free() bool { return v.State == "available" }

// Gone reports whether the volume is not listed, or is being deleted.
func (v Volume) Gone() bool { return v.ID == "" || v.State == "deleting" || v.State == "deleted" }

// Provisioned returns the IOPS and throughput that can be asked for on this
// kind of volume; EC2 reports figures for other kinds but refuses them (G11).
func (v Volume) Provisioned() (iops, throughput int32) {
	switch {
	case strings.HasPrefix(v.Type, "gp3"):
		return v.IOPS, v.Throughput
	case strings.HasPrefix(v.Type, "io"):
		return v.IOPS, 0
	}
	return 0, 0
}

// A Spec is all that it takes to launch an instance's successor. It has to be
// read while the instance lives (I2).
type Spec struct {
	Instance
	RootVolume Volume    `json:"rootVolume"`
	Addresses  []Address `json:"addresses,omitempty"`
	UserData   Secret    `json:"userData,omitempty"`
	Shutdown   string    `json:"shutdown,omitempty"`
	Credits    string    `json:"credits,omitempty"`
	// CustomCPU is set if the cores and threads are not the type's own.
	CustomCPU bool `json:"customCpu,omitempty"`
	// NoTermination and NoStop are EC2's two protections.
	NoTermination bool `json:"noTermination,omitempty"`
	NoStop        bool `json:"noStop,omitempty"`
}

// A Secret is stored and sent to EC2, and never printed.
type Secret []byte

const hidden = "[hidden]"

// Format implements fmt.Formatter.
func (Secret) Format(out fmt.State, _ rune) { _, _ = io.WriteString(out, hidden) }

// LogValue implements slog.LogValuer.
func (Secret) LogValue() slog.Value { return slog.StringValue(hidden) }
