# A second approval of the canary, which names its gate, does not approve the checkpoint.
# says: has not reached gate 1
# says: That was approved already
# says: Approved gate 2
name: approved-at-each-gate
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
groups: [{name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 4}]
steps:
  - {at: 0m, run: "refresh ci --image ami-0bbbbbbbbbbbbbbb2 --canary 1 --checkpoints 50,100 --hold --min-healthy 50 --timeout 30m", exit: 0}
  - {at: 5m, run: "ops approve {operation}", exit: 1}
  - {at: 1h, run: "ops approve {operation}", exit: 0}
  - {at: 65m, run: "ops approve {operation}", exit: 0}
  - {at: 90m, run: "ops approve {operation} --gate 1", exit: 0}
  - {at: 2h, run: "ops approve {operation} --gate 2", exit: 0}
  - {at: 3h, run: "ops approve {operation}", exit: 0}
expect: {swapped: 4, calls.CreateLaunchTemplateVersion: 1, onImage.ami-0bbbbbbbbbbbbbbb2: 4}
