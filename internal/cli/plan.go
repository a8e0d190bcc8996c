package cli

import (
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/macwarden/macwarden/internal/cli/report"
	"github.com/macwarden/macwarden/internal/client"
	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/operation"
	"github.com/macwarden/macwarden/internal/plan"
)

// exitDowntime is the status under --fail-on-downtime.
const exitDowntime = 4

// usualDrain is the time that a plan gives a drain document unless it is told another.
const usualDrain = fleet.Duration(time.Minute)

func (a *app) planCommand() *cobra.Command {
	return parent("plan", "Show the downtime, the time and the bill of a change, and change nothing", a.planRelaunchCommand(), a.planRefreshCommand(), a.planTerraformCommand(), a.planCapacityCommand())
}

// planFlags are those that a plan adds to its operation's.
type planFlags struct {
	from, page     string
	failOnDowntime bool
	drainTakes     durationFlag
}

func (f *planFlags) add(command *cobra.Command) {
	flags := command.Flags()
	f.drainTakes.value = usualDrain
	addFrom(flags, &f.from)
	addPage(flags, &f.page)
	flags.BoolVar(&f.failOnDowntime, "fail-on-downtime", false, "exit with 4 if there is a time with nothing in service")
	flags.Var(&f.drainTakes, "drain-takes", "how long the drain document is expected to run on each instance")
}

func (a *app) planRelaunchCommand() *cobra.Command {
	flags := relaunchFlags{kind: operation.KindRelaunch}
	command := &cobra.Command{
		Use:     "relaunch INSTANCE",
		Short:   "Rehearse a relaunch on a simulated copy of the account",
		Example: "  macwarden plan relaunch i-0123456789abcdef0 --type mac-m4.metal --max-new-hosts 1 --fail-on-downtime",
		Args:    arguments("one instance id", 1, 1),
	}
	flags.addAll(command)
	return a.planning(command, &flags.operationFlags, flags.draft)
}

func (a *app) planRefreshCommand() *cobra.Command {
	var flags refreshFlags
	command := &cobra.Command{
		Use:     "refresh GROUP | --tag KEY=VALUE",
		Short:   "Rehearse a refresh on a simulated copy of the account",
		Example: "  macwarden plan refresh ci --image ami-0123456789abcdef0 --html plan.html",
	}
	flags.addAll(command)
	return a.planning(command, &flags.operationFlags, flags.draft)
}

// planning makes a command plan the operation that it drafts from its one argument.
func (a *app) planning(command *cobra.Command, flags *operationFlags, draftFor drafter) *cobra.Command {
	var planning planFlags
	planning.add(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		draft, err := draftFor(strings.Join(args, ""))
		if err != nil {
			return err
		}
		return a.plan(command.Context(), draft, flags, planning)
	}
	return command
}

func (a *app) plan(ctx context.Context, draft operation.Operation, flags *operationFlags, planning planFlags) error {
	if err := a.checkFiles(planning.from, planning.page); err != nil {
		return err
	}
	if planning.drainTakes.value < 0 {
		return fleet.Errorf(fleet.InvalidInput, "--drain-takes is %s: it cannot be negative.", planning.drainTakes.value.D())
	}
	makePlan := a.planLive
	if planning.from != "" {
		makePlan = a.planSaved
	}
	p, err := makePlan(ctx, draft, client.Options{Timing: flags.over}, planning)
	if err != nil {
		return err
	}
	if err := a.writePage(planning.page, report.PlanPage(p)); err != nil {
		return err
	}
	switch err := answer(a, p, func(screen report.Screen) { screen.Plan(p) }); {
	case err != nil:
		return err
	case p.Error != nil:
		return p.Error
	case p.Downtime && planning.failOnDowntime:
		a.Stderr.Say(report.Bad, "This change has downtime, and --fail-on-downtime was given.")
		return exitStatus(exitDowntime)
	}
	return nil
}

// planLive runs the real account's checks first: they see what a copy leaves out, such as licences.
func (a *app) planLive(ctx context.Context, draft operation.Operation, options client.Options, planning planFlags) (*plan.Plan, error) {
	c, err := a.Connect(ctx)
	if err != nil {
		return nil, err
	}
	checked, err := c.Plan(ctx, draft, options)
	// For want of capacity there are alternatives to show.
	if refusal, refused := fleet.AsError(err); err != nil && (!refused || refusal.Code != fleet.NoCapacity) {
		return nil, err
	}
	rehearsing, done := a.planOptions(planning.drainTakes.value)
	p, failure := plan.OfLive(ctx, c, checked, rehearsing)
	done()
	switch {
	case failure == nil || ctx.Err() != nil:
		return p, failure
	case err != nil:
		return nil, err
	}
	a.showChecked(ctx, c, checked)
	return nil, fleet.Errorf(fleet.Failed, "The checks pass, but this account cannot be simulated: %s", explain(failure).Message)
}

// planOptions have a plan that takes long show how far it has come. Call done before writing anything else.
func (a *app) planOptions(drainTakes fleet.Duration) (options plan.Options, done func()) {
	options = plan.Options{DrainTakes: drainTakes.D(), Progress: new(plan.Progress)}
	if a.Simulated {
		// A simulated command takes no time.
		return options, func() {}
	}
	return options, a.Stderr.Meanwhile(time.Second, options.Progress.String)
}

// showChecked says what the checks found, without a rehearsal.
func (a *app) showChecked(ctx context.Context, c *client.Client, p client.Plan) {
	forecast, timing, cost := c.Forecast(ctx, p), p.Draft.Head().Timing, c.InitCost(ctx, p)
	switch {
	case p.Job != nil:
		a.Stderr.Intent(p.Draft.Head(), p.Job, forecast, cost)
	case p.Rollout != nil:
		a.Stderr.RolloutIntent(p.Rollout, timing, forecast, cost)
	default:
		a.Stderr.RefreshIntent(p.Refresh, timing, forecast, cost)
	}
}

// rehearsalPatience is how long, in real time, a question may be kept waiting for its plan.
const rehearsalPatience = time.Minute

// showIntent says what an operation will do. Someone who is about to be asked
// gets the whole plan; whatever goes wrong with that, the work is not held up.
func (a *app) showIntent(ctx context.Context, c *client.Client, checked client.Plan) {
	if !a.yes && a.Stdin != nil && plan.CanRehearse(checked.Draft) {
		bounded, cancel := context.WithTimeoutCause(ctx, rehearsalPatience, fleet.Errorf(fleet.Failed, "It takes over a minute; macwarden plan has no such limit."))
		defer cancel()
		options, done := a.planOptions(usualDrain)
		p, err := plan.OfLive(bounded, c, checked, options)
		done()
		if err == nil {
			a.Stderr.Plan(p)
			if p.Error != nil {
				a.Stderr.Say(report.Bad, "The rehearsal ended in %s: %s", p.Error.Code, p.Error.Message)
			}
			return
		}
		if bounded.Err() != nil {
			err = context.Cause(bounded)
		}
		a.Stderr.Say(report.Caution, "This account cannot be simulated: %s\nThe checks pass, and give this:", explain(err).Message)
	}
	a.showChecked(ctx, c, checked)
}
