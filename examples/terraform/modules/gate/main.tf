# Makes the replacement of an aws_instance wait for its Dedicated Host.
#
# Terraform destroys an instance before whatever it depends on, and creates it
# after. So when both are replaced, this runs in between: after the old Mac has
# gone, and before the new one is launched.

variable "host_id" {
  description = "The Dedicated Host that the instance is launched on."
  type        = string
}

variable "triggers" {
  description = "Every value whose change replaces the instance, such as its AMI."
  type        = list(string)
}

variable "adopt" {
  description = "Set this for the one apply that adds the gate to a running Mac, whose host will not become free."
  type        = bool
  default     = false
}

variable "every_apply" {
  description = "Run in each apply, so that a -replace of the instance alone waits too. No plan is then empty."
  type        = bool
  default     = false
}

variable "timeout" {
  description = "How long to wait for the host."
  type        = string
  default     = "6h"
}

variable "settle" {
  description = "How long the host must stay ready."
  type        = string
  default     = "3m"
}

variable "poll" {
  description = "How often to look."
  type        = string
  default     = "15s"
}

variable "environment" {
  description = "For the macwarden command, which does not see the provider's settings: AWS_REGION, AWS_PROFILE."
  type        = map(string)
  default     = {}
}

resource "terraform_data" "wait" {
  # By this, macwarden plan terraform knows that the host is waited for.
  input            = { macwarden_gate = var.host_id }
  triggers_replace = [var.host_id, var.triggers, var.every_apply ? timestamp() : ""]

  provisioner "local-exec" {
    # With the command as its own interpreter, no value passes through a shell.
    interpreter = [
      "macwarden", "wait", "--engine=local", "--unless-running=${var.adopt || var.every_apply}",
      "--timeout=${var.timeout}", "--settle=${var.settle}", "--poll=${var.poll}", "--",
    ]
    command     = var.host_id
    environment = var.environment
  }
}
