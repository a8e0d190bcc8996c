variable "allow" {
  description = "What the stack may use. Entries take IAM's * and ? wildcards. `macwarden adopt` finds them for a group."
  type = object({
    roles            = optional(list(string), [])
    image_owners     = optional(list(string), [])
    image_parameters = optional(list(string), [])
    launch_templates = optional(list(string), [])
    resource_groups  = optional(list(string), [])
    documents        = optional(list(string), [])
    dns_zones        = optional(list(string), [])
    keys             = optional(list(string), [])
  })
  default  = {}
  nullable = false
}

variable "observe_only" {
  description = "Report what the stack would do by itself, and do none of it."
  type        = bool
  default     = false
  nullable    = false
}

variable "pools" {
  description = "By the hosts' macwarden:pool tag. budget is how many replacements for failed hosts a pool may hold at once, and warm is how many idle hosts it keeps."
  type        = map(object({ budget = optional(number, 0), warm = optional(number, 0) }))
  default     = {}
  nullable    = false
  validation {
    condition     = alltrue([for pool in var.pools : alltrue([for hosts in values(pool) : can(regex("^[0-9]{1,9}$", hosts))])])
    error_message = "A pool's budget and warm are whole numbers of hosts, and cannot be negative."
  }
}

variable "capacity" {
  description = "By the name of a managed Auto Scaling group: how the stack buys and releases its hosts. max_hosts is the most that the group may hold."
  type = map(object({
    max_hosts  = number
    keep_hosts = optional(number, 0)
    min        = optional(number, 0)
    schedule   = optional(list(object({ when = string, macs = number })), [])
    time_zone  = optional(string, "")
    holidays   = optional(list(string), [])
    lead       = optional(string)
    follow     = optional(bool, false)
    queue = optional(object({
      buildkite = optional(object({ org = string, queue = string }))
      metrics   = optional(list(object({ namespace = string, name = string, dimensions = optional(map(string), {}) })), [])
    }))
  }))
  default  = {}
  nullable = false
  validation {
    condition = alltrue(flatten([for policy in var.capacity : [
      for number in concat([policy.max_hosts, policy.keep_hosts, policy.min], policy.schedule[*].macs) : can(regex("^[0-9]{1,4}$", number)) && try(number <= policy.max_hosts, false)
    ]]))
    error_message = "A policy's max_hosts, keep_hosts, min and macs are whole numbers, and none may be above max_hosts."
  }
  validation {
    condition     = alltrue([for policy in var.capacity : can(regex("^([0-9]{1,4}d|[0-9]{1,4}h([0-9]{1,4}m)?|[0-9]{1,4}m)$", coalesce(policy.lead, "1h")))])
    error_message = "A policy's lead is a duration such as \"45m\", \"1h30m\" or \"2d\"."
  }
}

variable "prices" {
  description = "In USD: a host's hour by instance type, and a GiB for a month by volume type. savings_plan_discount is a percentage."
  type        = object({ hosts = optional(map(number), {}), volumes = optional(map(number), {}), savings_plan_discount = optional(number) })
  default     = {}
  nullable    = false
  validation {
    condition     = alltrue([for price in concat(values(var.prices.hosts), values(var.prices.volumes)) : price >= 0])
    error_message = "A price cannot be negative."
  }
}

variable "refresh_window" {
  description = "When automatic refreshes may begin, in UTC, such as \"Sat 02:00-06:00\". By default, at any time."
  type        = string
  default     = ""
  nullable    = false
  validation {
    condition = var.refresh_window == "" || try(length(distinct(regex(
      "(?i)^(?:(?:(?:mon|tue|wed|thu|fri|sat|sun)(?:-(?:mon|tue|wed|thu|fri|sat|sun))?, ?)*(?:mon|tue|wed|thu|fri|sat|sun)(?:-(?:mon|tue|wed|thu|fri|sat|sun))? )?((?:[01][0-9]|2[0-3]):[0-5][0-9])-((?:[01][0-9]|2[0-3]):[0-5][0-9]|24:00)$",
    var.refresh_window))) == 2, false)
    error_message = "Expected days and UTC times such as \"Sat 02:00-06:00\" or \"Mon-Fri 22:00-04:00\"."
  }
}

variable "root_retention" {
  description = "After how many days the stack deletes the kept root volumes of managed Macs, such as \"30d\". By default, never."
  type        = string
  default     = ""
  nullable    = false
}

variable "notify" {
  description = "The addresses to subscribe to the stack's topic."
  type        = object({ emails = optional(list(string), []) })
  default     = {}
  nullable    = false
}

variable "permissions_boundary" {
  description = "The name or ARN of a policy to set as the boundary of each role."
  type        = string
  default     = ""
  nullable    = false
}

variable "kms_key_arn" {
  description = "A key of yours for the table, the topic, the queue and the logs."
  type        = string
  default     = ""
  nullable    = false
}

variable "log_retention_days" {
  description = "How long the functions' logs are kept. The default is 90 days."
  type        = number
  default     = null
}

variable "table_name" {
  description = "The name of the table of records. To go on with a table that an earlier stack has left, give its name and import it."
  type        = string
  default     = "macwarden-records"
  nullable    = false
}

variable "protect_table" {
  description = "Have DynamoDB refuse to delete the table. A record may be all that is left of a terminated Mac's specification."
  type        = bool
  default     = true
  nullable    = false
}

variable "tags" {
  description = "Tags for every resource that takes them."
  type        = map(string)
  default     = {}
  nullable    = false
}
