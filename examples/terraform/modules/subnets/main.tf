# Lists the subnets of a VPC whose zone offers every one of some instance types.

terraform {
  required_providers {
    external = { source = "registry.terraform.io/hashicorp/external" }
  }
}

variable "vpc_id" {
  description = "The VPC."
  type        = string
}

variable "instance_types" {
  description = "The types that each subnet must be able to take."
  type        = list(string)
}

variable "tags" {
  description = "Only subnets with these tags."
  type        = map(string)
  default     = {}
}

variable "environment" {
  description = "For the macwarden command, which does not see the provider's settings: AWS_REGION, AWS_PROFILE."
  type        = map(string)
  default     = {}
}

data "external" "offerings" {
  program = concat(
    ["sh", "${path.module}/../json.sh"], [for name, value in var.environment : "${name}=${value}"],
    ["macwarden", "offerings", "--json", "--vpc=${var.vpc_id}"], [for key, value in var.tags : "--subnet-tag=${key}=${value}"],
    ["--"], var.instance_types,
  )
}

locals {
  answer = jsondecode(base64decode(data.external.offerings.result.base64))
}

output "ids" {
  description = "The subnets' ids."
  value       = local.answer.subnetIds

  precondition {
    condition     = length(local.answer.subnetIds) > 0
    error_message = "No subnet of ${var.vpc_id} can take every type. Offered: ${join(", ", [for o in local.answer.offerings : "${o.instanceType} in ${o.zone}"])}."
  }
}
