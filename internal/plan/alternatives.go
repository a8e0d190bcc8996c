package plan

import (
	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/advice"
)

// An option is an alternative that has yet to be rehearsed.
type option struct {
	Alternative
	request request
}

// betterThan leaves out an alternative that only costs more.
func (o Outcome) betterThan(main Outcome) bool {
	const noticeable = 2 // minutes
	return o.Error == nil && (main.Error != nil || o.Minutes < main.Minutes-noticeable ||
		o.DowntimeMinutes < main.DowntimeMinutes-noticeable || o.MinInService > main.MinInService || o.HostsAllocated < main.HostsAllocated)
}

func (r request) options(main *rehearsal, to Setup) (options []option) {
	if main.Error == nil && main.Strategy == "" || main.Refused() && main.Error.Code != fleet.NoCapacity {
		return nil
	}
	offer := func(change advice.Text, vary func(*request)) {
		varied := r.varied()
		vary(&varied)
		options = append(options, option{Alternative{Change: r.word(change)}, varied})
	}
	moreHosts := func(more int) {
		allowed := changeOf(r.Draft).MaxNewHosts + more
		offer(advice.MaxNewHosts.To(allowed), func(v *request) { changeOf(v.Draft).MaxNewHosts = allowed })
	}
	if policyOf(r.Draft) == nil {
		if main.Strategy != fleet.Swap {
			moreHosts(1)
		}
		// A surge leaves the disk behind, which is the point of a move.
		if allowed := max(1, changeOf(r.Draft).MaxNewHosts); main.Downtime && main.Strategy != fleet.Move {
			change := advice.Strategy.To(fleet.Surge)
			if fleet.IsMac(to.Type) {
				change = advice.New("%s %s", change, advice.MaxNewHosts.To(allowed))
			}
			offer(change, func(v *request) { changeOf(v.Draft).Strategy, changeOf(v.Draft).MaxNewHosts = fleet.Surge, allowed })
		}
	} else {
		asked, desired, isGroup := *policyOf(r.Draft), r.size(main.op), refreshOf(r.Draft) != nil
		if !isGroup && main.Refused() {
			desired = len(r.Copy.Instances)
		}
		room := desired - asked.Floor(desired)
		if main.Strategy != fleet.Swap || room == 0 {
			moreHosts(1)
		}
		if isGroup && main.Strategy == fleet.Swap && room > 0 && !asked.UseSpares && refreshOf(main.op).Supply.Spare > 0 {
			offer(advice.UseSpares.Advice(), func(v *request) { refreshOf(v.Draft).Request.UseSpares = true })
		}
		if main.Refused() && asked.Type != "" && desired > asked.MaxNewHosts+1 {
			moreHosts(desired - asked.MaxNewHosts)
		}
		if isGroup && main.Downtime {
			allowed := max(1, asked.MaxNewHosts)
			offer(advice.New("%s %s", advice.MinHealthy.To(100), advice.MaxNewHosts.To(allowed)), func(v *request) {
				refreshOf(v.Draft).Request.MinHealthy, changeOf(v.Draft).MaxNewHosts = 100, allowed
			})
		}
		// Twice the room, or some.
		asked.MinHealthy = max(0, desired-max(1, 2*room)) * 100 / max(1, desired)
		if asked.Floor(desired) < desired-room {
			offer(advice.MinHealthy.To(asked.MinHealthy), func(v *request) { policyOf(v.Draft).MinHealthy = asked.MinHealthy })
		}
	}
	return options
}
