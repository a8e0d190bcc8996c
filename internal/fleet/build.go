package fleet

import "cmp"

// A Build is what an instance is to run.
type Build struct {
	Image      ImageID `json:"image"`
	Type       string  `json:"type"`
	UserData   Secret  `json:"userData,omitempty"`
	RootDevice string  `json:"rootDevice,omitempty"`
	RootGiB    int32   `json:"rootGiB,omitempty"`
	// Suppress lists the image's devices whose names carried-over volumes need.
	Suppress []string `json:"suppress,omitempty"`
	// Spec, if set, has the settings of a launch template, in place of the old instance's. Disks are the data volumes that it adds.
	Spec  *Spec  `json:"spec,omitempty"`
	Disks []Disk `json:"disks,omitempty"`
	// InterfaceTags are for the interfaces that the launch makes.
	InterfaceTags Tags `json:"interfaceTags,omitempty"`
	// OnHost is false for an instance that needs no Dedicated Host.
	OnHost bool       `json:"onHost,omitempty"`
	Hosts  HostChoice `json:"hosts,omitzero"`
}

// Documents are the SSM documents that surround a change.
type Documents struct {
	Drain   string `json:"drain,omitempty"`
	Undrain string `json:"undrain,omitempty"`
	Ready   string `json:"ready,omitempty"`
}

// DocumentsOf reads the documents from tags; later tags win.
func DocumentsOf(sources ...Tags) Documents {
	var d Documents
	for _, tags := range sources {
		d = Documents{Drain: cmp.Or(tags[TagDrain], d.Drain), Undrain: cmp.Or(tags[TagUndrain], d.Undrain), Ready: cmp.Or(tags[TagReady], d.Ready)}
	}
	return d
}

// The documents for Jenkins, which remembers that a node is offline for longer than a Mac runs.
const (
	JenkinsDrain = "macwarden-jenkins-drain"
	JenkinsReady = "macwarden-jenkins-ready"
)

// Check refuses documents after which a Mac would never take a build again.
func (d Documents) Check() *Error {
	if d.Drain == JenkinsDrain && d.Ready == "" {
		return Errorf(InvalidInput, "%s marks a node offline in Jenkins, and no ready document would bring it back after the boot.", d.Drain).Try("Add the tag %s=%s.", TagReady, JenkinsReady)
	}
	return nil
}
