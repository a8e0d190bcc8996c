package fleet_test

import (
	"testing"

	"github.com/macwarden/macwarden/internal/fleet"
)

func FuzzParseDNS(f *testing.F) {
	for _, tag := range []string{"Z0123:mac-{index}.ci.example.com", " Z1:{instanceId}.Example.com. ", "Z1:mac.example.com", ":{index}.a"} {
		f.Add(tag)
	}
	f.Fuzz(func(t *testing.T, tag string) {
		name, err := fleet.ParseDNS(tag)
		if err == nil && (name.Zone == "" || name.For("i-0a", 1) == name.For("i-0b", 2)) {
			t.Errorf("%q has no zone, or gives two members the name %q", tag, name.For("i-0a", 1))
		}
	})
}
