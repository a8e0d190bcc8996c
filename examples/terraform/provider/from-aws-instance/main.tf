# Takes over the Mac that was aws_instance.mac, without a reboot. The template says what that resource said.

terraform {
  required_providers {
    aws       = { source = "registry.terraform.io/hashicorp/aws" }
    macwarden = { source = "registry.terraform.io/macwarden/macwarden" }
  }
}

variable "host_id" {
  type = string
}

variable "ami" {
  type = string
}

resource "aws_launch_template" "mac" {
  name          = "builder"
  image_id      = var.ami
  instance_type = "mac2.metal"
}

moved {
  from = aws_instance.mac
  to   = macwarden_instance.mac
}

resource "macwarden_instance" "mac" {
  name                    = "builder"
  launch_template_id      = aws_launch_template.mac.id
  launch_template_version = aws_launch_template.mac.latest_version
  host_ids                = [var.host_id]

  # If the template differs in more than the image, the apply is refused and the Mac is left alone.
  strategy = "swap"
}
