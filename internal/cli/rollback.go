package cli

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/operation"
	"github.com/macwarden/macwarden/internal/fleet/relaunch"
	"github.com/macwarden/macwarden/internal/fleet/rollout/asg"
)

func (a *app) rollbackCommand() *cobra.Command {
	var flags refreshFlags
	var deleteRoot bool
	command := &cobra.Command{
		Use:   "rollback GROUP | INSTANCE | --tag KEY=VALUE",
		Short: "Undo the last finished refresh or relaunch",
		Long: "Rollback returns a group to the image, type and template that it had before its last refresh, and a standalone Mac\n" +
			"to the root volume that its last relaunch kept. It is a new operation, with the same drains. Unless they are\n" +
			"given, --min-healthy, --max-healthy, --warmup, --protected and --standby are those of the refresh that it undoes.",
		Example: "  macwarden rollback ci\n  macwarden rollback i-0123456789abcdef0",
		Args:    flags.groupOrTags("one group name or instance id"),
		RunE: a.operating(&flags.operationFlags, func(target string) (operation.Operation, error) {
			if !isID(target, "i-") {
				return flags.draftRollback(target)
			}
			request := relaunch.Request{Instance: fleet.InstanceID(target), Change: flags.request.Change, DeleteRoot: deleteRoot, Rollback: true}
			draft, err := relaunch.New(operation.KindRelaunch, request, flags.timing())
			return draft, cmp.Or(err, flags.refuse("is for many Macs, and "+target+" is one", "min-healthy", "max-healthy", "protected", "standby", "canary", "checkpoints",
				"checkpoint-delay", "hold", "tolerate", "bake-time", "warmup", "alarm", "use-spares", "no-rollback", "release-old-hosts"))
		}),
	}
	flags.addPolicy(command.Flags())
	command.Flags().StringVar((*string)(&flags.request.Strategy), "strategy", string(fleet.Auto), "auto, swap, surge or replace")
	command.Flags().BoolVar(&deleteRoot, "delete-root", false, "for one Mac, delete the root volume that it has now, once the old one is healthy")
	for _, name := range []string{"min-healthy", "max-healthy", "protected", "standby"} {
		command.Flags().Lookup(name).DefValue = "as before"
	}
	return command
}

func (f *refreshFlags) draftRollback(group string) (operation.Operation, error) {
	r, inherited := &f.request, asg.RollbackRequest(group)
	if r.MinHealthy < 0 || r.MaxHealthy < 0 {
		// A negative one would pass for none at all.
		return nil, r.Policy.Validate()
	}
	if r.Rollback = true; !f.given.Changed("min-healthy") {
		r.MinHealthy = inherited.MinHealthy
	}
	if !f.given.Changed("max-healthy") {
		r.MaxHealthy = inherited.MaxHealthy
	}
	if !f.given.Changed("protected") {
		r.Protected = inherited.Protected
	}
	if !f.given.Changed("standby") {
		r.Standby = inherited.Standby
	}
	if err := f.refuse("is for one Mac", "delete-root"); err != nil {
		return nil, err
	}
	return f.draft(group)
}

// isID tells what is meant as an id, if a mistyped one, from a group's name that only begins alike.
func isID(argument, prefix string) bool {
	digits, hasPrefix := strings.CutPrefix(argument, prefix)
	return hasPrefix && (strings.Trim(digits, "0123456789abcdef") == "" || digits[0] == '0')
}
