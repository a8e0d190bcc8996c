terraform {
  required_providers {
    aws = { source = "registry.terraform.io/hashicorp/aws" }
  }
}

resource "aws_subnet" "this" {
  for_each          = { offered = "us-east-1a", lacking = "us-east-1b" }
  vpc_id            = "vpc-00000000000000001"
  availability_zone = each.value
}

output "ids" {
  value = [for subnet in aws_subnet.this : subnet.id]
}

output "by_name" {
  value = { for name, subnet in aws_subnet.this : name => subnet.id }
}
