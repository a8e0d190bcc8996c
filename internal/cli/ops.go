package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/macwarden/macwarden/internal/cli/report"
	"github.com/macwarden/macwarden/internal/client"
	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/store"
	"github.com/macwarden/macwarden/internal/wording"
)

func (a *app) opsCommand() *cobra.Command {
	return parent("ops", "List, show, approve, resume and cancel operations", a.opsListCommand(), a.opsShowCommand(), a.opsApproveCommand(), a.opsResumeCommand(), a.opsCancelCommand())
}

func (a *app) opsListCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "list",
		Short: "List operations, newest first",
		Args:  noArguments,
		RunE: func(command *cobra.Command, _ []string) error {
			views, unreadable, err := a.List(command.Context())
			if err != nil {
				return err
			}
			for i := range views {
				views[i].Summary = wording.Summary(views[i].Summary)
			}
			for _, record := range unreadable {
				a.Stderr.Say(report.Caution, "One record is not listed. %s", explain(record).Message)
			}
			return answer(a, struct {
				Operations []client.View `json:"operations"`
				Unreadable store.Skipped `json:"unreadable,omitempty"`
			}{views, unreadable}, func(screen report.Screen) {
				var rows [][]report.Cell
				for _, v := range views {
					detail := v.Phase.Activity()
					switch {
					case v.Error != nil:
						detail = string(v.Error.Code)
					case v.AwaitedApproval() != nil:
						detail = "needs approval"
					case v.Parent != "" && detail == "":
						detail = "part of " + string(v.Parent)
					}
					rows = append(rows, append(report.Cells(string(v.ID), string(v.Kind), v.Target, string(v.Strategy), string(v.Engine), fleet.Moment(v.Started)), report.StatusCell(v), report.Cell{Text: detail}))
				}
				if len(rows) > 0 {
					screen.Table("", []string{"OPERATION", "KIND", "TARGET", "STRATEGY", "ENGINE", "STARTED", "STATUS", "DETAIL"}, rows)
				} else if len(unreadable) == 0 {
					screen.Say(report.Plain, "No operations.")
				}
			})
		},
	}
}

func (a *app) opsShowCommand() *cobra.Command {
	var follow bool
	var page string
	command := &cobra.Command{
		Use:   "show OPERATION",
		Short: "Show an operation and its log",
		Args:  arguments("one operation id", 1, 1),
		RunE: func(command *cobra.Command, args []string) error {
			ctx := command.Context()
			record, err := a.Find(ctx, fleet.OperationID(args[0]))
			if err != nil {
				return err
			}
			view, err := viewOf(ctx, record)
			if err != nil {
				return err
			}
			if follow && !view.Interrupted {
				op, err := record.Wait(ctx, report.NewProgress(a.Stderr, a.Clock, record.Operation).FromTheStart())
				if err == nil {
					err = a.writePage(page, report.OperationPage(op, client.View{Summary: wording.Summary(op.Summary())}, a.Clock.Now()))
				}
				return a.conclude(op, err)
			}
			if err := a.writePage(page, report.OperationPage(record.Operation, view, a.Clock.Now())); err != nil {
				return err
			}
			view.Log = record.Head().Log
			return answer(a, view, func(screen report.Screen) { screen.Operation(view) })
		},
	}
	addPage(command.Flags(), &page)
	command.Flags().BoolVar(&follow, "follow", false, "stay until the operation ends, and exit as its command would")
	return command
}

func viewOf(ctx context.Context, record *client.Record) (client.View, error) {
	view, err := record.View(ctx)
	view.Summary = wording.Summary(view.Summary)
	return view, err
}
