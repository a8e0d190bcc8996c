package config_test

import (
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/macwarden/macwarden/internal/config"
	"github.com/macwarden/macwarden/internal/fleet"
)

const (
	everyKey   = "../../examples/every-fleet-key/macwarden.yaml"
	leastFleet = "fleets:\n  ci:\n    type: mac2.metal\n    image: ami-0123456789abcdef0\n    network: {vpc: vpc-0123456789abcdef0}\n"
)

func TestAMistakeInAFleetHasItsLineAndKey(t *testing.T) {
	for line, want := range map[string]string{
		"desierd: 2":                                             `fleets.ci: unknown key "desierd"; did you mean "desired"?`,
		"desired: two":                                           `desired: expected a whole number`,
		"desired: -1":                                            `desired: expected 0 to 1, found -1`,
		"maxLifetime: 2h":                                        `maxLifetime: expected 1d to 365d`,
		"agent: githb":                                           `did you mean "github"?`,
		"dns: Z01:mac.example.com":                               `{index} or {instanceId}`,
		"blockDevices: [{iops: 3000}]":                           `blockDevices[0].iops: only io1, io2 and gp3 volumes take this, and type is left out`,
		"blockDevices: [{type: gp2, iops: 300}]":                 `and type is gp2`,
		"blockDevices: [{gib: 9}, {gib: 8}]":                     `blockDevices[1]: an earlier entry has the device /dev/sda1 too`,
		"tags: {'aws:x': y}":                                     `begin with aws:`,
		"tags: {'macwarden:managed': false}":                     `the fleet writes macwarden's tags`,
		"refresh: {standby: refresh}":                            `refresh.standby: unknown value "refresh"`,
		"refresh: {checkpoints: [50, 20]}":                       `checkpoints[1]: expected 51 to 100`,
		"hooks: {macwarden-launch: {on: launch}}":                `does not begin with macwarden-`,
		"blockDevices: [{type: io2, throughput: 200}]":           `throughput: only gp3 volumes take this`,
		"template: {id: lt-0123456789abcdef0}":                   `needs the number of an existing template's version`,
		"scaling: {simple: {up: {adjustment: 1, steps: []}}}":    `scaling.simple.up: unknown key "steps"`,
		"scaling: {step: {up: {cooldown: 1m}}}":                  `scaling.step.up: unknown key "cooldown"`,
		"scaling: {targetTracking: {cpu: {target: 50}}}":         `either predefined or metric`,
		"scaling: {schedules: {night: {cron: '0 1 *', min: 0}}}": `expected five fields`,
		"scaling: {step: {up: {steps: [{from: 0, to: 5, adjustment: 1}, {from: 6, adjustment: 2}]}}}": `from must be the to of the step before`,
	} {
		_, err := config.Parse("macwarden.yaml", []byte(leastFleet+"    "+line))
		if err == nil || !strings.Contains(err.Error(), "macwarden.yaml:6: fleets.ci") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\n got %v\nwant %s on line 6", line, err, want)
		}
	}
}

func TestAFleetNeedsATypeAnImageAndANetwork(t *testing.T) {
	_, err := config.Parse("macwarden.yaml", []byte("fleets:\n  ci:\n"))
	for _, key := range []string{"type", "image", "vpc"} {
		if err == nil || !strings.Contains(err.Error(), key+" is missing") {
			t.Errorf("got %v, want %s to be missing", err, key)
		}
	}
}

func TestAnExistingGroupTakesNoKeyThatWouldHaveNoEffect(t *testing.T) {
	const existing = "fleets:\n  ci:\n    template: {id: lt-0123456789abcdef0}\n    group: CI Macs\n    "
	for text, want := range map[string]string{
		existing + "min: 2":                      "macwarden.yaml:5: fleets.ci.min: the existing group decides this",
		existing + "keyName: builders":           "macwarden.yaml:5: fleets.ci.keyName: the existing group decides this",
		existing + "maxLifetime: 7d":             "needs refresh.auto to be true",
		"fleets: {ci: {group: macs}}":            "template.id is missing",
		strings.Replace(existing, "CI", "c*", 1): "without : * ? or $",
	} {
		if _, err := config.Parse("macwarden.yaml", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\n got %v\nwant %s", text, err, want)
		}
	}
	if c, err := config.Parse("macwarden.yaml", []byte(existing)); err != nil || c.Fleets["ci"].RefreshesItself() {
		t.Errorf("want a fleet that starts no refresh, got %+v, %v", c.Fleets["ci"], err)
	}
}

func TestAFleetReadsTheSameHoweverItWasSaved(t *testing.T) {
	want, err := config.Parse("a", []byte(leastFleet+"    min: 2\n    tags: {year: '2030'}\n"))
	if err != nil {
		t.Fatal(err)
	}
	saved := "\ufeff" + strings.ReplaceAll(leastFleet+"    <<: &size {min: \"2\"}\n    tags: {year: 2030}\n", "\n", "\r\n")
	got, err := config.Parse("b", []byte(saved))
	if diff := cmp.Diff(want, got, cmpopts.IgnoreFields(config.Fleet{}, "Source")); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
}

func TestTheStackIsAllowedAllThatItsFleetsName(t *testing.T) {
	c, err := config.Load(everyKey)
	if err != nil {
		t.Fatal(err)
	}
	for c, want := range map[*config.Config]bool{&c: false, new(c.Deployed()): true} {
		for what, allowed := range map[string]bool{
			"its template":           c.AllowsFleet("macs"),
			"its role":               c.AllowsRole("arn:aws:iam::111122223333:role/macwarden-fleet/macs/Role-1"),
			"its resource group":     c.AllowsResourceGroup("arn:aws:resource-groups:us-east-1:111122223333:group/macwarden-fleet-macs/0abc"),
			"its agent's drain":      c.AllowsDocument("macwarden-buildkite-drain"),
			"its own document":       c.AllowsDocument("XcodeIsInstalled"),
			"its zone":               c.AllowsDNSZone("Z0123456789ABCDEFGHIJ"),
			"an existing template":   c.AllowsLaunchTemplate("lt-0123456789abcdef0"),
			"an existing role":       c.AllowsRole("arn:aws:iam::111122223333:role/batch"),
			"an existing host group": c.AllowsResourceGroup("arn:aws:resource-groups:us-east-1:111122223333:group/ci-macs"),
		} {
			if allowed != want {
				t.Errorf("%s: allowed is %v", what, allowed)
			}
		}
		if c.AllowsFleet("macs2") || c.AllowsRole("arn:aws:iam::111122223333:role/macwarden-fleet/macs2/Role") || c.AllowsDocument("macwarden-github-drain") {
			t.Error("something is allowed that no fleet names")
		}
	}
	if config.FleetTag != fleet.TagFleet {
		t.Error("the policies and the steps read different tags")
	}
}

func FuzzFleets(f *testing.F) {
	example, err := os.ReadFile(everyKey)
	if err != nil {
		f.Fatal(err)
	}
	f.Add(example)
	f.Add([]byte(leastFleet))
	f.Fuzz(func(t *testing.T, data []byte) {
		c, err := config.Parse("macwarden.yaml", data)
		if err != nil {
			if !strings.HasPrefix(err.Error(), "macwarden.yaml") {
				t.Errorf("the error names no file: %v", err)
			}
			return
		}
		for name := range c.Fleets {
			if !c.Deployed().AllowsFleet(name) {
				t.Errorf("the fleet %q is not allowed", name)
			}
		}
	})
}
