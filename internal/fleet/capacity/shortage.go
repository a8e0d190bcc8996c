package capacity

import (
	"cmp"
	"fmt"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/advice"
)

// RetryEvery is how often a host is asked for again while AWS is sold out.
const RetryEvery = 2 * time.Minute

// A Shortage is a wait for AWS to have a host to sell.
type Shortage struct {
	Since time.Time `json:"since,omitzero"`
	// NextTry is when to ask again.
	NextTry time.Time `json:"nextTry,omitzero"`
}

// Outwait takes in that every zone has said no, and reports whether to ask again at NextTry.
func (s *Shortage) Outwait(last fleet.Refusal, patience time.Duration, now time.Time, say func(string)) bool {
	first := s.Since.IsZero()
	s.Since = cmp.Or(s.Since, now)
	end := s.Since.Add(patience)
	if last.Kind != fleet.SoldOut || !now.Before(end) {
		*s = Shortage{}
		return false
	}
	if s.NextTry = fleet.Earlier(now.Add(RetryEvery), end); first {
		say(fmt.Sprintf("AWS is sold out (%s). Asking again every %s until %s.", last.Code, fleet.Span(RetryEvery), fleet.Moment(end)))
	}
	return true
}

// AdviseWaiting adds to the reason why there is no host how to wait for one, if that could help.
func AdviseWaiting(reason *fleet.Error, last fleet.Refusal, patience time.Duration) *fleet.Error {
	switch {
	case last.Kind != fleet.SoldOut:
		return reason
	case patience > 0:
		return reason.Then("It was asked for during %s.", fleet.Span(patience))
	}
	return reason.Then("To go on asking, use %s.", advice.WaitForCapacity.To("12h"))
}
