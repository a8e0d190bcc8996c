package cli

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/macwarden/macwarden/internal/cli/report"
	"github.com/macwarden/macwarden/internal/client"
	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/operation"
	"github.com/macwarden/macwarden/internal/fleet/rollout"
	"github.com/macwarden/macwarden/internal/wording"
)

// A drafter makes the operation that a command's flags ask for, on its one argument; that is empty if it has none.
type drafter func(target string) (operation.Operation, error)

// operating is the body of a command that carries out an operation, and reports how that ended.
func (a *app) operating(flags *operationFlags, draftFor drafter) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		draft, err := draftFor(strings.Join(args, ""))
		if err != nil {
			return err
		}
		c, err := a.Connect(command.Context())
		if err != nil {
			return err
		}
		return a.conclude(c.Start(command.Context(), draft, a.options(c, flags)))
	}
}

func (a *app) options(c *client.Client, flags *operationFlags) client.Options {
	return client.Options{
		Timing: flags.over, Detach: flags.detach,
		Confirm: func(ctx context.Context, p client.Plan) error { return a.confirmPlan(ctx, c, p) },
		Watch:   func(op operation.Operation) client.Progress { return report.NewProgress(a.Stderr, a.Clock, op) },
	}
}

// confirmPlan shows what an operation will do, and asks.
func (a *app) confirmPlan(ctx context.Context, c *client.Client, p client.Plan) error {
	switch {
	case p.Refresh != nil && p.Refresh.Request.Restore:
		a.Stderr.RestoreIntent(p.Refresh)
	case p.Refresh != nil:
		a.showIntent(ctx, c, p)
		a.warnInCI(c, "The group's own size and settings are\nnoted")
		a.warnOfBuilds(p.Refresh.Preview.Undrained, p.Refresh.Total)
	case p.Rollout != nil:
		a.showIntent(ctx, c, p)
		a.warnInCI(c, "How to finish or undo the rollout is\nnoted")
		a.warnOfBuilds(p.Rollout.Preview.Undrained, p.Rollout.Total)
	default:
		a.showIntent(ctx, c, p)
		if len(p.Job.Old.UserData) > 0 && len(p.Job.Want.UserData) == 0 {
			a.Warn("Warning: the file given to --user-data is empty, so the instance loses its user data.")
		}
		if p.Job.Strategy == fleet.Replace {
			a.warnInCI(c, "Once the instance is terminated, its launch\nspecification exists")
		}
		if p.Draft.Head().Kind == operation.KindStart && !p.Job.MayBuyHost() {
			return nil
		}
	}
	return a.confirm(ctx)
}

// warnOfBuilds comes last before the question.
func (a *app) warnOfBuilds(undrained, total int) {
	if undrained > 0 {
		a.Warn("Warning: " + wording.Text(rollout.BuildsWillEnd(undrained, total)))
	}
}

// conclude reports how an operation has ended, or why the command has.
func (a *app) conclude(op operation.Operation, err error) error {
	if op == nil {
		return err
	}
	summary := wording.Summary(op.Summary())
	summary.Error = cmp.Or(explain(err), summary.Error)
	writeErr := answer(a, summary, func(screen report.Screen) {
		if summary.Error == nil {
			screen.Outcome(summary)
		} else if !op.Head().Running() {
			screen.Leftovers(summary)
		}
	})
	if summary.Error != nil {
		return summary.Error
	}
	return writeErr
}

// warnInCI says that what is kept only in the state folder will be lost with a CI runner.
func (a *app) warnInCI(s *client.Client, kept string) {
	if s.StateFolder != "" && client.InCI(a.Getenv) {
		a.Stderr.Say(report.Caution, "Warning: this is CI, and the state folder must outlive the runner. %s only in %s. "+
			"Keep the records in DynamoDB with --table, point MACWARDEN_STATE_DIR at lasting storage, or deploy the stack.", kept, s.StateFolder)
	}
}
