# Dry runs change nothing.
# says: ec2:TerminateInstances
name: doctor-finds-a-missing-permission
deny: ["ec2:TerminateInstances"]
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
hosts:
  - {id: h-0a00000000000000a}
instances:
  - {id: i-0c00000000000000c, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1, role: builder}
steps:
  - {at: 0m, run: "doctor", exit: 1}
expect:
  minInService: 1
