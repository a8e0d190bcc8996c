package rollout

import (
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
)

// NoteHealth takes in a read of the instances' status checks.
func (p *Progress) NoteHealth(health map[fleet.InstanceID]fleet.Health, now time.Time) {
	for _, seen := range health {
		if seen == fleet.Modifying {
			p.Modified = now
		}
	}
}

// IsDown reports whether an instance's status checks show that it does not serve. Just after
// AWS has changed a Mac, its task can show as ended while its checks still show as failing (I3).
func (p *Progress) IsDown(health fleet.Health, now time.Time) bool {
	return health == fleet.Impaired && now.Sub(p.Modified) > fleet.SettingLag
}
