# One Mac. A new AMI is swapped in, and a new type moves it to a host of that type.

terraform {
  required_providers {
    aws       = { source = "registry.terraform.io/hashicorp/aws" }
    macwarden = { source = "registry.terraform.io/macwarden/macwarden" }
  }
}

variable "vpc_id" {
  type = string
}

variable "host_ids" {
  type = list(string)
}

variable "ami" {
  type = string
}

variable "instance_type" {
  type    = string
  default = "mac2.metal"
}

variable "user_data" {
  type      = string
  default   = ""
  sensitive = true
}

provider "macwarden" {
  default_tags {
    tags = { team = "mobile" }
  }
}

data "macwarden_host" "first" {
  host_id = var.host_ids[0]
}

data "macwarden_offerings" "mac" {
  instance_types = [var.instance_type]
  zones          = [data.macwarden_host.first.availability_zone]
  vpc_id         = var.vpc_id
}

resource "aws_launch_template" "mac" {
  name          = "builder"
  image_id      = var.ami
  instance_type = var.instance_type
  user_data     = base64encode(var.user_data)

  metadata_options {
    http_tokens = "required"
  }
}

resource "macwarden_instance" "mac" {
  name                    = "builder"
  launch_template_id      = aws_launch_template.mac.id
  launch_template_version = aws_launch_template.mac.latest_version
  subnet_id               = data.macwarden_offerings.mac.subnet_ids[0]
  host_ids                = var.host_ids
}

output "instance_id" {
  value = macwarden_instance.mac.instance_id
}

output "host_releasable_at" {
  value = data.macwarden_host.first.releasable_at
}
