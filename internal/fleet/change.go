package fleet

import (
	"slices"
	"strings"

	"github.com/macwarden/macwarden/internal/fleet/advice"
)

// Limits on what can be asked for.
const (
	// MaxHosts is the most hosts that one account may hold for macwarden to work on it.
	MaxHosts = 10_000
	// MaxNewHosts is the most hosts that one command may allocate.
	MaxNewHosts = 100
	// MaxGroupHosts is that for a refresh, whose new type needs a host for each member.
	MaxGroupHosts = 1000
	// MaxUserData is EC2's limit, before base64.
	MaxUserData = 16 << 10
)

// A Strategy is a way to change an instance.
type Strategy string

// The strategies.
const (
	Auto    Strategy = "auto"
	Swap    Strategy = "swap"
	Move    Strategy = "move"
	Replace Strategy = "replace"
	Surge   Strategy = "surge"
)

// A Change is what a relaunch or a refresh is to bring about, and at what price.
type Change struct {
	// Image is an id, or ParameterPrefix and the name of a parameter.
	Image       string   `json:"imageId,omitempty"`
	Type        string   `json:"instanceType,omitempty"`
	Strategy    Strategy `json:"strategy,omitempty"`
	MaxNewHosts int      `json:"maxNewHosts,omitempty"`
	InitRate    InitRate `json:"initRate,omitempty"`
}

// Validate checks the form of each field.
func (c Change) Validate(mostHosts int) error {
	if c.Image != "" {
		if err := ValidateImage(c.Image); err != nil {
			return err
		}
	}
	if c.Type != "" {
		if err := ValidateType(c.Type); err != nil {
			return err
		}
	}
	if err := OneOf(advice.Strategy, c.Strategy, Auto, Swap, Move, Surge, Replace); err != nil {
		return err
	}
	if c.MaxNewHosts < 0 || c.MaxNewHosts > mostHosts {
		return Invalid(advice.MaxNewHosts, "is %d: it must be from 0 to %d.", c.MaxNewHosts, mostHosts)
	}
	return c.InitRate.Validate()
}

// IsAuto reports whether the choice of strategy is left to macwarden.
func (c Change) IsAuto() bool { return c.Strategy == "" || c.Strategy == Auto }

// OneOf accepts one of the choices, or nothing.
func OneOf[Word ~string](setting advice.Setting, value Word, choices ...Word) error {
	if value == "" || slices.Contains(choices, value) {
		return nil
	}
	return Invalid(setting, "is %q: it must be one of %s.", value, strings.Join(Strings(choices), ", "))
}

// A HostList names one host or several.
type HostList struct {
	HostID  HostID   `json:"hostId,omitempty"`
	HostIDs []HostID `json:"hostIds,omitempty"`
}

// All lists the hosts in order, each once.
func (l HostList) All() []HostID {
	all := slices.Clone(l.HostIDs)
	if l.HostID != "" {
		all = append(all, l.HostID)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// Validate checks the form of each id.
func (l HostList) Validate() error {
	for _, id := range l.All() {
		if err := id.Validate(); err != nil {
			return err
		}
	}
	return nil
}
