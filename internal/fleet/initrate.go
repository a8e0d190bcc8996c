package fleet

import (
	"cmp"
	"math"
	"time"

	"github.com/macwarden/macwarden/internal/fleet/advice"
)

// An InitRate is how many MiB a second a new root volume loads of its snapshot (I10).
// It is billed. At 0 the volume loads as its blocks are first read, which is free.
type InitRate int32

// regionInitRate is what all the volumes of a Region may load at once, unless its quota was raised.
const regionInitRate = 5000

// Validate accepts the rates that EBS does.
func (r InitRate) Validate() error {
	if r != 0 && (r < 100 || r > 300) {
		return Invalid(advice.InitRate, "is %d: it must be from 100 to 300 MiB/s.", r)
	}
	return nil
}

// AtOnce is how many volumes a Region lets load at this rate, which must not be 0.
func (r InitRate) AtOnce() int { return regionInitRate / int(r) }

// Takes is the longest that a snapshot of some size loads. EBS keeps within a tenth of the rate.
func (r InitRate) Takes(gib int32) time.Duration {
	return time.Duration(gib) * 1024 * time.Second / time.Duration(r) * 10 / 9
}

// An InitCost is the most that a change is billed for its InitRate. AWS bills only the data in a snapshot, which may be less than its GiB.
type InitCost struct {
	Rate  InitRate `json:"mibPerSecond"`
	Roots int      `json:"roots"`
	GiB   int32    `json:"gibEach"`
	USD   float64  `json:"usdAtMost"`
	// PriceAssumed is set if the Region's own price could not be read.
	PriceAssumed bool `json:"priceAssumed,omitempty"`
}

// Cost is that of loading some roots. usdPerGiB is 0 if it is not known; the list price in us-east-1 then stands in.
func (r InitRate) Cost(roots int, gib int32, usdPerGiB float64) InitCost {
	if r == 0 {
		return InitCost{}
	}
	listed := 0.0024
	if r.UpperTier() {
		listed = 0.0036
	}
	usd := float64(roots) * float64(gib) * cmp.Or(usdPerGiB, listed)
	return InitCost{Rate: r, Roots: roots, GiB: gib, USD: math.Round(usd*100) / 100, PriceAssumed: usdPerGiB == 0}
}

// UpperTier reports whether the rate has the higher of the two prices.
func (r InitRate) UpperTier() bool { return r > 200 }
