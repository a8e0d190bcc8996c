# Served at 150 times real time: a scrub takes 44 seconds, which outlasts the
# 10 seconds that the AWS provider sleeps before it first looks at an instance.
name: terraform
zones:
  - {name: us-east-1a}
  - {name: us-east-1b, offers: [m5.large]}
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
hosts:
  - {id: h-0b00000000000000b}
