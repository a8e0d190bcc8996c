# The stack's module, given the settings of a macwarden.yaml.

terraform {
  required_providers {
    aws = { source = "registry.terraform.io/hashicorp/aws" }
  }
}

locals {
  settings = yamldecode(file("macwarden.yaml"))
  allow    = { for key, entries in try(local.settings.allow, {}) : lower(replace(key, "/([A-Z])/", "_$1")) => entries }
}

# The first plan does not know these, as it would not know the id of a template that it creates.
resource "terraform_data" "template" {
  count = min(2, length(try(local.allow.launch_templates, [])))
  input = try(local.allow.launch_templates[count.index], null)
}

module "macwarden" {
  source = "./terraform/stack"
  allow = merge(local.allow, {
    launch_templates = [for n, id in try(local.allow.launch_templates, []) : n < 2 ? tostring(terraform_data.template[n].output) : id]
  })
  observe_only = try(local.settings.observeOnly, null)
  pools        = try(local.settings.pools, null)
  prices       = try(local.settings.prices, null)
  capacity = { for group, policy in try(local.settings.capacity, {}) : group => {
    max_hosts = policy.maxHosts, min = policy.min, time_zone = policy.timeZone, schedule = policy.schedule, lead = policy.lead, queue = policy.queue
  } }
  refresh_window       = try(local.settings.refreshWindow, null)
  root_retention       = try(local.settings.rootRetention, null)
  notify               = try(local.settings.notify, null)
  permissions_boundary = try(local.settings.permissionsBoundary, null)
  kms_key_arn          = try(local.settings.kmsKeyArn, null)
  log_retention_days   = try(local.settings.logRetentionDays, null)
}
