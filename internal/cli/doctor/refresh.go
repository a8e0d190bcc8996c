package doctor

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/macwarden/macwarden/internal/adopt"
	"github.com/macwarden/macwarden/internal/client"
	"github.com/macwarden/macwarden/internal/cloud"
	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/rollout/asg"
	"github.com/macwarden/macwarden/internal/wording"
)

// A nextRefresh is a refresh that someone is thinking of, with all that its checks read.
type nextRefresh struct {
	doctor
	op     *asg.Operation
	target adopt.Target
	setup  fleet.Setup
	survey asg.Survey
	// supposed is set if the members are up to date, so that the question is of a future image like the present one.
	supposed bool
	// refresh is the plan as if permissions and licences were in order, and refusal why there is none.
	refresh *asg.Refresh
	refusal *fleet.Error
}

// ExamineRefresh says whether a refresh would work. Its own checks stop at the first
// obstacle, so each subject is also looked at alone, and has one finding.
func ExamineRefresh(ctx context.Context, env client.Environment, op *asg.Operation) []Finding {
	d, findings := connect(ctx, env)
	if d.Client == nil {
		return findings
	}
	if d.Deployed() {
		findings = append(findings, d.examineStack(ctx)...)
	}
	r := &nextRefresh{doctor: d, op: op}
	if err := r.read(ctx); err != nil {
		return append(findings, r.failure("refresh", err))
	}
	for _, subject := range []struct {
		check   string
		examine func(context.Context) Finding
	}{
		{"permissions", r.permissions}, {"licences", r.licences}, {"service-linked-roles", r.linkedRoles}, {"key-policy", r.keyPolicy},
		{"ssm-agents", r.agents}, {"drain", r.drain}, {"firmware", r.firmware}, {"host-quota", r.hostQuota}, {"room", r.room},
	} {
		finding := subject.examine(ctx)
		finding.Check = subject.check
		findings = append(findings, finding)
	}
	return append(findings, r.verdict(ctx, findings))
}

func (r *nextRefresh) read(ctx context.Context) (err error) {
	if err = r.Identify(ctx, r.op, client.Options{Timing: func(*fleet.Timing) {}}); err != nil {
		return err
	}
	// The sizes and protection of a group that is being refreshed are not its own.
	if err = r.Held(ctx, r.op); err != nil {
		return err
	}
	if r.target, err = adopt.Read(ctx, r.Client, r.op.Target); err != nil {
		return err
	}
	group := r.target.Group
	if group.Unsupported != "" {
		return group.Refusal()
	}
	unconfined := r.Checks.Unconfined()
	if r.setup, err = unconfined.Setup(ctx, r.op.Refresh.Request, group); err != nil {
		return err
	}
	if _, err = unconfined.Image(ctx, r.setup.Image); err != nil {
		return err
	}
	if r.survey, err = unconfined.SurveyGroup(ctx, r.op, group, r.setup); err != nil {
		return err
	}
	if r.refresh, r.refusal = r.planLicensed(r.op); r.refusal == nil && r.refresh.Idle() && len(r.refresh.Ignored) == 0 {
		r.supposed, r.op.Refresh.Request.NoSkipMatching = true, true
		r.refresh, r.refusal = r.planLicensed(r.op)
	}
	return nil
}

// planLicensed plans as if the licences were in order, so that a fault there hides no other.
func (r *nextRefresh) planLicensed(op *asg.Operation) (*asg.Refresh, *fleet.Error) {
	survey := r.survey
	survey.ResourceGroup.NoLicence = true
	return asg.Plan(op, r.setup, survey, r.Clock.Now())
}

// verdict runs the refresh's own checks, and sums up.
func (r *nextRefresh) verdict(ctx context.Context, findings []Finding) Finding {
	const check = "refresh"
	var failed []string
	for _, finding := range findings {
		if finding.Verdict == Fail {
			failed = append(failed, finding.Check)
		}
	}
	fixFirst := "correct what failed under " + fleet.List(failed) + ", and run this again"
	plan, err := r.Plan(ctx, r.op, client.Options{Timing: func(*fleet.Timing) {}})
	switch {
	case err != nil:
		finding := r.failure(check, err)
		if finding.Detail = "It would be refused. " + finding.Detail; len(failed) > 0 {
			finding.Fix = fixFirst
		}
		return finding
	case len(failed) > 0:
		return Finding{check, Fail, "It would begin, but it or the group's next launch could then fail.", fixFirst}
	case plan.Refresh.Total == 0:
		return Finding{Check: check, Verdict: OK, Detail: "It would have no member to change."}
	}
	members := fleet.Count(plan.Refresh.Total, "member")
	detail := fmt.Sprintf("It would bring %s to %s by %s, because %s.", members, r.setup.Image, plan.Strategy(), plan.Refresh.Because)
	if r.supposed {
		detail = fmt.Sprintf("The members are up to date. A new image like %s would reach %s by %s; name it with --image to be sure.", r.setup.Image, members, plan.Strategy())
	}
	return Finding{Check: check, Verdict: OK, Detail: detail}
}

// failure takes a finding's fix from an error's remedy.
func (r *nextRefresh) failure(check string, err error) Finding {
	if refusal, refused := cloud.AsRefusal(err); refused && refusal.Kind == fleet.Forbidden {
		return Finding{check, Fail, refusal.Error() + ".", grantPolicy}
	}
	cause := *client.Explain(err)
	fix := "correct that, and run this again"
	if cause.Remedy != nil {
		fix, cause.Remedy = wording.Text(cause.Remedy), nil
	}
	return Finding{check, Fail, explain(&cause), fix}
}

const fixRefusal = "correct what the refresh is refused for, and run this again"

const grantPolicy = "grant it; macwarden doctor --policy prints all that a local user needs"

func ok(format string, args ...any) Finding {
	return Finding{Verdict: OK, Detail: fmt.Sprintf(format, args...)}
}

func warn(fix, format string, args ...any) Finding {
	return Finding{Verdict: Warn, Detail: fmt.Sprintf(format, args...), Fix: fix}
}

func fail(fix, format string, args ...any) Finding {
	return Finding{Verdict: Fail, Detail: fmt.Sprintf(format, args...), Fix: fix}
}

// notChecked is for a subject that could not be read.
func notChecked(what string, err error, actions string) Finding {
	if refusal, refused := errors.AsType[*fleet.Refusal](err); refused {
		return warn("grant "+actions, "%s could not be checked: %s.", what, refusal)
	}
	return unchecked("", what, err, actions)
}

// worst sums up a subject's findings as one: the gravest of them, joined.
func worst(findings ...Finding) (sum Finding) {
	rank := map[Verdict]int{OK: 1, Warn: 2, Fail: 3}
	for _, finding := range findings {
		switch {
		case rank[finding.Verdict] > rank[sum.Verdict]:
			sum = finding
		case finding.Verdict == sum.Verdict:
			if sum.Detail += " " + finding.Detail; !strings.Contains(sum.Fix, finding.Fix) {
				sum.Fix += "; " + finding.Fix
			}
		}
	}
	return sum
}

// deployAgain is true of each way to deploy.
const deployAgain = "deploy again (macwarden stack deploy, terraform apply or cdk deploy)"

// adoptCommand is the command line that adopts the group.
func (r *nextRefresh) adoptCommand() string { return "macwarden adopt " + fleet.ShellWord(r.op.Target) }
