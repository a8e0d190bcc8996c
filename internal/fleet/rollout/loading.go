package rollout

import (
	"slices"
	"time"
)

// NoteLoading is called at the end of a change whose new root was made no later than began.
func (p *Progress) NoteLoading(policy Policy, began time.Time) {
	if policy.InitRate > 0 {
		p.Loading = append(p.Loading, began.Add(policy.InitRate.Takes(p.ImageGiB)))
	}
}

// RoomToLoad is how many more instances can be given a new root within the Region's
// limit on initialization rates (I10), beside those that are in flight.
func (p *Progress) RoomToLoad(policy Policy, inFlight int, now time.Time) int {
	if policy.InitRate == 0 || p.Reversed {
		return noQuota
	}
	p.Loading = slices.DeleteFunc(p.Loading, now.After)
	room := max(0, policy.InitRate.AtOnce()-inFlight-len(p.Loading))
	if room == 0 && len(p.Loading) > 0 {
		// Time cures this, so no timeout runs.
		p.Progressed = now
	}
	return room
}
