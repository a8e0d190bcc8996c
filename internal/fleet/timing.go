package fleet

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/macwarden/macwarden/internal/duration"
	"github.com/macwarden/macwarden/internal/fleet/advice"
)

// StaleFor is how long a read may go on showing the past (I3). Nothing is
// concluded from the absence of a change that is younger than this.
const StaleFor = 30 * time.Second

// UsualLag is how long a change usually takes to show in reads.
const UsualLag = 6 * time.Second

// SettingLag is how long a changed setting may take to show, or to be accepted.
const SettingLag = 5 * time.Minute

// A Duration is written "90m", "1h30m" or "2d" in JSON, or as a number of seconds.
type Duration time.Duration

// MarshalJSON implements json.Marshaler.
func (d Duration) MarshalJSON() ([]byte, error) { return json.Marshal(time.Duration(d).String()) }

// UnmarshalJSON implements json.Unmarshaler.
func (d *Duration) UnmarshalJSON(data []byte) error {
	text := string(data)
	if text == "null" {
		return nil
	}
	if json.Unmarshal(data, &text) != nil {
		text += "s"
	}
	parsed, err := ParseDuration(text)
	if err != nil {
		return fmt.Errorf(`%.60s is not a duration such as "90m", "1h30m" or "2d"`, data)
	}
	*d = parsed
	return nil
}

// ParseDuration reads a duration as files have it. It also takes a negative
// one, so that the check of its range can name the setting.
func ParseDuration(text string) (Duration, error) {
	parsed, err := time.ParseDuration(text)
	if err != nil {
		parsed, err = duration.Parse(text)
	}
	return Duration(parsed), err
}

// D is the duration as the standard library has it.
func (d Duration) D() time.Duration { return time.Duration(d) }

func (d Duration) String() string { return Span(d.D()) }

// Timing is how long an operation waits, and how often it looks.
type Timing struct {
	// Timeout bounds each wait, not the whole.
	Timeout      Duration `json:"timeout"`
	Settle       Duration `json:"settle"`
	Poll         Duration `json:"poll"`
	BootTimeout  Duration `json:"bootTimeout"`
	DrainTimeout Duration `json:"drainTimeout"`
	// WaitForCapacity is how long to go on trying for a host that is needed, while AWS is sold out.
	WaitForCapacity Duration `json:"waitForCapacity,omitempty"`
}

// LocalTiming and StackTiming are for an operation that states none. The stack polls less often, since each look is paid for.
var LocalTiming, StackTiming = timingAt(15 * time.Second), timingAt(30 * time.Second)

func timingAt(poll time.Duration) Timing {
	return Timing{
		Timeout:      Duration(6 * time.Hour),
		Settle:       Duration(3 * time.Minute),
		Poll:         Duration(poll),
		BootTimeout:  Duration(40 * time.Minute),
		DrainTimeout: Duration(4 * time.Hour),
	}
}

// Validate checks that each duration is usable.
func (t Timing) Validate() error {
	const longest = 30 * 24 * time.Hour
	for _, setting := range []struct {
		name  advice.Setting
		value Duration
		least time.Duration
	}{
		{advice.Timeout, t.Timeout, time.Millisecond},
		{advice.Settle, t.Settle, 0},
		{advice.Poll, t.Poll, time.Millisecond},
		{advice.BootTimeout, t.BootTimeout, time.Millisecond},
		{advice.DrainTimeout, t.DrainTimeout, time.Millisecond},
		{advice.WaitForCapacity, t.WaitForCapacity, 0},
	} {
		if setting.value.D() < setting.least || setting.value.D() > longest {
			return Invalid(setting.name, "is %s: it must be from %s to 720h.", setting.value.D(), setting.least)
		}
	}
	return nil
}

// Soon is the pause before looking for the effect of a call that acts at once.
func (t Timing) Soon() time.Duration { return min(t.Poll.D(), 3*time.Second) }

// Lag is how long to outwait a read that may show the past (I3). It is shorter
// only with a poll below a second, which is for a simulator that runs fast.
func (t Timing) Lag() time.Duration { return min(StaleFor, 30*t.Poll.D()) }

// NextFullRead is when to read everything again, for an operation that meanwhile reads only what it
// waits for. All who ask in the same two minutes get the same answer, so that they share their calls.
func (t Timing) NextFullRead(now time.Time) time.Time {
	every := min(2*time.Minute, 8*t.Poll.D())
	return now.Truncate(every).Add(every)
}

// Later is the later of two times.
func Later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// Earlier is the earlier of two times.
func Earlier(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}

// ValidateCapacityWait is for a purchase that has no other timing.
func ValidateCapacityWait(wait Duration) error {
	timing := LocalTiming
	timing.WaitForCapacity = wait
	return timing.Validate()
}
