package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"github.com/macwarden/macwarden/internal/fleet"
)

// A durationFlag takes what scenario files take: 90m, 1h30m, 2d.
type durationFlag struct {
	value fleet.Duration
	set   bool
}

func (d *durationFlag) Type() string { return "duration" }

func (d *durationFlag) String() string {
	if d.value == 0 {
		return ""
	}
	return strings.Replace(d.value.String(), "h0m", "h", 1)
}

func (d *durationFlag) Set(text string) error {
	parsed, err := fleet.ParseDuration(text)
	if err != nil {
		return errors.New("expected a duration such as 90s, 45m, 1h30m or 2d")
	}
	d.value, d.set = parsed, true
	return nil
}

// operationFlags are those that every operation takes.
type operationFlags struct {
	timeout, settle, poll, boot, drain, capacity durationFlag
	detach                                       bool
}

func (f *operationFlags) addWaits(flags *pflag.FlagSet) {
	usual := fleet.LocalTiming
	f.timeout.value, f.settle.value, f.poll.value = usual.Timeout, usual.Settle, usual.Poll
	flags.Var(&f.timeout, "timeout", "longest time for each wait, not for the whole")
	flags.Var(&f.settle, "settle", "how long a host must stay ready after its scrub")
	flags.Var(&f.poll, "poll", "time between looks; 30s on the deployed stack")
}

func (f *operationFlags) add(flags *pflag.FlagSet) {
	f.addWaits(flags)
	usual := fleet.LocalTiming
	f.boot.value, f.drain.value = usual.BootTimeout, usual.DrainTimeout
	flags.Var(&f.boot, "boot-timeout", "longest time for an instance to come into service")
	flags.Var(&f.drain, "drain-timeout", "longest time for a drain document")
	flags.BoolVar(&f.detach, "detach", false, "return once the deployed stack has the operation")
}

// addCapacityWait is for a command that may buy hosts.
func addCapacityWait(flags *pflag.FlagSet, wait *durationFlag) {
	flags.Var(wait, "wait-for-capacity", "how long to go on asking for a host that is needed, while AWS is sold out")
}

// over puts the flags that were given over a timing.
func (f *operationFlags) over(timing *fleet.Timing) {
	for flag, field := range map[*durationFlag]*fleet.Duration{
		&f.timeout: &timing.Timeout, &f.settle: &timing.Settle, &f.poll: &timing.Poll, &f.boot: &timing.BootTimeout, &f.drain: &timing.DrainTimeout,
		&f.capacity: &timing.WaitForCapacity,
	} {
		if flag.set {
			*field = flag.value
		}
	}
}

// timing is the timing before the engine is known.
func (f *operationFlags) timing() fleet.Timing {
	timing := fleet.LocalTiming
	f.over(&timing)
	return timing
}

// hostFlags say where an instance may go.
type hostFlags struct {
	hosts       []string
	maxNewHosts int
}

func (f *hostFlags) add(flags *pflag.FlagSet, waits *operationFlags) {
	addCapacityWait(flags, &waits.capacity)
	flags.StringSliceVar(&f.hosts, "host", nil, "a host that may be used, in place of the instance's own and its pool; repeatable")
	flags.IntVar(&f.maxNewHosts, "max-new-hosts", 0, "how many hosts may be allocated, each billed for 24 hours")
}

func (f *hostFlags) list() fleet.HostList {
	return fleet.HostList{HostIDs: fleet.IDs[fleet.HostID](f.hosts)}
}

// addChange adds the flags that say what is to become of an instance or a group.
func addChange(flags *pflag.FlagSet, change *fleet.Change, strategies string) {
	flags.StringVar(&change.Image, "image", "", "the new image: ami-… or resolve:ssm:NAME (default: the same)")
	flags.StringVar(&change.Type, "type", "", "the new instance type (default: the same)")
	flags.StringVar((*string)(&change.Strategy), "strategy", string(fleet.Auto), strategies)
	flags.Int32Var((*int32)(&change.InitRate), "init-rate", 0, "load each new root volume at this many MiB/s, from 100 to 300, so that first builds are not slow; billed")
}

// notEmpty refuses a flag that was given an empty value. From a script, that is
// a variable that was not set, and "the same as before" would be the wrong guess.
func notEmpty(flags *pflag.FlagSet) (err error) {
	flags.Visit(func(flag *pflag.Flag) {
		if value := flag.Value.String(); flag.Value.Type() != "duration" && (value == "" || value == "[]") {
			err = fmt.Errorf("--%s was given an empty value", flag.Name)
		}
	})
	return err
}

// parseTags reads the values of a flag such as --tag.
func parseTags(flag string, words []string) (fleet.Tags, error) {
	tags := fleet.Tags{}
	for _, word := range words {
		switch key, value, isPair := strings.Cut(word, "="); {
		case !isPair || key == "":
			return nil, fleet.Errorf(fleet.InvalidInput, "%s is %q: expected KEY=VALUE, such as role=build.", flag, word)
		case tags.Has(key) && tags[key] != value:
			return nil, fleet.Errorf(fleet.InvalidInput, "%s gives %q both the values %q and %q, and a tag has only one.", flag, key, tags[key], value)
		default:
			tags[key] = value
		}
	}
	return tags, nil
}
