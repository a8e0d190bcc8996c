package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/macwarden/macwarden/internal/cli/report"
	"github.com/macwarden/macwarden/internal/client"
	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/operation"
)

func (a *app) opsCancelCommand() *cobra.Command {
	var flags operationFlags
	var rollBack bool
	command := &cobra.Command{
		Use:   "cancel OPERATION",
		Short: "Stop an operation, or with --rollback undo it",
		Long: "Cancel begins nothing new, finishes the Macs that are being changed, and puts back the settings that the\n" +
			"operation had changed for its own sake. With --rollback it also changes back every Mac that was changed.",
		Example: "  macwarden ops cancel 7f3k2m9q4x --rollback",
		Args:    arguments("one operation id", 1, 1),
		RunE: a.steering(func(ctx context.Context, record *client.Record) (operation.Operation, error) {
			return record.Cancel(ctx, rollBack, a.options(nil, &flags))
		}),
	}
	command.Flags().BoolVar(&rollBack, "rollback", false, "also undo what it has changed, within the same floor and with the same drains")
	command.Flags().BoolVar(&flags.detach, "detach", false, "return without waiting for it to end")
	return command
}

func (a *app) opsApproveCommand() *cobra.Command {
	var gate int
	command := &cobra.Command{
		Use:   "approve OPERATION",
		Short: "Let a refresh that was started with --hold go on",
		Long: "Approve lets a refresh through the gate at which it waits: its canary, or a checkpoint. Approving twice is harmless.\n" +
			"If the refresh ran in a command that has since ended, this command carries it on.",
		Example: "  macwarden ops approve 7f3k2m9q4x",
		Args:    arguments("one operation id", 1, 1),
		RunE: a.steering(func(ctx context.Context, record *client.Record) (operation.Operation, error) {
			op, err := record.Approve(ctx, gate, a.options(nil, &operationFlags{}))
			if err == nil && record.Head().Running() && op.Head().Error != nil {
				err = op.Head().Error
			}
			return op, err
		}),
	}
	command.Flags().IntVar(&gate, "gate", 0, "approve only this gate, counted from 1, and not one that the refresh has reached since")
	return command
}

// steering is the body of a command that asks something of an operation, and shows where that then stands.
func (a *app) steering(ask func(context.Context, *client.Record) (operation.Operation, error)) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		ctx := command.Context()
		record, err := a.Find(ctx, fleet.OperationID(args[0]))
		if err != nil {
			return err
		}
		if record.Operation, err = ask(ctx, record); err != nil {
			return a.conclude(record.Operation, err)
		}
		view, err := viewOf(ctx, record)
		if err != nil {
			return err
		}
		return answer(a, view, func(screen report.Screen) { screen.Operation(view) })
	}
}
