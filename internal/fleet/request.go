package fleet

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"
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
	if err := oneOf("strategy", c.Strategy, Auto, Swap, Move, Surge, Replace); err != nil {
		return err
	}
	if c.MaxNewHosts < 0 || c.MaxNewHosts > mostHosts {
		return Errorf(InvalidInput, "--max-new-hosts is %d: it must be from 0 to %d.", c.MaxNewHosts, mostHosts)
	}
	return nil
}

func (c Change) auto() bool { return c.Strategy == "" || c.Strategy == Auto }

// oneOf accepts one of the choices, or nothing.
func oneOf[Word ~string](flag string, value Word, choices ...Word) error {
	if value == "" || slices.Contains(choices, value) {
		return nil
	}
	return Errorf(InvalidInput, "--%s is %q: it must be one of %s.", flag, value, strings.Join(Strings(choices), ", "))
}

// A HostList is the --host flag: one host or several.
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

// A RelaunchRequest asks for a relaunch, a start or a park.
type RelaunchRequest struct {
	Instance InstanceID `json:"instanceId"`
	Change
	HostList
	DeleteRoot bool `json:"deleteRoot,omitempty"`
	Force      bool `json:"force,omitempty"`
}

// Validate checks the form of each field.
func (r RelaunchRequest) Validate() error {
	if r.Instance == "" {
		return Errorf(InvalidInput, `No instance is named: give {"instanceId":"i-…"}.`)
	}
	return firstError(r.Instance.Validate(), r.Change.Validate(MaxNewHosts), r.HostList.Validate())
}

func firstError(errs ...error) error {
	for _, err := range errs {
		if err != nil {
			return err
		}
	}
	return nil
}

// decodeInput reads an execution's input into target, strictly.
func decodeInput[Input any](data []byte, target *Input) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(target)
	if err == nil {
		if _, more := decoder.Token(); !errors.Is(more, io.EOF) {
			return Errorf(InvalidInput, "The input holds more than one JSON value.")
		}
		return nil
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if mismatch.Field == "" {
			return Errorf(InvalidInput, "The input must be a JSON object, not a %s.", mismatch.Value)
		}
		field := mismatch.Field[strings.LastIndex(mismatch.Field, ".")+1:]
		return Errorf(InvalidInput, "The input's field %q cannot be a %s.", field, mismatch.Value)
	}
	if err.Error() == `json: unknown field "userData"` {
		return Errorf(InvalidInput, "User data cannot be given in an execution's input, which stays readable in its history. Use: macwarden relaunch --user-data FILE")
	}
	return Errorf(InvalidInput, "The input is not valid: %s.", strings.TrimPrefix(err.Error(), "json: "))
}

// sameJSON compares two values as they would be stored, so that an empty list equals none.
func sameJSON[Value any](a, b Value) bool {
	x, errX := json.Marshal(a)
	y, errY := json.Marshal(b)
	return errX == nil && errY == nil && bytes.Equal(x, y)
}
