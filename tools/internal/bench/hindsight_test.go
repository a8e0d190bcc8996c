package bench

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// everyWay tries each number of hosts in each slot. bought holds when each host that is held was.
func everyWay(need, bought []int, slot, minimum int) int {
	if slot == len(need) {
		return 0
	}
	best := math.MaxInt32
	for released := 0; released <= len(bought) && (released == 0 || slot-bought[released-1] >= minimum); released++ {
		for held := slices.Clone(bought[released:]); len(held) <= 3; held = append(held, slot) {
			if len(held) >= need[slot] {
				best = min(best, len(held)+everyWay(need, held, slot+1, minimum))
			}
		}
	}
	return best
}

func TestHindsightIsTheBestOfAllSchedules(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 100 {
		need, minimum := make([]int, 8), 2+random.IntN(3)
		for slot := range need {
			need[slot] = random.IntN(4)
		}
		if got, want := hindsight(need, minimum, 1), everyWay(need, []int{-minimum}, 0, minimum); got != want {
			t.Errorf("%v with a minimum of %d takes %d host-slots, not %d", need, minimum, want, got)
		}
	}
}

func TestARivalThatIsCheaperAndQuickerIsAMiss(t *testing.T) {
	ours := Sizing{Contender: Deployed, Hours: 100, WaitP95: 9, OverHindsight: 1.1}
	for _, c := range []struct {
		other  Sizing
		misses int
	}{
		{Sizing{Contender: SimpleRule, Hours: 99, WaitP95: 8}, 1}, {Sizing{Contender: SimpleRule, Hours: 99, WaitP95: 10}, 0},
		{Sizing{Contender: SavingsPlan, Hours: 50}, 0}, {Sizing{Demand: Demand{Scheduled: true}, Contender: Deployed, OverHindsight: 1.1}, 1},
	} {
		if misses := SizingMisses([]Sizing{ours, c.other}); len(misses) != c.misses {
			t.Errorf("beside %+v, the misses are %q", c.other, misses)
		}
	}
}
