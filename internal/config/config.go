// Package config reads macwarden.yaml, the optional settings of the deployed
// stack, and answers what they allow in the same way as the IAM policies that
// are made from them.
package config

import (
	"cmp"
	"slices"
	"time"

	"github.com/macwarden/macwarden/internal/config/yamlfile"
	"github.com/macwarden/macwarden/internal/duration"
)

// FileName is where the command and the CDK app look for the configuration.
const FileName = "macwarden.yaml"

// DefaultLogRetentionDays applies when the configuration names no retention.
const DefaultLogRetentionDays = 90

// Config is macwarden.yaml. Its zero value is what applies without the file.
type Config struct {
	// ObserveOnly makes the stack report what it would do by itself, and not do it.
	ObserveOnly bool            `yaml:"observeOnly" json:"observeOnly,omitempty"`
	Allow       Allow           `yaml:"allow" json:"allow,omitzero"`
	Pools       map[string]Pool `yaml:"pools" json:"pools,omitempty"`
	Prices      Prices          `yaml:"prices" json:"prices,omitzero"`
	// Capacity has the stack buy and release the hosts of managed groups, by each group's name.
	Capacity map[string]Capacity `yaml:"capacity" json:"capacity,omitempty"`
	// RefreshWindow limits when automatic refreshes begin, like "Sat 02:00-06:00" (UTC).
	RefreshWindow string `yaml:"refreshWindow" json:"refreshWindow,omitempty"`
	// RootRetention is how long the stack keeps the old roots of managed Macs, like "30d". Without it, for ever.
	RootRetention string `yaml:"rootRetention" json:"rootRetention,omitempty"`
	Notify        Notify `yaml:"notify" json:"notify,omitzero"`
	// PermissionsBoundary is the name or ARN of a policy, set on each role.
	PermissionsBoundary string `yaml:"permissionsBoundary" json:"permissionsBoundary,omitempty"`
	// KMSKeyARN is a customer key for what the stack itself stores.
	KMSKeyARN        string `yaml:"kmsKeyArn" json:"kmsKeyArn,omitempty"`
	LogRetentionDays int    `yaml:"logRetentionDays" json:"logRetentionDays,omitempty"`
	// Fleets are by name. Each is a stack of its own.
	Fleets map[string]Fleet `yaml:"fleets" json:"-"`
}

// Allow names what the stack may use. Entries may hold IAM's wildcards.
type Allow struct {
	// Fleets are names of fleets, whose own launch template, role and resource group may be used.
	Fleets []string `yaml:"fleets" json:"fleets,omitempty"`
	// Roles are the ARNs of roles that may be passed to instances.
	Roles []string `yaml:"roles" json:"roles,omitempty"`
	// ImageOwners are account ids or owner aliases, besides the account and Amazon.
	ImageOwners []string `yaml:"imageOwners" json:"imageOwners,omitempty"`
	// ImageParameters are SSM parameter names, besides AWS's public ones.
	ImageParameters []string `yaml:"imageParameters" json:"imageParameters,omitempty"`
	// LaunchTemplates are ids.
	LaunchTemplates []string `yaml:"launchTemplates" json:"launchTemplates,omitempty"`
	// ResourceGroups are names or ARNs of host resource groups.
	ResourceGroups []string `yaml:"resourceGroups" json:"resourceGroups,omitempty"`
	// Documents are names or ARNs of SSM documents.
	Documents []string `yaml:"documents" json:"documents,omitempty"`
	// DNSZones are ids of Route 53 hosted zones.
	DNSZones []string `yaml:"dnsZones" json:"dnsZones,omitempty"`
	// Keys are the ARNs of KMS keys that encrypt volumes.
	Keys []string `yaml:"keys" json:"keys,omitempty"`
}

// A Pool is the standing consent for hosts that carry one macwarden:pool tag.
type Pool struct {
	// Budget is how many hosts bought in place of failed ones the pool may hold at once.
	Budget int `yaml:"budget" json:"budget,omitempty"`
	// Warm is how many hosts the pool keeps, however idle they are.
	Warm int `yaml:"warm" json:"warm,omitempty"`
}

// Prices are in USD.
type Prices struct {
	// Hosts is the price of an hour, by instance type.
	Hosts map[string]float64 `yaml:"hosts" json:"hosts,omitempty"`
	// Volumes is the price of a GiB for a month, by volume type.
	Volumes map[string]float64 `yaml:"volumes" json:"volumes,omitempty"`
	// SavingsPlanDiscount is the percentage that a Savings Plan takes off a host. Default: 44.
	SavingsPlanDiscount float64 `yaml:"savingsPlanDiscount" json:"savingsPlanDiscount,omitempty"`
}

// Notify says who subscribes to the stack's topic.
type Notify struct {
	Emails []string `yaml:"emails" json:"emails,omitempty"`
}

// Subscribers are the addresses, each once.
func (n Notify) Subscribers() []string { return slices.Compact(slices.Sorted(slices.Values(n.Emails))) }

// LogDays is how long the functions' logs are kept.
func (c Config) LogDays() int { return cmp.Or(c.LogRetentionDays, DefaultLogRetentionDays) }

// KeepRootsFor is RootRetention as a length of time; 0 for ever.
func (c Config) KeepRootsFor() time.Duration {
	retention, _ := duration.Parse(c.RootRetention) // Validation has refused any other text than none.
	return retention
}

// Load reads and validates a file. If it is missing, the error matches
// fs.ErrNotExist.
func Load(path string) (Config, error) {
	return read(func(into *Config) (*yamlfile.Document, error) { return yamlfile.Load(path, into) })
}

// Parse is Load for a file that is already in memory.
func Parse(name string, data []byte) (Config, error) {
	return read(func(into *Config) (*yamlfile.Document, error) { return yamlfile.Decode(name, data, into) })
}

func read(decode func(into *Config) (*yamlfile.Document, error)) (c Config, err error) {
	doc, err := decode(&c)
	if err != nil {
		return Config{}, err
	}
	for name, fleet := range c.Fleets {
		fleet.Source = doc
		c.Fleets[name] = fleet
	}
	return c, c.ValidateWith(doc.Errorf)
}
