# The variables as macwarden's configuration, and the parameter by which the command finds the stack.

locals {
  config = {
    observeOnly = var.observe_only
    allow = {
      roles           = var.allow.roles
      imageOwners     = var.allow.image_owners
      imageParameters = var.allow.image_parameters
      launchTemplates = var.allow.launch_templates
      resourceGroups  = var.allow.resource_groups
      documents       = var.allow.documents
      dnsZones        = var.allow.dns_zones
      keys            = var.allow.keys
    }
    capacity = { for group, policy in var.capacity : group => {
      maxHosts  = policy.max_hosts
      keepHosts = policy.keep_hosts
      min       = policy.min
      schedule  = policy.schedule
      timeZone  = policy.time_zone
      holidays  = policy.holidays
      lead      = policy.lead == "" ? null : policy.lead
      follow    = policy.follow
      queue     = policy.queue
    } }
    pools               = var.pools
    prices              = { hosts = var.prices.hosts, volumes = var.prices.volumes, savingsPlanDiscount = var.prices.savings_plan_discount }
    refreshWindow       = var.refresh_window
    rootRetention       = var.root_retention
    notify              = var.notify
    permissionsBoundary = var.permissions_boundary
    kmsKeyArn           = var.kms_key_arn
    logRetentionDays    = var.log_retention_days
  }

  # The settings that hold text, by their keys in macwarden.yaml.
  allowed = { for key, entries in local.config.allow : "allow.${key}" => entries }
  texts = merge(local.allowed, {
    "notify.emails"     = var.notify.emails
    "prices.hosts"      = keys(var.prices.hosts)
    "prices.volumes"    = keys(var.prices.volumes)
    permissionsBoundary = compact([var.permissions_boundary])
    kmsKeyArn           = compact([var.kms_key_arn])
    rootRetention       = compact([var.root_retention])
  })
  mistakes = { for key, entries in local.texts : key => [
    for entry in entries : "${lower(replace(key, "/([A-Z])/", "_$1"))}: expected ${local.stack.forms[key].want}, found ${jsonencode(entry)}."
    if !can(regex(local.stack.forms[key].pattern, entry))
  ] }

  policy_entries = [for policy in var.capacity : 3 + length(policy.schedule) + length(policy.holidays) + 3 * try(length(policy.queue.metrics), 0)]

  # An entry may be the id of something that the same apply creates. So the numbers of
  # policies and parameters, which a plan has to know, go by how many entries there are.
  counts  = merge({ for key, entries in local.allowed : key => length(entries) }, { kmsKeyArn = 1 })
  entries = sum(concat(values(local.counts), [for more in [var.pools, var.prices.hosts, var.prices.volumes, var.notify.emails] : length(more)], local.policy_entries))

  # A configuration that may not fit into a function's environment goes into parameters of its own.
  # SSM refuses two opening braces, and a piece should not begin or end with a space.
  config_room   = local.limits.description - 1000
  config_pieces = local.entries * local.limits.entry <= local.config_room ? 0 : min(local.limits.config_parameters, ceil(local.entries * local.limits.entry / local.config_room))
  config_text   = replace(replace(jsonencode(local.config), "{{", "\\u007b\\u007b"), " ", "\\u0020")
  piece_length  = ceil(length(local.config_text) / max(1, local.config_pieces))
  piece_names   = [for n in range(local.config_pieces) : "${local.stack.names.config_path}${substr(sha256(local.config_text), 0, 12)}/${n + 1}"]

  description = replace(jsonencode({
    format             = local.stack.formats[local.config_pieces == 0 ? 0 : 1]
    region             = local.region
    account            = local.account
    partition          = local.partition
    table              = aws_dynamodb_table.records.name
    topicArn           = aws_sns_topic.notifications.arn
    deadLetterQueueUrl = aws_sqs_queue.dead_letters.url
    config             = local.config_pieces == 0 ? local.config : null
    configParameters   = local.piece_names
    features           = local.stack.features
    version            = local.stack.version
    deployedWith       = "terraform"
  }), "{{", "\\u007b\\u007b")
}

resource "aws_ssm_parameter" "config" {
  count          = local.config_pieces
  name           = local.piece_names[count.index]
  type           = "String"
  description    = "A part of macwarden's configuration"
  insecure_value = substr(local.config_text, count.index * local.piece_length, local.piece_length)
  tags           = var.tags

  lifecycle {
    # The functions read the old pieces until they have been given the names of the new ones.
    create_before_destroy = true
    precondition {
      condition     = local.piece_length <= 4096
      error_message = "The settings do not fit into ${local.config_pieces} SSM parameters. Shorten the lists under allow with * wildcards."
    }
  }
}

# It comes last, and goes first, so that the command never finds a stack whose state machines are missing.
resource "aws_ssm_parameter" "stack" {
  name           = local.stack.names.parameter
  type           = "String"
  description    = "How the macwarden command finds the deployed stack"
  insecure_value = local.description
  tags           = var.tags

  depends_on = [aws_sfn_state_machine.this]
}

# The policies wait for these, so a bad setting changes none of them. Each setting has a check of its own,
# so that one whose entries are not known until the apply does not put off the checks of the others.
resource "terraform_data" "checked" {
  for_each = toset(keys(local.texts))

  lifecycle {
    precondition {
      condition     = length(local.mistakes[each.key]) == 0
      error_message = join("\n", local.mistakes[each.key])
    }
  }
}
