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

// Config is macwarden.yaml. Its zero value is what applies without the file. The comments on its fields,
// and on theirs, are written for users: the schema and docs/reference/settings.md are generated from them.
type Config struct {
	// The stack reports what it would do by itself, and does none of it. A Mac that stopped meanwhile is not brought back when you switch this off.
	ObserveOnly bool `yaml:"observeOnly" json:"observeOnly,omitempty"`
	// What the stack may use. Entries take IAM's wildcards * and ?. Using anything else fails with Denied.
	Allow Allow `yaml:"allow" json:"allow,omitzero"`
	// Rules for the hosts that have the tag macwarden:pool, by that tag's value.
	Pools map[string]Pool `yaml:"pools" json:"pools,omitempty"`
	// Prices in USD, for estimates. They take the place of the Pricing API's.
	Prices Prices `yaml:"prices" json:"prices,omitzero"`
	// How the stack buys and releases the hosts of managed groups, by each group's name.
	Capacity map[string]Capacity `yaml:"capacity" json:"capacity,omitempty"`
	// When an automatic refresh may begin, in UTC: "Sat 02:00-06:00", "Mon-Fri 22:00-04:00", "Sat,Sun 00:00-24:00", or times alone for every day.
	// A window that runs past midnight belongs to the day on which it opens. Default: any time.
	RefreshWindow string `yaml:"refreshWindow" json:"refreshWindow,omitempty"`
	// How long the old root volumes of managed Macs are kept before the stack deletes them, in days, such as 30d. Default: for ever.
	RootRetention string `yaml:"rootRetention" json:"rootRetention,omitempty"`
	// Who gets the stack's notifications and alarms.
	Notify Notify `yaml:"notify" json:"notify,omitzero"`
	// The name or ARN of a policy to set as the permissions boundary of each role.
	PermissionsBoundary string `yaml:"permissionsBoundary" json:"permissionsBoundary,omitempty"`
	// A customer key for the stack's table, topic, queue and logs.
	KMSKeyARN string `yaml:"kmsKeyArn" json:"kmsKeyArn,omitempty"`
	// How long the functions' logs are kept. It must be a period that CloudWatch Logs accepts. Default: 90.
	LogRetentionDays int `yaml:"logRetentionDays" json:"logRetentionDays,omitempty"`
	// The fleets that the CDK creates, by name. Each is a stack of its own, and all that it names is allowed.
	Fleets map[string]Fleet `yaml:"fleets" json:"-"`
}

// Allow names what the stack may use. Entries may hold IAM's wildcards.
type Allow struct {
	// The names of fleets that are made in Go. Their own launch template, role and resource group may be used.
	Fleets []string `yaml:"fleets" json:"fleets,omitempty"`
	// The ARNs of the roles that a new instance may be given.
	Roles []string `yaml:"roles" json:"roles,omitempty"`
	// Whose images may be booted, besides the account's own and Amazon's: account ids, or aws-marketplace.
	ImageOwners []string `yaml:"imageOwners" json:"imageOwners,omitempty"`
	// The SSM parameters that resolve:ssm: may read, besides those under /aws/service/.
	ImageParameters []string `yaml:"imageParameters" json:"imageParameters,omitempty"`
	// The ids of the launch templates that may be used and given new versions.
	LaunchTemplates []string `yaml:"launchTemplates" json:"launchTemplates,omitempty"`
	// The names or ARNs of the host resource groups that may be launched through and changed.
	ResourceGroups []string `yaml:"resourceGroups" json:"resourceGroups,omitempty"`
	// The names or ARNs of the SSM documents that the drain, undrain and ready tags may run.
	Documents []string `yaml:"documents" json:"documents,omitempty"`
	// The ids of the Route 53 hosted zones that the tag macwarden:dns may write to.
	DNSZones []string `yaml:"dnsZones" json:"dnsZones,omitempty"`
	// The ARNs of the customer KMS keys that encrypt volumes. AWS's own aws/ebs key needs no entry.
	Keys []string `yaml:"keys" json:"keys,omitempty"`
}

// A Pool is the standing consent for hosts that carry one macwarden:pool tag.
type Pool struct {
	// How many hosts that were bought in place of failed ones the pool may hold at once. Default: 0.
	Budget int `yaml:"budget" json:"budget,omitempty"`
	// How many hosts the pool keeps, however idle they are. Default: 0.
	Warm int `yaml:"warm" json:"warm,omitempty"`
}

// Prices are in USD.
type Prices struct {
	// The price of one hour of a host, by type. Write the type as AWS does and the price with a point: "mac2.metal: 0.65".
	Hosts map[string]float64 `yaml:"hosts" json:"hosts,omitempty"`
	// The price of one GiB for a month, by volume type.
	Volumes map[string]float64 `yaml:"volumes" json:"volumes,omitempty"`
	// The percentage that a Savings Plan takes off a host, for "macwarden plan capacity". Default: 44.
	SavingsPlanDiscount float64 `yaml:"savingsPlanDiscount" json:"savingsPlanDiscount,omitempty"`
}

// Notify says who subscribes to the stack's topic.
type Notify struct {
	// The addresses to subscribe to the topic. Each must confirm by email.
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
