package report

import "github.com/macwarden/macwarden/internal/adopt"

// The lines hold no text of the user's, so nothing in them needs quoting.
const (
	terraformProvider = `provider "aws" {
  # Otherwise each apply removes macwarden's tags.
  ignore_tags {
    key_prefixes = ["macwarden:"]
  }
}
`
	terraformGroup = `
resource "aws_autoscaling_group" "yours" {
  # Have no instance_refresh block: it terminates Macs without waiting for scrubs.
  lifecycle {
    # A refresh changes these while it runs, and then gives them back.
    ignore_changes = [desired_capacity, suspended_processes]
  }
}
`
	terraformInstance = `
resource "aws_instance" "yours" {
  lifecycle {
    # A swap changes the image, for which Terraform would replace the Mac.
    ignore_changes = [ami]
  }
}
`
)

// TerraformLines are those that keep Terraform from undoing macwarden's work. They are empty for a target that it does not own.
func TerraformLines(p *adopt.Plan) string {
	switch {
	case p.Owner.Tool != adopt.Terraform:
		return ""
	case p.Target.Kind == adopt.Group:
		return terraformProvider + terraformGroup
	}
	return terraformProvider + terraformInstance
}

func (s Screen) owner(p *adopt.Plan) {
	group, sign := p.Target.Kind == adopt.Group, Clean(p.Owner.Sign)
	switch p.Owner.Tool {
	case adopt.Terraform:
		s.Say(Plain, "Terraform seems to own it: %s. Add these lines to your own blocks before the next apply:\n\n%s", sign, TerraformLines(p))
		s.Say(Plain, "Remove any macwarden: tag from your Terraform files, or it shows as a change in every plan.")
		if group {
			s.Say(Plain, "Change the image in Terraform, and then refresh without --image, which would add a template version of its own.\n"+
				"Do not apply during a refresh, which may change min_size, max_size and the template's version until it ends. The hooks cause no drift.")
		}
		s.Say(Plain, "")
	case adopt.CloudFormation:
		s.Say(Plain, "CloudFormation owns it: %s. Drift detection may report the new tags and hooks, and an update may remove them; adopt it again afterwards.", sign)
		if group {
			s.Say(Plain, "Give the group no UpdatePolicy, which terminates Macs without waiting for scrubs. Change the image in your template, and then refresh without --image.")
		}
		s.Say(Plain, "")
	default:
		s.Say(Plain, "If Terraform owns it, add --terraform for the lines that avoid drift.")
	}
}
