// Package doctor checks that macwarden could do its work in an account, and says
// how to fix what would stop it. It changes nothing.
package doctor

import (
	"context"
	"fmt"
	"strings"

	"github.com/macwarden/macwarden/internal/client"
	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/store"
	"github.com/macwarden/macwarden/internal/wording"
)

type doctor struct{ *client.Client }

// Examine checks some instances, or with none all that concerns macwarden.
func Examine(ctx context.Context, env client.Environment, ids []fleet.InstanceID) []Finding {
	return append(examineAccount(ctx, env, ids), examineStateFolder(ctx, env)...)
}

// connect finds the account and the engine. If it cannot, the doctor has no client, and the last finding says why.
func connect(ctx context.Context, env client.Environment) (doctor, []Finding) {
	failure := func(check string, err error) Finding {
		return Finding{Check: check, Verdict: Fail, Detail: explain(err)}
	}
	local, err := env.On(client.Local).Connect(ctx)
	if err != nil {
		return doctor{}, []Finding{failure("configuration", err)}
	}
	caller, err := local.Cloud.Caller(ctx)
	if err != nil {
		return doctor{}, []Finding{failure("credentials", err)}
	}
	findings := []Finding{{Check: "credentials", Verdict: OK, Detail: fmt.Sprintf("%s in %s.", caller.ARN, local.Cloud.Region)}}
	c, err := env.Connect(ctx)
	if err != nil {
		return doctor{}, append(findings, failure("stack", err))
	}
	return doctor{c}, findings
}

func examineAccount(ctx context.Context, env client.Environment, ids []fleet.InstanceID) []Finding {
	d, findings := connect(ctx, env)
	if d.Client == nil {
		return findings
	}
	embedded := func(place string) Finding {
		return Finding{Check: "stack", Verdict: OK, Detail: "None is in use. Operations run in the command, with records in " + place + "."}
	}
	switch {
	case d.Deployed():
		findings = append(findings, examineRecords(ctx, d.Store, "the table "+d.Stack.Table)...)
	case d.Table != "":
		findings = append(append(findings, embedded("the table "+d.Table)), examineRecords(ctx, d.Store, "the table "+d.Table)...)
	default:
		findings = append(findings, embedded(d.StateFolder))
	}
	if findings = append(findings, d.examineInstances(ctx, ids)...); len(ids) > 0 {
		return findings
	}
	if d.Deployed() {
		findings = append(findings, d.examineGroups(ctx)...)
	}
	return append(findings, d.examineLaunches(ctx)...)
}

// examineStateFolder needs no AWS, so it is done whatever the other checks find.
func examineStateFolder(ctx context.Context, env client.Environment) []Finding {
	if env.Engine == client.AWS {
		return nil
	}
	state, where, err := env.State()
	if err != nil {
		return []Finding{{Check: "records", Verdict: Fail, Detail: explain(err)}}
	}
	findings := examineRecords(ctx, store.New(state), where)
	if folder, onDisk := state.(*store.Dir); onDisk {
		if err := folder.CheckWritable(); err != nil {
			findings = append(findings, Finding{
				Check: "records", Verdict: Warn, Detail: fleet.Capital(explain(err)) + " The local engine can show records, and change nothing.",
				Fix: "make it writable, or set MACWARDEN_STATE_DIR to another",
			})
		}
	}
	return findings
}

// A Verdict is how a check came out.
type Verdict string

// The verdicts.
const (
	OK   Verdict = "ok"
	Warn Verdict = "warn"
	Fail Verdict = "fail"
)

// A Finding is the result of one of doctor's checks.
type Finding struct {
	Check   string  `json:"check"`
	Verdict Verdict `json:"verdict"`
	Detail  string  `json:"detail"`
	Fix     string  `json:"fix,omitempty"`
}

func unreadable(check string, err error) []Finding {
	return []Finding{{check, Fail, explain(err), "grant the policy in docs/reference/iam.md; macwarden doctor --policy prints a local user's"}}
}

// explain gives one line, for a cell of a table.
func explain(err error) string {
	return strings.ReplaceAll(wording.Text(client.Explain(err).Advice()), "\n", " ")
}

// orOK gives the findings of a check or, if it has none, says what it found to be well.
func orOK(findings []Finding, check, detail string) []Finding {
	if len(findings) > 0 {
		return findings
	}
	return []Finding{{Check: check, Verdict: OK, Detail: detail}}
}
