package cli

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/macwarden/macwarden/internal/cli/report"
	"github.com/macwarden/macwarden/internal/client"
	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/steps/roots"
)

func (a *app) rootsCommand() *cobra.Command {
	return parent("roots", "List and delete the old root volumes that relaunches have kept", a.rootsListCommand(), a.rootsDeleteCommand())
}

func (a *app) rootsListCommand() *cobra.Command {
	var olderThan durationFlag
	command := &cobra.Command{
		Use:     "list [VOLUME|INSTANCE…]",
		Short:   "List kept root volumes, with their age and cost",
		Example: "  macwarden roots list --older-than 30d",
		RunE: a.onRoots(&olderThan, func(_ context.Context, c *client.Client, chosen []roots.Root, _ client.RootChoice) error {
			return answer(a, struct {
				Roots []roots.Root `json:"keptRoots"`
			}{chosen}, func(screen report.Screen) {
				if screen.Roots(chosen, c.Clock.Now()); len(chosen) == 0 {
					screen.Say(report.Plain, "Found no kept root volume in %s.", c.Cloud.Region)
				}
			})
		}),
	}
	command.Flags().Var(&olderThan, "older-than", "only those that have been kept for longer than this, such as 30d")
	return command
}

func (a *app) rootsDeleteCommand() *cobra.Command {
	var olderThan durationFlag
	command := &cobra.Command{
		Use:   "delete [VOLUME|INSTANCE…]",
		Short: "Delete kept root volumes",
		Long: "Delete removes the kept roots that are named, those of the Macs that are named, or with only --older-than all that old.\n" +
			"Nothing brings their contents back, and a rollback can then only return to the old image.",
		Example: "  macwarden roots delete --older-than 30d\n  macwarden roots delete vol-0123456789abcdef0",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 && !olderThan.set {
				return errors.New("delete takes volume ids, instance ids or --older-than, and got none of them")
			}
			return nil
		},
		RunE: a.onRoots(&olderThan, func(ctx context.Context, c *client.Client, chosen []roots.Root, choice client.RootChoice) error {
			deleted, err := c.DeleteRoots(ctx, chosen, choice, func(ctx context.Context, spare []roots.Root) error {
				a.Stderr.Roots(spare, c.Clock.Now())
				a.Stderr.Say(report.Caution, "Deleting %s cannot be undone. A root may hold the only copy of a keychain.", fleet.Count(len(spare), "root"))
				return a.confirm(ctx)
			})
			if err != nil && len(deleted) == 0 {
				return err
			}
			return cmp.Or(err, answer(a, struct {
				Deleted []roots.Root `json:"deletedRoots"`
				Error   *fleet.Error `json:"error,omitempty"`
			}{append([]roots.Root{}, deleted...), explain(err)}, func(screen report.Screen) {
				screen.Say(report.Plain, "Deleted %s.", fleet.Count(len(deleted), "kept root"))
			}))
		}),
	}
	command.Flags().Var(&olderThan, "older-than", "only those that have been kept for longer than this, such as 30d")
	return command
}

// onRoots is the body of a command that works on the roots which its arguments and --older-than pick.
func (a *app) onRoots(olderThan *durationFlag, do func(context.Context, *client.Client, []roots.Root, client.RootChoice) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		ctx, choice := command.Context(), client.RootChoice{OlderThan: olderThan.value.D()}
		if choice.OlderThan < 0 {
			return fleet.Errorf(fleet.InvalidInput, "--older-than is %s: it cannot be negative.", choice.OlderThan)
		}
		for _, arg := range args {
			problem := fleet.ValidateID(arg, "vol-", "a volume")
			if strings.HasPrefix(arg, "i-") {
				problem, choice.Instances = fleet.InstanceID(arg).Validate(), append(choice.Instances, fleet.InstanceID(arg))
			} else {
				choice.Volumes = append(choice.Volumes, fleet.VolumeID(arg))
			}
			if problem != nil {
				return problem
			}
		}
		c, err := a.Connect(ctx)
		if err != nil {
			return err
		}
		chosen, undated, err := c.Roots(ctx, choice)
		if err != nil {
			return err
		}
		if len(undated) > 0 {
			a.Warn("Left out, because nothing says since when they have been kept: " + fleet.List(undated) + ". Name them without --older-than.")
		}
		return do(ctx, c, chosen, choice)
	}
}
