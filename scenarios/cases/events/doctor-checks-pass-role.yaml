# It names the role to allow.
# says: may not pass arn:aws:iam::123456789012:role/builder
# says: allow.roles
name: doctor-checks-pass-role
engine: aws
config: {allow: {roles: []}}
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
hosts:
  - {id: h-0a00000000000000a}
instances:
  - {id: i-0c00000000000000c, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1, role: builder, tags: {"macwarden:managed": "true"}}
steps:
  - {at: 0m, run: "doctor", exit: 1}
expect:
  calls.GetInstanceProfile: 1
