package acceptance_test

import (
	"slices"
	"testing"

	"github.com/macwarden/macwarden/internal/cli"
	"github.com/macwarden/macwarden/internal/clock"
	"github.com/macwarden/macwarden/internal/cloud"
	"github.com/macwarden/macwarden/internal/fleet"
)

const twoAddresses = `name: addresses
engine: aws
` + twoImages + `addresses:
  - {"macwarden:managed": "true", "macwarden:addresses": ci}
  - {"macwarden:managed": "true", "macwarden:addresses": ci}
groups:
  - {name: ci, image: ` + oldImage + `, size: 0, max: 2, spareHosts: 4, hooks: true, tags: {"macwarden:managed": "true", "macwarden:addresses": ci}}
expect: {status: succeeded, stack.denials: 0}
steps:
  - {at: 0m, outside: set-desired, target: ci, value: 2}
`

func TestEachMemberEndsUpWithOneElasticIP(t *testing.T) {
	t.Parallel()
	for name, then := range map[string]string{
		"when two join together":          "",
		"after a surge, with none spare":  "  - {at: 1h, run: refresh ci --strategy surge --image " + newImage + "}",
		"after one is ended from outside": "  - {at: 1h, outside: terminate, target: ci}",
	} {
		t.Run(name, func(t *testing.T) {
			for seed := range seeds(t) {
				result := play(t, parse(t, twoAddresses+then), cli.SimOptions(seed+1))
				account := cloud.New(result.AWS, clock.Real{})
				members, err := account.InstancesIn(t.Context(), fleet.Running)
				if err != nil || len(members) != 2 {
					t.Fatalf("running: %v, %v", members, err)
				}
				pool, err := account.AddressPool(t.Context(), "ci")
				for _, member := range members {
					if !slices.ContainsFunc(pool, func(a fleet.Address) bool { return a.Interface == member.Interfaces[0].ID }) {
						t.Fatalf("seed %d: %s has none of %v (%v)\n%s", seed+1, member.ID, pool, err, transcript(result))
					}
				}
			}
		})
	}
}
