package cli

import (
	"context"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/macwarden/macwarden/internal/cli/report"
	"github.com/macwarden/macwarden/internal/client"
	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/advice"
	"github.com/macwarden/macwarden/internal/fleet/rollout/asg"
	"github.com/macwarden/macwarden/internal/wording"
)

func (a *app) statusCommand() *cobra.Command {
	var (
		folder     string
		watch, all bool
	)
	poll := durationFlag{value: fleet.LocalTiming.Poll}
	command := &cobra.Command{
		Use:   "status [GROUP|INSTANCE|HOST…]",
		Short: "Show the fleet at a glance: groups, Macs, what is happening to each, and what stands idle",
		Long: "Status shows the groups, then the Macs by name with their image, macOS version and host, then the hosts that run\n" +
			"nothing. Of a large fleet it lists only the Macs that are not simply serving. Name a group to see its rollout.",
		Example: "  macwarden status\n  macwarden status ci --watch",
		RunE: func(command *cobra.Command, args []string) error {
			ctx := command.Context()
			of, err := subjectOf(args)
			switch {
			case err != nil:
				return err
			case watch && folder != "":
				return fleet.Errorf(fleet.InvalidInput, "--watch reads the account again and again, and the files of --from do not change.")
			case poll.value <= 0:
				return fleet.Invalid(advice.Poll, "is %s: it must be above 0.", poll.value.D())
			}
			var status *client.Status
			if folder != "" {
				status, err = a.savedStatus(ctx, folder, of)
			} else if c, failure := a.Connect(ctx); failure != nil {
				return failure
			} else if status, err = c.Status(ctx, of); watch && err == nil {
				return a.watchStatus(ctx, c, status, poll.value.D(), all)
			}
			if err != nil {
				return err
			}
			return answer(a, worded(status), func(screen report.Screen) { screen.Status(status, all) })
		},
	}
	addFrom(command.Flags(), &folder)
	command.Flags().BoolVar(&all, "all", false, "list every Mac and host, however many there are")
	command.Flags().BoolVarP(&watch, "watch", "w", false, "go on until interrupted: redraw in a terminal, and elsewhere print a line for each change")
	command.Flags().Var(&poll, "poll", "time between looks, with --watch")
	return command
}

func subjectOf(args []string) (of client.Subject, err error) {
	for _, arg := range args {
		switch {
		case isID(arg, "h-"):
			of.Hosts, err = append(of.Hosts, fleet.HostID(arg)), fleet.HostID(arg).Validate()
		case isID(arg, "i-"):
			of.Instances, err = append(of.Instances, fleet.InstanceID(arg)), fleet.InstanceID(arg).Validate()
		case !slices.Contains(of.Groups, arg):
			of.Groups, err = append(of.Groups, arg), asg.ValidateGroupName(arg)
		}
		if err != nil {
			break
		}
	}
	return of, err
}

func worded(status *client.Status) *client.Status {
	for i, view := range status.Operations {
		status.Operations[i].Summary = wording.Summary(view.Summary)
	}
	return status
}

// watchStatus ends well when it is interrupted. Under --json the changes are its progress, and the last status its document.
func (a *app) watchStatus(ctx context.Context, c *client.Client, status *client.Status, poll time.Duration, all bool) error {
	screen := a.Stdout
	if a.json {
		screen = a.Stderr
	}
	watch := screen.WatchStatus(all)
	for watch.Show(status); a.Clock.Sleep(ctx, poll) == nil; {
		switch latest, err := c.Status(ctx, status.Of); {
		case err == nil:
			status = latest
			watch.Show(status)
		case ctx.Err() == nil:
			// A laptop that has slept may need a moment to find the network again.
			watch.Fail(a.Clock.Now(), explain(err).Message)
		}
	}
	return answer(a, worded(status), func(report.Screen) {})
}
