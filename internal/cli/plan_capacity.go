package cli

import (
	"errors"
	"io/fs"
	"time"

	"github.com/spf13/cobra"

	"github.com/macwarden/macwarden/internal/cli/report"
	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/plan"
	"github.com/macwarden/macwarden/internal/plan/replay"
	"github.com/macwarden/macwarden/internal/textfile"
)

func (a *app) planCapacityCommand() *cobra.Command {
	var jobs, page string
	since := durationFlag{value: fleet.Duration(14 * day)}
	command := &cobra.Command{
		Use:   "capacity GROUP",
		Short: "Replay a group's past builds, and show cost against waiting for some policies",
		Long: "The builds come from the queue that the group's capacity policy names in CloudWatch, or from a CSV file.\n" +
			"That needs the column queued, and either started and finished, or duration, minutes or seconds.",
		Example: "  macwarden plan capacity ci\n  macwarden plan capacity ci --jobs builds.csv --html capacity.html",
		Args:    arguments("one group name", 1, 1),
		RunE: func(command *cobra.Command, args []string) error {
			request := plan.CapacityRequest{Group: args[0], Period: since.value.D()}
			switch {
			case since.set && jobs != "":
				return fleet.Errorf(fleet.InvalidInput, "--since is for the queue in CloudWatch. With --jobs, the period is that of the file.")
			case request.Period < time.Hour || request.Period > plan.QueueHistory:
				return fleet.Errorf(fleet.InvalidInput, "--since is %s: it must be from 1h to 15d, which is how long CloudWatch keeps each minute.", since.value)
			case jobs != "":
				request.Jobs = func(zone *time.Location) (replay.Demand, error) { return readJobs(jobs, zone) }
			}
			if err := a.checkFiles(jobs, page); err != nil {
				return err
			}
			c, err := a.Connect(command.Context())
			if err != nil {
				return err
			}
			comparison, err := plan.OfCapacity(command.Context(), c, request)
			if err != nil {
				return err
			}
			if err := a.writePage(page, report.CapacityPage(comparison)); err != nil {
				return err
			}
			return answer(a, comparison, func(screen report.Screen) { screen.Capacity(comparison) })
		},
	}
	flags := command.Flags()
	flags.StringVar(&jobs, "jobs", "", "a CSV file of builds, in place of the queue in CloudWatch")
	flags.Var(&since, "since", "how much of the queue's past to replay, up to 15d")
	addPage(flags, &page)
	return command
}

func readJobs(path string, zone *time.Location) (demand replay.Demand, _ error) {
	data, err := textfile.Read(path, replay.MostBytes)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	switch {
	case errors.Is(err, textfile.ErrTooLarge):
		return demand, fleet.Errorf(fleet.InvalidInput, "%s is larger than %d MiB. Give a shorter period, or fewer columns.", path, replay.MostBytes>>20)
	case err == nil:
		demand, err = replay.ReadCSV(data, zone)
	}
	if err != nil {
		return demand, fleet.Errorf(fleet.InvalidInput, "%s: %v.", path, err)
	}
	return demand, nil
}
