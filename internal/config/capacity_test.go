package config_test

import (
	"strings"
	"testing"

	"github.com/macwarden/macwarden/internal/config"
)

func TestACapacityPolicyIsRefusedWithTheLineOfItsMistake(t *testing.T) {
	const head = "capacity:\n  ci:\n    maxHosts: 4\n"
	for text, want := range map[string][2]string{
		"capacity:\n  ci:\n    min: 1\n":                                       {"x.yaml:2", "maxHosts is missing"},
		head + "    timeZone: Europe/Berlim\n":                                 {"x.yaml:4", `found "Europe/Berlim"`},
		head + "    schedule:\n      - {when: Mon-Fri 09:00-18:00, macs: 5}\n": {"x.yaml:5", "5 is above maxHosts, which is 4"},
		head + "    schedule:\n      - {when: weekdays, macs: 2}\n":            {"x.yaml:5", "expected days and times"},
		head + "    holidays: [2030-02-30]\n":                                  {"x.yaml:4", "expected a date"},
		head + "    queue: {buildkite: {org: example}}\n":                      {"x.yaml:4", "needs an org and a queue"},
	} {
		_, err := config.Parse("x.yaml", []byte(text))
		if err == nil || !strings.Contains(err.Error(), want[0]) || !strings.Contains(err.Error(), want[1]) {
			t.Errorf("%q gives %v, want %q", text, err, want)
		}
	}
}
