package acceptance_test

import "testing"

// With this seed, one new member reads as booting just after it has passed its checks.
func TestAStaleReadDoesNotPutARefreshToSleep(t *testing.T) {
	t.Parallel()
	play(t, parse(t, `name: twenty
timings: {scrubs: [4526s, 5100s, 4990s, 9515s, 6370s, 15658s, 14572s, 8648s, 7721s, 13527s, 7076s, 13541s, 4185s, 13122s, 14761s, 6194s, 10656s, 14060s, 10047s, 15445s]}
`+unswappableImages+`groups: [{name: ci, image: `+oldImage+`, size: 20}]
steps: [{at: 0m, run: refresh ci --image `+newImage+` --use-spares}]
expect: {status: succeeded, minutes: {max: 2014}}`), quick(1))
}
