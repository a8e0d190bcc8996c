// Package scenario reads the files that describe a simulation: what an AWS
// account holds at the start, what happens to it, and what should come of it.
package scenario

import (
	"time"

	"github.com/macwarden/macwarden/internal/config"
	"github.com/macwarden/macwarden/internal/config/yamlfile"
	"github.com/macwarden/macwarden/internal/duration"
)

// MaxHosts is the most hosts, and the most instances, that a scenario may hold.
const MaxHosts = 10_000

// Duration is a length of time as scenario files write it.
type Duration = duration.Duration

// Tags are AWS tags.
type Tags = map[string]string

// An Engine is where operations run.
type Engine string

// The engines.
const (
	Local Engine = "local"
	AWS   Engine = "aws"
)

// A Scenario is one file. After Load or Parse, all defaults are filled in.
type Scenario struct {
	Name    string      `yaml:"name"`
	Engine  Engine      `yaml:"engine"`
	Timings Timings     `yaml:"timings"`
	Assume  Assumptions `yaml:"assume"`

	Zones          []Zone          `yaml:"zones"`
	Subnets        []Subnet        `yaml:"subnets"`
	Images         []Image         `yaml:"images"`
	ResourceGroups []ResourceGroup `yaml:"resourceGroups"`
	Hosts          []Host          `yaml:"hosts"`
	Instances      []Instance      `yaml:"instances"`
	Groups         []Group         `yaml:"groups"`
	Documents      []Document      `yaml:"documents"`
	Jobs           []Job           `yaml:"jobs"`
	// Addresses are the tags of Elastic IPs that nothing holds.
	Addresses []Tags `yaml:"addresses"`
	// Parameters are SSM parameters by name.
	Parameters map[string]string `yaml:"parameters"`
	// Alarms are the names of CloudWatch alarms, all OK at first.
	Alarms []string `yaml:"alarms"`
	// DNSZones are the domain names of Route 53 hosted zones, by id.
	DNSZones map[string]string `yaml:"dnsZones"`
	// EncryptionByDefault encrypts each volume that is made during the run (S9).
	EncryptionByDefault bool `yaml:"encryptionByDefault"`
	// Keys are the customer KMS keys that do not simply admit Auto Scaling.
	Keys []Key `yaml:"keys"`
	// DefaultKey is the id of the customer key that the account names as its default for EBS.
	DefaultKey string `yaml:"defaultKey"`
	// NoAgent names the instances, and the groups, whose SSM agent never connects (I9).
	NoAgent []string `yaml:"noAgent"`
	// LicenseManagerRole is false in an account that lacks that service-linked role (P5).
	LicenseManagerRole bool `yaml:"licenseManagerRole"`
	// Quotas limit the number of hosts, by family.
	Quotas map[string]int `yaml:"quotas"`
	// Prices are all that the Pricing API knows.
	Prices config.Prices `yaml:"prices"`
	// Deny lists the IAM actions, with wildcards, that macwarden may not take.
	Deny []string `yaml:"deny"`
	// Config is the content of macwarden.yaml.
	Config config.Config `yaml:"config"`

	Steps  []Step                 `yaml:"steps"`
	Faults Faults                 `yaml:"faults"`
	Until  Duration               `yaml:"until"`
	Expect map[string]Expectation `yaml:"expect"`
}

// Timings say how long things take on a Mac.
type Timings struct {
	Terminate Duration `yaml:"terminate"`
	Stop      Duration `yaml:"stop"`
	// Scrub is nil for the documented time, which depends on the processor.
	Scrub *Duration `yaml:"scrub"`
	// Scrubs are the times of the first scrubs, in the order that they begin.
	Scrubs []Duration `yaml:"scrubs"`
	Settle Duration   `yaml:"settle"`
	Boot   Duration   `yaml:"boot"`
	Swap   Duration   `yaml:"swap"`
	Detach Duration   `yaml:"detach"`
	// Allocate is how long a new host is pending (H7).
	Allocate Duration `yaml:"allocate"`
	// Agent is how long after status checks pass SSM can reach an instance (I9).
	Agent Duration `yaml:"agent"`
	// Stale is the most that a read or an event lags behind (I3, W4).
	Stale Duration `yaml:"stale"`
}

// Assumptions are the switches for what is assumed or disputed about AWS.
type Assumptions struct {
	UsualRefusalCodes     bool `yaml:"usualRefusalCodes"`     // H7
	NoHostEvents          bool `yaml:"noHostEvents"`          // H8
	ReleaseWhilePending   bool `yaml:"releaseWhilePending"`   // H10
	LateDetach            bool `yaml:"lateDetach"`            // I6
	MoveBetweenFamilies   bool `yaml:"moveBetweenFamilies"`   // I7
	SwapFromVolume        bool `yaml:"swapFromVolume"`        // S1
	SwapKeepsLargerRoot   bool `yaml:"swapKeepsLargerRoot"`   // S2
	SucceededBeforeBoot   bool `yaml:"succeededBeforeBoot"`   // S3
	VolumeSwapKeepsImage  bool `yaml:"volumeSwapKeepsImage"`  // S4
	SwapFromImage         bool `yaml:"swapFromImage"`         // S6
	StaleStatusAfterSwap  bool `yaml:"staleStatusAfterSwap"`  // S8
	SwapLosesPerformance  bool `yaml:"swapLosesPerformance"`  // S9
	GrowingLaunchDelays   bool `yaml:"growingLaunchDelays"`   // G3
	FailedLaunchesStall   bool `yaml:"failedLaunchesStall"`   // G4
	NativeSwapOnHosts     bool `yaml:"nativeSwapOnHosts"`     // G5
	SecondCompletionFails bool `yaml:"secondCompletionFails"` // G6
	SuspensionCoversSwap  bool `yaml:"suspensionCoversSwap"`  // G7
	DecrementRespectsMin  bool `yaml:"decrementRespectsMin"`  // G8
	NativeRefreshPauses   bool `yaml:"nativeRefreshPauses"`   // G13
}

// Faults are probabilities.
type Faults struct {
	Throttle        float64 `yaml:"throttle"`
	LoseReply       float64 `yaml:"loseReply"`
	Crash           float64 `yaml:"crash"`
	DropEvents      float64 `yaml:"dropEvents"`
	DuplicateEvents float64 `yaml:"duplicateEvents"`
}

// Defaults is a scenario with nothing in it, not even a zone.
func Defaults() *Scenario {
	return &Scenario{
		Engine: Local, LicenseManagerRole: true,
		Timings: Timings{
			Terminate: Duration(10 * time.Minute),
			Stop:      Duration(15 * time.Minute),
			Settle:    Duration(3 * time.Minute),
			Boot:      Duration(12 * time.Minute),
			Swap:      Duration(15 * time.Minute),
			Detach:    Duration(30 * time.Second),
			Agent:     Duration(20 * time.Second),
			Stale:     Duration(5 * time.Second),
		},
		Assume: Assumptions{
			UsualRefusalCodes: true, NoHostEvents: true, LateDetach: true, MoveBetweenFamilies: true,
			SwapFromVolume: true, SwapKeepsLargerRoot: true, SucceededBeforeBoot: true, VolumeSwapKeepsImage: true, SwapFromImage: true,
			StaleStatusAfterSwap: true, SwapLosesPerformance: true, GrowingLaunchDelays: true,
			FailedLaunchesStall: true, SecondCompletionFails: true, SuspensionCoversSwap: true,
			DecrementRespectsMin: true, NativeRefreshPauses: true,
		},
	}
}

// Load reads and validates the file at path.
func Load(path string) (*Scenario, error) {
	s := Defaults()
	document, err := yamlfile.Load(path, s)
	if err != nil {
		return nil, err
	}
	return complete(s, document)
}

// Parse is Load for a file that is already in memory. Errors call it name.
func Parse(name string, data []byte) (*Scenario, error) {
	s := Defaults()
	document, err := yamlfile.Decode(name, data, s)
	if err != nil {
		return nil, err
	}
	return complete(s, document)
}
