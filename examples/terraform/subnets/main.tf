# The subnets that can take a type, for an aws_autoscaling_group's
# vpc_zone_identifier or an aws_instance's subnet_id.

variable "vpc_id" {
  type = string
}

variable "instance_type" {
  type    = string
  default = "mac2.metal"
}

module "subnets" {
  source         = "../modules/subnets"
  vpc_id         = var.vpc_id
  instance_types = [var.instance_type]
}

output "subnet_ids" {
  value = module.subnets.ids
}
