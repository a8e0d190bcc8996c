# A group of Macs as Terraform alone refreshes it, over every subnet there is.

terraform {
  required_providers {
    aws = { source = "registry.terraform.io/hashicorp/aws" }
  }
}

variable "key_name" {
  type = string
}

data "aws_subnets" "all" {}

data "aws_ami_ids" "amazon" {
  owners = ["amazon"]
}

resource "aws_launch_template" "ci" {
  image_id      = sort(data.aws_ami_ids.amazon.ids)[0]
  instance_type = "mac2.metal"
  key_name      = var.key_name
}

resource "aws_autoscaling_group" "ci" {
  name                      = "ci"
  min_size                  = 0
  max_size                  = 2
  vpc_zone_identifier       = data.aws_subnets.all.ids
  wait_for_capacity_timeout = "0"

  launch_template {
    id      = aws_launch_template.ci.id
    version = aws_launch_template.ci.latest_version
  }

  instance_refresh {
    strategy = "Rolling"
  }
}
