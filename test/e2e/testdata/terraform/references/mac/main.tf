terraform {
  required_providers {
    aws = { source = "registry.terraform.io/hashicorp/aws" }
  }
}

variable "subnet_id" {
  type = string
}

resource "aws_ec2_host" "this" {
  instance_family   = "mac2"
  availability_zone = "us-east-1a"
}

resource "aws_instance" "this" {
  ami           = "ami-0aaaaaaaaaaaaaaa1"
  instance_type = "mac2.metal"
  host_id       = aws_ec2_host.this.id
  subnet_id     = var.subnet_id
}
