# A last checkpoint below 100 makes a partial refresh.
name: last-checkpoint-ends-it
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
groups:
  - {name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 4}
steps:
  - {at: 0m, run: "refresh ci --image ami-0bbbbbbbbbbbbbbb2 --checkpoints 25,50 --checkpoint-delay 30m"}
expect:
  status: succeeded
  minutes: {min: 60, max: 63}
  onImage.ami-0bbbbbbbbbbbbbbb2: 2
