# Reads a Dedicated Host's state and readiness, which the AWS provider does not show.

terraform {
  required_providers {
    external = { source = "registry.terraform.io/hashicorp/external" }
  }
}

variable "host_id" {
  description = "The Dedicated Host."
  type        = string
}

variable "environment" {
  description = "For the macwarden command, which does not see the provider's settings: AWS_REGION, AWS_PROFILE."
  type        = map(string)
  default     = {}
}

data "external" "status" {
  program = concat(
    ["sh", "${path.module}/../json.sh"], [for name, value in var.environment : "${name}=${value}"],
    ["macwarden", "status", "--json", "--", var.host_id],
  )
}

locals {
  host = one(jsondecode(base64decode(data.external.status.result.base64)).hosts)
}

output "state" {
  description = "EC2's word. An occupied host is available too."
  value       = local.host.state
}

output "readiness" {
  description = "ready, occupied, scrubbing, settling, unavailable, failed or released."
  value       = local.host.readiness
}
