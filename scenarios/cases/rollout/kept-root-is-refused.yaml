# S1: where AWS swaps no volume in, the old image serves.
# says: The volume is kept, and i-0c00000000000000a gets a new root from ami-0aaaaaaaaaaaaaaa1
name: kept-root-is-refused
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
assume: {swapFromVolume: false}
hosts: [{id: h-0a00000000000000a}]
instances:
  - {id: i-0c00000000000000a, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1, tags: {role: build}}
steps:
  - {at: 0m, run: "relaunch i-0c00000000000000a --image ami-0bbbbbbbbbbbbbbb2"}
  - {at: 30m, run: "rollback i-0c00000000000000a"}
expect: {status: succeeded, onImage.ami-0aaaaaaaaaaaaaaa1: 1}
