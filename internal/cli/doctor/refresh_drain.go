package doctor

import (
	"context"

	"github.com/macwarden/macwarden/documents"
	"github.com/macwarden/macwarden/internal/adopt"
	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/wording"
)

func (r *nextRefresh) agents(ctx context.Context) Finding {
	if len(r.target.Documents()) == 0 {
		return ok("The group names no SSM document, so it needs no agent.")
	}
	switch healthy, unreachable, err := r.target.Agents(ctx, r.Client); {
	case err != nil:
		return notChecked("The SSM agents", err, "ssm:DescribeInstanceInformation")
	case len(unreachable) > 0:
		return fail(adopt.AgentRemedy, "SSM cannot reach %s, so no drain or ready check can run there.", fleet.List(unreachable))
	case healthy == 0:
		return warn("run this again once one does", "They could not be checked, since no member passes its status checks.")
	default:
		return ok("SSM reaches every healthy member, %d in all.", healthy)
	}
}

func (r *nextRefresh) drain(ctx context.Context) Finding {
	t := r.target
	var findings []Finding
	for _, name := range t.Documents() {
		create := "correct the document, or name another with: " + r.adoptCommand() + " --drain DOCUMENT"
		if _, ours := documents.Named(name); ours {
			create = "deploy the stack, which brings it, or create it from: macwarden document " + name
		}
		if obstacle, err := r.Cloud.DocumentObstacle(ctx, name); err != nil {
			findings = append(findings, notChecked("The SSM document "+name, err, "ssm:DescribeDocument"))
		} else if obstacle != "" {
			findings = append(findings, fail(create, "The SSM document %q %s.", name, obstacle))
		}
		if r.Deployed() && !r.Config.AllowsDocument(name) {
			findings = append(findings, fail(r.adoptCommand()+" --save macwarden.yaml, and then "+deployAgain, "The stack may not run %q, which allow.documents lacks.", name))
		}
	}
	var unprotected []fleet.InstanceID
	for _, instance := range t.Instances {
		named := fleet.DocumentsOf(t.Group.Tags, instance.Tags)
		if named.Drain == "" {
			unprotected = append(unprotected, instance.ID)
		}
		if problem := named.Check(); problem != nil {
			findings = append(findings, fail(wording.Text(problem.Remedy), "%s", problem.Message))
		}
	}
	choose := r.adoptCommand() + " --agent " + documents.AgentChoices + ", or --drain DOCUMENT"
	switch missing := t.MissingHooks(); {
	case t.Drain() == "" && len(unprotected) == len(t.Instances):
		findings = append(findings, warn(choose, "The group has no drain, so builds are not protected."))
	case len(unprotected) > 0:
		findings = append(findings, warn(choose, "Builds are not protected on %s, for which no drain is named.", fleet.List(unprotected)))
	case r.Deployed() && len(missing) > 0:
		findings = append(findings, warn(r.adoptCommand(), "A refresh drains, but the group lacks %s, so its own launches and scale-ins do not wait.", fleet.List(missing)))
	case r.Deployed():
		findings = append(findings, ok("The stack may run %s, and both hooks are there.", fleet.List(t.Documents())))
	default:
		findings = append(findings, ok("SSM has %s. With no stack, only a refresh drains.", fleet.List(t.Documents())))
	}
	return worst(findings...)
}
