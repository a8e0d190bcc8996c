# Changes a running Mac's AMI by replacing its root volume: no scrub, and the
# same instance id, so Terraform's state stays true. The instance must have
# ignore_changes = [ami], or Terraform replaces it first.

variable "instance" {
  description = "The aws_instance."
  type        = object({ id = string, ami = string })
}

variable "ami" {
  description = "The AMI that it should run."
  type        = string
}

variable "delete_root" {
  description = "Delete the old root volume, which is otherwise kept, tagged macwarden:retired, and billed."
  type        = bool
  default     = false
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

locals {
  # Only a swap: any other strategy would change the instance's id behind Terraform's back.
  swap = ["macwarden", "relaunch", "--engine=local", "--strategy=swap", "--image=${var.ami}", "--delete-root=${var.delete_root}", "--poll=${var.poll}", "--yes", "--"]
}

resource "terraform_data" "swap" {
  # By this, macwarden plan terraform knows of the reboot.
  input            = { macwarden_swap = var.instance.id, from = var.instance.ami, to = var.ami }
  triggers_replace = [var.instance.id, var.ami]

  provisioner "local-exec" {
    # A swap to the AMI that it already runs would reset its disk.
    interpreter = var.instance.ami == var.ami ? ["macwarden", "status", "--"] : local.swap
    command     = var.instance.id
    environment = var.environment
  }

  lifecycle {
    ignore_changes = [input]
  }
}
