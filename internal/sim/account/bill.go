package account

import (
	"math"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
)

// billedFor is the host's time on the bill, from the start of the simulation. Time in pending is free (H2).
func (a *Account) billedFor(h *host) time.Duration {
	if h.state == types.AllocationStatePending || !h.released.IsZero() {
		return h.billed
	}
	return h.billed + a.time.Now().Sub(h.metered)
}

func (a *Account) billedHostHours() float64 {
	var hours float64
	for _, h := range a.hosts {
		hours += a.billedFor(h).Hours()
	}
	return math.Round(hours*100) / 100
}
