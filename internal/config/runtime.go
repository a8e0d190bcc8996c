package config

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"time"
)

// Runtime is the part of a Config that shapes no resource and no IAM policy,
// and so can change without a deployment.
type Runtime struct {
	ObserveOnly   bool                `json:"observeOnly,omitempty"`
	Pools         map[string]Pool     `json:"pools,omitempty"`
	Prices        Prices              `json:"prices,omitzero"`
	RefreshWindow string              `json:"refreshWindow,omitempty"`
	RootRetention string              `json:"rootRetention,omitempty"`
	Capacity      map[string]Capacity `json:"capacity,omitempty"`
}

// Runtime picks out the settings that need no deployment.
func (c Config) Runtime() Runtime {
	return Runtime{c.ObserveOnly, c.Pools, c.Prices, c.RefreshWindow, c.RootRetention, c.Capacity}
}

// With returns the configuration with other settings at run time.
func (c Config) With(r Runtime) Config {
	c.ObserveOnly, c.Pools, c.Prices, c.RefreshWindow, c.RootRetention = r.ObserveOnly, r.Pools, r.Prices, r.RefreshWindow, r.RootRetention
	c.Capacity = r.Capacity
	return c
}

// Digest is the same for settings that say the same.
func (r Runtime) Digest() string {
	text, _ := json.Marshal(Differences(Config{}, Config{}.With(r))) // only strings
	return fmt.Sprintf("%.8x", sha256.Sum256(text))
}

// Applied are settings that were stored in the stack's table.
type Applied struct {
	Runtime Runtime `json:"settings"`
	// Over is the Digest of the deployed settings that they stand in for. A
	// deployment that brings other ones is the later word, and ends them.
	Over string    `json:"over"`
	At   time.Time `json:"at"`
	By   string    `json:"by,omitempty"`
}
