package cli

import (
	"cmp"
	"time"

	"github.com/spf13/cobra"

	"github.com/macwarden/macwarden/internal/cli/report"
	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/usage"
)

const day = 24 * time.Hour

func (a *app) costCommand() *cobra.Command {
	var (
		since, until, page string
		asCSV              bool
	)
	command := &cobra.Command{
		Use:   "cost",
		Short: "Show what Mac hosts have cost, and where that was wasted",
		Long: "Cost adds up host-hours and dollars by group, pool and type. Serving hosts had a Mac. Empty ones had none, and could\n" +
			"have been released. Held ones were not needed, but were in their first 24 hours. That split comes from the deployed\n" +
			"stack's history; any other time is shown as unknown.",
		Example: "  macwarden cost\n  macwarden cost --since 2030-01-01 --until 2030-01-31 --csv > january.csv",
		Args:    noArguments,
		RunE: func(command *cobra.Command, _ []string) error {
			period, err := costPeriod(since, until, a.Clock.Now().UTC())
			if err == nil && asCSV && a.json {
				err = fleet.Errorf(fleet.InvalidInput, "--csv and --json each take the whole output. Give one of them.")
			}
			if err := cmp.Or(err, a.checkFiles(page)); err != nil {
				return err
			}
			c, err := a.Connect(command.Context())
			if err != nil {
				return err
			}
			cost, err := c.Cost(command.Context(), period)
			if err != nil {
				return err
			}
			if err := a.writePage(page, report.CostPage(cost)); err != nil {
				return err
			}
			if !asCSV {
				return answer(a, cost, func(screen report.Screen) { screen.Cost(cost) })
			}
			for _, limit := range cost.Limits {
				a.Warn(limit)
			}
			return report.CostCSV(a.Stdout.Out, cost)
		},
	}
	flags := command.Flags()
	flags.StringVar(&since, "since", "30d", "the first day in UTC, such as 2030-01-01, or a number of days, such as 7d")
	flags.StringVar(&until, "until", "", "the last day in UTC (default: today)")
	flags.BoolVar(&asCSV, "csv", false, "write CSV for a spreadsheet")
	addPage(flags, &page)
	return command
}

// costPeriod is whole days in UTC, as AWS bills them, and ends now at the latest.
func costPeriod(since, until string, now time.Time) (period usage.Span, _ error) {
	last, err := time.Parse(time.DateOnly, cmp.Or(until, now.Format(time.DateOnly)))
	if err != nil {
		return period, fleet.Errorf(fleet.InvalidInput, "--until is %q: expected a date such as 2030-01-31.", until)
	}
	last = fleet.Earlier(last, now.Truncate(day))
	period.Until = fleet.Earlier(last.Add(day), now)
	if length, notDays := fleet.ParseDuration(since); notDays == nil && length > 0 && length.D()%day == 0 {
		period.From = last.Add(day - length.D())
	} else if period.From, err = time.Parse(time.DateOnly, since); err != nil {
		return period, fleet.Errorf(fleet.InvalidInput, "--since is %q: expected a date such as 2030-01-01, or whole days such as 7d.", since)
	}
	switch {
	case period.From.After(last):
		return period, fleet.Errorf(fleet.InvalidInput, "--since is %s, which is after the period's last day, %s.", since, last.Format(time.DateOnly))
	case now.Sub(period.From) > usage.Kept:
		return period, fleet.Errorf(fleet.InvalidInput, "The period begins on %s, and the history is kept for %d days.", period.From.Format(time.DateOnly), usage.Kept/day)
	}
	return period, nil
}
