# Only planned. Each address that has "lacking" in it is in a zone with no Macs.

terraform {
  required_providers {
    aws = { source = "registry.terraform.io/hashicorp/aws" }
  }
}

provider "aws" {
  alias  = "europe"
  region = "eu-west-1"
}

module "net" {
  source = "./net"
}

resource "aws_ec2_host" "elsewhere" {
  provider          = aws.europe
  instance_family   = "mac2"
  availability_zone = "eu-west-1a"
}

resource "aws_launch_template" "pool" {
  for_each      = { linux = "m5.large", lacking = "mac2.metal" }
  instance_type = each.value
}

resource "aws_autoscaling_group" "pool" {
  for_each            = toset(["linux", "lacking"])
  min_size            = 1
  max_size            = 1
  vpc_zone_identifier = module.net.ids

  mixed_instances_policy {
    launch_template {
      launch_template_specification {
        launch_template_id = aws_launch_template.pool[each.key].id
        version            = aws_launch_template.pool[each.key].latest_version
      }
    }
  }
}

module "mac" {
  source    = "./mac"
  for_each  = toset(["offered", "lacking"])
  subnet_id = module.net.by_name[each.key]
}

module "named" {
  source    = "./mac"
  subnet_id = module.net.by_name["offered"]
}
