# A Mac whose AMI changes in about 15 minutes, and whose id does not.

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

variable "poll" {
  type    = string
  default = "15s"
}

provider "aws" {
  # macwarden's notes on an instance are not drift.
  ignore_tags {
    keys = ["macwarden:operation", "macwarden:image", "macwarden:drained"]
  }
}

resource "aws_instance" "mac" {
  ami           = var.ami
  instance_type = var.instance_type
  host_id       = var.host_id
  tenancy       = "host"

  lifecycle {
    ignore_changes = [ami]
  }
}

module "swap" {
  source   = "../modules/swap"
  instance = aws_instance.mac
  ami      = var.ami
  poll     = var.poll
}

output "instance_id" {
  value = aws_instance.mac.id
}
