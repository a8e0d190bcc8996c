# A group of Macs on hosts with auto-placement. A new AMI is rolled out behind a canary.

terraform {
  required_providers {
    aws       = { source = "registry.terraform.io/hashicorp/aws" }
    macwarden = { source = "registry.terraform.io/macwarden/macwarden" }
  }
}

variable "vpc_id" {
  type = string
}

variable "ami" {
  type = string
}

data "macwarden_offerings" "mac" {
  instance_types = ["mac2.metal"]
  vpc_id         = var.vpc_id
}

resource "aws_launch_template" "ci" {
  name          = "ci-macs"
  image_id      = var.ami
  instance_type = "mac2.metal"

  placement {
    tenancy = "host"
  }
}

resource "aws_autoscaling_group" "ci" {
  name                = "ci"
  min_size            = 2
  max_size            = 2
  vpc_zone_identifier = data.macwarden_offerings.mac.subnet_ids

  launch_template {
    id      = aws_launch_template.ci.id
    version = aws_launch_template.ci.latest_version
  }

  # The rollout gives the group each new version, once its canary has passed.
  lifecycle {
    ignore_changes = [launch_template]
  }
}

resource "macwarden_refresh" "ci" {
  group_name              = aws_autoscaling_group.ci.name
  launch_template_version = aws_launch_template.ci.latest_version
  min_healthy             = 50
  canary                  = 1
}
