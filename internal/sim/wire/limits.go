package wire

import "time"

// A rate is a token bucket's size, and how many tokens it gains each second (I5).
type rate struct{ burst, perSecond float64 }

var (
	readRate   = rate{100, 20}
	changeRate = rate{50, 5}
	// ownRates are those of the simulated EC2 actions that AWS lists by name.
	ownRates = map[string]rate{
		"RunInstances": {5, 2}, "StartInstances": {5, 2}, "CreateTags": {100, 10}, "DeleteTags": {100, 10},
		"TerminateInstances": {100, 5}, "CreateLaunchTemplateVersion": {100, 5}, "ModifyLaunchTemplate": {100, 5},
		"DeleteVolume": {100, 5}, "ModifyNetworkInterfaceAttribute": {100, 5},
	}
)

type bucket struct {
	tokens float64
	at     time.Time
}

// rateLimits are the account's buckets. EC2 has one for each action. Auto Scaling has one
// for all of its actions, whose size AWS does not publish; it is taken to be that of an EC2 read.
type rateLimits struct {
	buckets map[string]bucket
	// drawn counts the calls that needed a token, and throttled those that got none.
	drawn, throttled int
}

// admit takes a token for a call, and reports whether there was one.
func (l *rateLimits) admit(call *Call, now time.Time) bool {
	key, limit := call.Action, changeRate
	switch own, listed := ownRates[call.Action]; {
	case call.service.Name == "autoscaling":
		key, limit = call.service.Name, readRate
	case call.service.Name != "ec2":
		return true
	case listed:
		limit = own
	case call.Reads():
		limit = readRate
	}
	if l.drawn++; l.buckets == nil {
		l.buckets = map[string]bucket{}
	}
	// A bucket that was never used has had since the year 1 to fill.
	last := l.buckets[key]
	tokens := min(limit.burst, last.tokens+now.Sub(last.at).Seconds()*limit.perSecond)
	if tokens < 1 {
		l.throttled++
		return false
	}
	l.buckets[key] = bucket{tokens - 1, now}
	return true
}

// RateLimited counts the calls that drew on a bucket: those to EC2 and Auto Scaling.
func (s *Server) RateLimited() int { return s.limits.drawn }

// Throttled counts the calls that found their bucket empty.
func (s *Server) Throttled() int { return s.limits.throttled }
