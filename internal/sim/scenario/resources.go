package scenario

import (
	"strings"
	"time"
)

const defaultType = "mac2.metal"

// IsMac reports whether an instance type needs a Dedicated Host.
func IsMac(instanceType string) bool { return strings.HasPrefix(instanceType, "mac") }

// Architecture is the kind of image that an instance type boots.
func Architecture(instanceType string) string {
	family, _, _ := strings.Cut(instanceType, ".")
	generation := strings.IndexAny(family, "0123456789")
	switch {
	case family == "mac1":
		return "x86_64_mac"
	case IsMac(family):
		return "arm64_mac"
	case strings.HasPrefix(family[generation+1:], "g"):
		return "arm64"
	}
	return "x86_64"
}

// A Zone is an Availability Zone.
type Zone struct {
	Name string `yaml:"name"`
	// Offers is nil if the zone offers every type.
	Offers []string `yaml:"offers"`
	// Capacity is how many more hosts can be allocated, or nil for any number.
	Capacity *int `yaml:"capacity"`
	// PublicSubnet has the zone's own subnet give new interfaces a public address (I14).
	PublicSubnet bool `yaml:"publicSubnet"`
}

// A Subnet is one besides that which each zone has anyway.
type Subnet struct {
	ID   string `yaml:"id"`
	Zone string `yaml:"zone"`
	Tags Tags   `yaml:"tags"`
}

// An Image is an AMI.
type Image struct {
	ID      string `yaml:"id"`
	Arch    string `yaml:"arch"`
	RootGiB int32  `yaml:"rootGiB"`
	Boots   bool   `yaml:"boots"`
	// MacOS is a version, which then shows in the name as on Amazon's images.
	MacOS string `yaml:"macOS"`
	State string `yaml:"state"`
	// Owner is "self", "amazon" or an account id.
	Owner       string `yaml:"owner"`
	Marketplace bool   `yaml:"marketplace"`
	DataVolumes int    `yaml:"dataVolumes"`
	// Unauthorized lets it be described, and refuses a launch or swap from it (I11).
	Unauthorized bool `yaml:"unauthorized"`
	// Encrypted is true if its root's snapshot is (S9).
	Encrypted bool `yaml:"encrypted"`
	// Key is the id of the customer key that its snapshots are encrypted with.
	Key string `yaml:"key"`
	// SetupFails lets status checks pass and the ready document fail (I9).
	SetupFails bool `yaml:"setupFails"`
	// Licenses are the names of associated licence configurations (G1).
	Licenses []string `yaml:"licenses"`
	Tags     Tags     `yaml:"tags"`
}

// SetDefaults implements yamlfile.Defaulter.
func (i *Image) SetDefaults() {
	*i = Image{Arch: "arm64_mac", RootGiB: 100, Boots: true, State: "available", Owner: "self"}
}

// A ResourceGroup is a host resource group.
type ResourceGroup struct {
	Name         string `yaml:"name"`
	AutoAllocate bool   `yaml:"autoAllocate"`
	AutoRelease  bool   `yaml:"autoRelease"`
	// Families is empty if any is allowed.
	Families []string `yaml:"families"`
	// Licenses are the licence configurations of which a launch needs one.
	Licenses []string `yaml:"licenses"`
	// UpdatesFail makes each change of its configuration end in UPDATE_FAILED.
	UpdatesFail bool `yaml:"updatesFail"`
	// Unstated leaves auto-allocate-host and auto-release-host out of its configuration (G16).
	Unstated bool `yaml:"unstated"`
	// JoinTakes is how long a host that is added to it stays pending (G16).
	JoinTakes Duration `yaml:"joinTakes"`
}

// A Host is a Dedicated Host.
type Host struct {
	ID        string   `yaml:"id"`
	Type      string   `yaml:"type"`
	Zone      string   `yaml:"zone"`
	Age       Duration `yaml:"age"`
	ScrubLeft Duration `yaml:"scrubLeft"`
	Tags      Tags     `yaml:"tags"`
	// State, if not "available", is one that the host stays in. Any word will do (H3).
	State string `yaml:"state"`
	// MacOS lists the newest versions that its firmware boots until a scrub (H14).
	MacOS []string `yaml:"macOS"`
	// NoCapacity and CannotBoot, a list of images, are the ills of H6.
	NoCapacity    bool     `yaml:"noCapacity"`
	CannotBoot    []string `yaml:"cannotBoot"`
	Recovery      bool     `yaml:"recovery"`
	Maintenance   bool     `yaml:"maintenance"`
	AutoPlacement bool     `yaml:"autoPlacement"`
	ResourceGroup string   `yaml:"resourceGroup"`
}

// SetDefaults implements yamlfile.Defaulter.
func (h *Host) SetDefaults() {
	*h = Host{Type: defaultType, Age: Duration(72 * time.Hour), State: "available", Maintenance: true}
}

// An Instance is one that is outside the scenario's groups.
type Instance struct {
	ID    string `yaml:"id"`
	Host  string `yaml:"host"`
	Image string `yaml:"image"`
	// Type and Zone are those of the host, if there is one.
	Type     string `yaml:"type"`
	Zone     string `yaml:"zone"`
	State    string `yaml:"state"`
	Affinity string `yaml:"affinity"`

	RootGiB        int32  `yaml:"rootGiB"`
	RootType       string `yaml:"rootType"`
	RootIOPS       int32  `yaml:"rootIops"`
	RootThroughput int32  `yaml:"rootThroughput"`
	Encrypted      bool   `yaml:"encrypted"`
	DataVolumes    int    `yaml:"dataVolumes"`

	ElasticIP       bool `yaml:"elasticIp"`
	PublicIP        bool `yaml:"publicIp"`
	ExtraInterfaces int  `yaml:"extraInterfaces"`

	UserData      string   `yaml:"userData"`
	Protected     bool     `yaml:"protected"`
	StopProtected bool     `yaml:"stopProtected"`
	Role          string   `yaml:"role"`
	Key           string   `yaml:"key"`
	Licenses      []string `yaml:"licenses"`
	Tags          Tags     `yaml:"tags"`
	VolumeTags    Tags     `yaml:"volumeTags"`
	// SwapEnds is the state in which its first root volume replacement ends (S3).
	SwapEnds string `yaml:"swapEnds"`
}

// SetDefaults implements yamlfile.Defaulter.
func (i *Instance) SetDefaults() {
	*i = Instance{State: "running", Affinity: "default", RootType: "gp3", SwapEnds: "succeeded"}
}

// A Group is an Auto Scaling group with its launch template, instances and hosts.
type Group struct {
	Name               string    `yaml:"name"`
	Type               string    `yaml:"type"`
	Image              string    `yaml:"image"`
	Size               int32     `yaml:"size"`
	Min                *int32    `yaml:"min"`
	Max                *int32    `yaml:"max"`
	RootGiB            int32     `yaml:"rootGiB"`
	SpareHosts         int32     `yaml:"spareHosts"`
	AutoAllocate       bool      `yaml:"autoAllocate"`
	AutoRelease        bool      `yaml:"autoRelease"`
	ProtectedInstances int32     `yaml:"protectedInstances"`
	StandbyInstances   int32     `yaml:"standbyInstances"`
	Drain              *Duration `yaml:"drain"`
	Tags               Tags      `yaml:"tags"`

	// Zones are those that it spreads over: by default, the first.
	Zones []string `yaml:"zones"`
	// Version is "$Latest", "$Default" or "1".
	Version string `yaml:"version"`
	// Source is "template", "mixed", "images", "weighted", "requirements" or "launch-configuration".
	Source string `yaml:"source"`
	// ResourceGroup names a host resource group to use instead of one of its own.
	ResourceGroup string `yaml:"resourceGroup"`
	// AutoPlacement makes it use auto-placement hosts and no resource group (G1).
	AutoPlacement bool     `yaml:"autoPlacement"`
	TargetGroups  []string `yaml:"targetGroups"`
	Suspended     []string `yaml:"suspended"`
	UserData      string   `yaml:"userData"`
	Role          string   `yaml:"role"`
	Licenses      []string `yaml:"licenses"`
	TemplateTags  Tags     `yaml:"templateTags"`
	// Hooks adds macwarden's lifecycle hooks, as Drain does.
	Hooks bool `yaml:"hooks"`
	// Volumes are its template's block device mappings, besides one for RootGiB.
	Volumes []Volume `yaml:"volumes"`
	// Market is "spot" or "reserved" if its template asks for Spot, or names a capacity reservation.
	Market string `yaml:"market"`
	// TextParameter gives the parameter that names its image the data type text (P3).
	TextParameter bool `yaml:"textParameter"`
	// TerminationPolicy is whom its Lambda offers for a scale-in: "newest" or "nobody" (G17).
	TerminationPolicy string `yaml:"terminationPolicy"`
	// AfterJob is what a member does when its build has ended.
	AfterJob AfterJob `yaml:"afterJob"`
	// ProtectsBuilds has each member protect itself from scale-in while it builds.
	ProtectsBuilds bool `yaml:"protectsBuilds"`
}

// A Key is a customer KMS key.
type Key struct {
	ID string `yaml:"id"`
	// Admits is how it admits Auto Scaling (P5): "policy", "grant", "use-only" (it may make no grant) or "nobody".
	Admits string `yaml:"admits"`
	// Disabled keys can make no volume.
	Disabled bool `yaml:"disabled"`
}

// A Volume is a block device mapping.
type Volume struct {
	Device             string `yaml:"device"`
	GiB                int32  `yaml:"gib"`
	Snapshot           string `yaml:"snapshot"`
	Key                string `yaml:"key"`
	InitializationRate int32  `yaml:"initializationRate"`
}

// SetDefaults implements yamlfile.Defaulter.
func (g *Group) SetDefaults() {
	*g = Group{Type: defaultType, Version: "$Latest", Source: "template", AfterJob: Stays}
}

// A Document is an SSM document. One that only a tag names gets the defaults.
type Document struct {
	Name  string   `yaml:"name"`
	Takes Duration `yaml:"takes"`
	Fails bool     `yaml:"fails"`
}

// SetDefaults implements yamlfile.Defaulter.
func (d *Document) SetDefaults() { *d = Document{Takes: Duration(10 * time.Second)} }
