package cli

import (
	"github.com/spf13/cobra"

	"github.com/macwarden/macwarden/internal/fleet/operation"
	"github.com/macwarden/macwarden/internal/fleet/rollout/asg"
)

func (a *app) restoreCommand() *cobra.Command {
	var flags operationFlags
	var maxNewHosts int
	command := &cobra.Command{
		Use:   "restore GROUP",
		Short: "Give an Auto Scaling group back the size and settings that a refresh left changed",
		Long: "A refresh notes in the group's own tags what it has changed for its own sake: sizes, suspended processes,\n" +
			"scale-in protection and so on. Restore gives all that back, when the refresh's record has been lost or\n" +
			"when it had to leave the group below its size. It waits for hosts, and changes no member's image.",
		Example: "  macwarden restore ci",
		Args:    arguments("one group name", 1, 1),
		RunE: a.operating(&flags, func(group string) (operation.Operation, error) {
			return asg.NewRestore(group, maxNewHosts, flags.timing())
		}),
	}
	flags.add(command.Flags())
	command.Flags().IntVar(&maxNewHosts, "max-new-hosts", 0, "how many hosts may be allocated, each billed for 24 hours")
	addCapacityWait(command.Flags(), &flags.capacity)
	return command
}
