# A Mac that Terraform replaces in one apply, however long its host is scrubbed.
# To replace it with nothing changed:
#
#   tofu apply -replace=aws_instance.mac -replace=module.gate.terraform_data.wait
#
# With every_apply, -replace=aws_instance.mac is enough.

terraform {
  required_providers {
    aws = { source = "registry.terraform.io/hashicorp/aws" }
  }
}

variable "host_id" {
  type = string
}

variable "ami" {
  type = string
}

variable "instance_type" {
  type    = string
  default = "mac2.metal"
}

variable "every_apply" {
  type    = bool
  default = false
}

variable "poll" {
  type    = string
  default = "15s"
}

variable "settle" {
  type    = string
  default = "3m"
}

module "gate" {
  source      = "../modules/gate"
  host_id     = var.host_id
  triggers    = [var.ami]
  every_apply = var.every_apply
  poll        = var.poll
  settle      = var.settle
}

resource "aws_instance" "mac" {
  ami           = var.ami
  instance_type = var.instance_type
  host_id       = var.host_id
  tenancy       = "host"

  depends_on = [module.gate]
}

module "host" {
  source  = "../modules/host"
  host_id = aws_instance.mac.host_id

  depends_on = [aws_instance.mac]
}

output "instance_id" {
  value = aws_instance.mac.id
}

output "host_state" {
  value = module.host.state
}

output "host_readiness" {
  value = module.host.readiness
}
