package provider

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-log/tflog"

	"github.com/macwarden/macwarden/internal/client"
	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/advice"
	"github.com/macwarden/macwarden/internal/fleet/capacity"
	"github.com/macwarden/macwarden/internal/fleet/operation"
)

// A session is what one run of Terraform has configured. Terraform calls it for several resources at once.
type session struct {
	env         client.Environment
	getenv      func(string) string
	defaultTags fleet.Tags
	// unresolved is set while the provider block has values that only the apply will know.
	unresolved bool
	// created holds the names of the Macs that this run has begun to create.
	created sync.Map
}

func (s *session) environment(ctx context.Context) client.Environment {
	env := s.env
	env.Say, env.Warn, env.Word = func(text string) { tflog.Info(ctx, text) }, func(text string) { tflog.Warn(ctx, text) }, words
	return env
}

// connect gives each call a client of its own, since one is for a single goroutine.
func (s *session) connect(ctx context.Context) (*client.Client, error) {
	if s.unresolved {
		return nil, fleet.Errorf(fleet.InvalidInput, "The provider block has values that are not known until the apply, so AWS cannot be asked. First apply what they come from, with -target.")
	}
	return s.environment(ctx).Connect(ctx)
}

// options run an operation with no question asked: the plan has been approved.
func options(ctx context.Context, timing func(*fleet.Timing)) client.Options {
	return client.Options{
		Timing:  timing,
		Confirm: func(context.Context, client.Plan) error { return nil },
		Watch:   func(op operation.Operation) client.Progress { return &progress{ctx, op.Head().Logged} },
	}
}

// progress goes to Terraform's log, since a provider cannot write to the terminal.
type progress struct {
	ctx   context.Context
	shown int
}

func (p *progress) Show(op operation.Operation) {
	for _, entry := range op.Head().LogSince(p.shown) {
		p.Say(entry.Text)
	}
	p.shown = op.Head().Logged
}

func (p *progress) Say(text string) { tflog.Info(p.ctx, text) }
func (*progress) Close()            {}

// failed reports an error, if there is one.
func failed(diagnostics *diag.Diagnostics, what string, err error) bool {
	if err != nil {
		problem := client.Explain(err)
		diagnostics.AddError(fmt.Sprintf("%s (%s)", what, problem.Code), words(problem.Advice()))
	}
	return err != nil
}

// foresee reports what the checks of a plan have met. A refusal is only a warning,
// since another resource of the same apply may cure it: by freeing a host, say.
func foresee(diagnostics *diag.Diagnostics, subject string, err error) bool {
	if problem, refused := fleet.AsError(err); refused {
		cause := *problem
		cause.Unchanged = false
		diagnostics.AddWarning(fmt.Sprintf("As things stand, the apply will fail for %s (%s)", subject, problem.Code), words(cause.Advice()))
		return true
	}
	return failed(diagnostics, "The change of "+subject+" could not be planned", err)
}

// passOn gives the warnings of operations that have ended.
func passOn(diagnostics *diag.Diagnostics, summaries ...operation.Summary) {
	for _, summary := range summaries {
		notes := slices.Clone(summary.Warnings)
		if bill := capacity.BillFor(summary.NewHosts); bill != "" && summary.Error == nil {
			notes = append(notes, bill)
		}
		if len(summary.IdleHosts) > 0 {
			notes = append(notes, stillBilled(summary.IdleHosts...))
		}
		if len(notes) > 0 {
			diagnostics.AddWarning(fmt.Sprintf("About operation %s on %s", summary.ID, summary.Target), strings.Join(notes, "\n"))
		}
	}
}

func stillBilled(hosts ...fleet.HostID) string {
	return words(advice.New("Left empty, and still billed: %s. To let go of what you do not need: %s %s", fleet.List(hosts), advice.On(advice.ReleaseHosts, hosts...), advice.WhenAllowed))
}

// recordsAtRisk is a sentence for the plan of an operation whose record would go with a CI runner.
func (s *session) recordsAtRisk(c *client.Client) string {
	if c.StateFolder == "" || !client.InCI(s.getenv) {
		return ""
	}
	return fmt.Sprintf("This is CI, and what it takes to finish an interrupted change is kept only in %s. Set table in the provider block, point MACWARDEN_STATE_DIR at lasting storage, or deploy the stack.", c.StateFolder)
}
