# A Mac as Terraform alone manages it.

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

variable "name" {
  type    = string
  default = "mac"
}

resource "aws_instance" "mac" {
  ami           = var.ami
  instance_type = var.instance_type
  host_id       = var.host_id
  tenancy       = "host"
  tags          = { Name = var.name }
}
