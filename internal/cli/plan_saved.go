package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/pflag"

	"github.com/macwarden/macwarden/internal/client"
	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/operation"
	"github.com/macwarden/macwarden/internal/plan"
	"github.com/macwarden/macwarden/internal/sim/snapshot"
)

func addFrom(flags *pflag.FlagSet, folder *string) {
	flags.StringVar(folder, "from", "", "work offline, from the AWS CLI's output in this folder; says what to save there")
}

func loadSaved(ctx context.Context, folder string, subject snapshot.Subject) (*snapshot.Snapshot, error) {
	taken, err := snapshot.Load(ctx, folder, subject, fleet.ShellWord)
	if problem, ok := errors.AsType[*snapshot.FolderError](err); ok {
		return nil, fleet.Errorf(fleet.InvalidInput, "%s", problem)
	}
	return taken, err
}

func (a *app) planSaved(ctx context.Context, draft operation.Operation, options client.Options, planning planFlags) (*plan.Plan, error) {
	taken, err := loadSaved(ctx, planning.from, plan.SubjectOf(draft))
	if err != nil {
		return nil, err
	}
	rehearsing, done := a.planOptions(planning.drainTakes.value)
	defer done()
	return plan.OfSaved(ctx, a.Environment, taken, draft, options, rehearsing)
}

// savedStatus is status for saved files.
func (a *app) savedStatus(ctx context.Context, folder string, of client.Subject) (status *client.Status, err error) {
	if err := a.checkFiles(folder); err != nil {
		return nil, err
	}
	if len(of.Groups) > 1 {
		return nil, fleet.Errorf(fleet.InvalidInput, "--from shows one group at a time, and %d are named.", len(of.Groups))
	}
	taken, err := loadSaved(ctx, folder, snapshot.Subject{Shown: fleet.Strings(of.Instances), Group: strings.Join(of.Groups, "")})
	if err != nil {
		return nil, err
	}
	if status, err = plan.SavedStatus(ctx, a.Environment, taken, of); err != nil {
		return nil, err
	}
	status.Region = folder
	if zones := taken.Zones(); len(zones) > 0 {
		status.Region = zones[0][:len(zones[0])-1]
	}
	for _, gap := range taken.Gaps {
		a.Stderr.Assumption(plan.Assumption(gap))
	}
	return status, nil
}
