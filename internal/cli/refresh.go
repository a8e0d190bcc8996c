package cli

import (
	"cmp"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/operation"
	"github.com/macwarden/macwarden/internal/fleet/rollout/asg"
	"github.com/macwarden/macwarden/internal/fleet/rollout/standalone"
)

// refreshFlags are the flags of refresh and of rollback.
type refreshFlags struct {
	operationFlags
	request                 asg.Request
	tags                    []string
	delay, bakeTime, warmup durationFlag
	given                   *pflag.FlagSet
}

// addAll adds the flags of refresh.
func (f *refreshFlags) addAll(command *cobra.Command) {
	flags, r := command.Flags(), &f.request
	f.addPolicy(flags)
	addChange(flags, &r.Change, "auto, swap, surge or replace; with --tag, move in place of surge")
	flags.StringVar(&r.TemplateVersion, "template-version", "", "the launch template version: a number, '$Latest' or '$Default' (default: the group's)")
	flags.BoolVar(&r.NoSkipMatching, "no-skip-matching", false, "also refresh the members that are up to date")
	command.Args = f.groupOrTags("one group name")
}

// addPolicy adds the flags that say how carefully the Macs are changed, whatever to.
func (f *refreshFlags) addPolicy(flags *pflag.FlagSet) {
	r := &f.request
	*r, f.given = asg.DefaultRequest(""), flags
	f.delay.value = r.CheckpointDelay
	f.add(flags)
	flags.StringArrayVar(&f.tags, "tag", nil, "in place of a group, the standalone Macs with this KEY=VALUE; repeatable, and all must match")
	flags.IntVar(&r.MinHealthy, "min-healthy", r.MinHealthy, "the percentage of the desired size that stays in service")
	flags.IntVar(&r.MaxHealthy, "max-healthy", r.MaxHealthy, "the percentage of the desired size that the group may grow to")
	flags.IntVar(&r.MaxNewHosts, "max-new-hosts", 0, "how many hosts may be allocated, each billed for 24 hours")
	addCapacityWait(flags, &f.capacity)
	flags.StringVar(&r.Protected, "protected", r.Protected, "members protected from scale-in: wait, ignore or refresh")
	flags.StringVar(&r.Standby, "standby", r.Standby, "members in Standby: wait, ignore or terminate")
	flags.IntVar(&r.Canary, "canary", 0, "change this many first; until they are in service and have baked, the group launches the old image")
	flags.IntSliceVar(&r.Checkpoints, "checkpoints", nil, "percentages to pause at, such as 20,50,100; a last one below 100 ends the refresh there")
	flags.Var(&f.delay, "checkpoint-delay", "the pause at each checkpoint, unless --hold is given")
	flags.BoolVar(&r.Hold, "hold", false, "after the canary and at each checkpoint, wait for: macwarden ops approve")
	flags.IntVar(&r.Tolerate, "tolerate", 0, "how many Macs whose drain fails may be left as they are")
	flags.Var(&f.bakeTime, "bake-time", "how long to go on watching the alarms after the canary, and at the end")
	flags.Var(&f.warmup, "warmup", "how long a healthy member needs before it counts towards the floor")
	flags.StringArrayVar(&r.Alarms, "alarm", nil, "a CloudWatch alarm that fails the refresh if it fires; repeatable")
	flags.BoolVar(&r.UseSpares, "use-spares", false, "swap more at a time by first launching on idle hosts; as many old members are then terminated")
	flags.BoolVar(&r.NoRollback, "no-rollback", false, "after a failure, leave what has been changed")
	flags.BoolVar(&r.ReleaseOldHosts, "release-old-hosts", false, "afterwards, release the hosts that a new type or new hosts have left empty")
}

// groupOrTags accepts one argument, or none if there are tags.
func (f *refreshFlags) groupOrTags(what string) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		if len(f.tags) > 0 {
			return arguments("no argument beside --tag", 0, 0)(command, args)
		}
		return arguments(what+", or --tag", 1, 1)(command, args)
	}
}

// refuse names the first of some flags that was given, although it does not apply.
func (f *refreshFlags) refuse(why string, names ...string) error {
	for _, name := range names {
		if f.given.Changed(name) {
			return fleet.Errorf(fleet.InvalidInput, "--%s %s.", name, why)
		}
	}
	return nil
}

func (f *refreshFlags) draft(group string) (operation.Operation, error) {
	request := f.request
	request.Group, request.CheckpointDelay, request.BakeTime, request.Warmup = group, f.delay.value, f.bakeTime.value, f.warmup.value
	if len(f.tags) == 0 {
		return asg.New(request, f.timing())
	}
	tags, err := parseTags("--tag", f.tags)
	if err := cmp.Or(err, f.refuse("is for a group, and --tag picks standalone Macs", "template-version", "max-healthy", "protected", "standby", "release-old-hosts")); err != nil {
		return nil, err
	}
	return standalone.New(standalone.Request{Tags: tags, Policy: request.Policy}, f.timing())
}

func (a *app) refreshCommand() *cobra.Command {
	var flags refreshFlags
	command := &cobra.Command{
		Use:   "refresh GROUP | --tag KEY=VALUE",
		Short: "Bring an Auto Scaling group, or the Macs with a tag, up to date without failing, overspending or going down",
		Long: "Refresh swaps or replaces each member that differs from the group's launch template, as fast as the floor and\n" +
			"the hosts allow, and rolls back if one does not come into service. If it is interrupted, run it again.\n" +
			"With --tag it does the same for standalone Macs, and each keeps its addresses, its volumes and its old root.",
		Example: "  macwarden refresh ci --image ami-0123456789abcdef0 --min-healthy 80\n" +
			"  macwarden refresh --tag role=build --image ami-0123456789abcdef0 --canary 1 --hold",
		RunE: a.operating(&flags.operationFlags, flags.draft),
	}
	flags.addAll(command)
	return command
}
