# The successor is drained for a swap to the old root, which AWS refuses. It is put back to work.
# says: runs on a new root
# says: Undraining
name: old-root-is-refused
assume: {moveBetweenFamilies: false, swapFromVolume: false}
images: [{id: ami-0aaaaaaaaaaaaaaa1}]
hosts: [{id: h-0a00000000000000a}, {id: h-0b00000000000000b, type: mac-m4.metal}]
instances:
  - {id: i-0c00000000000000c, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1, tags: {"macwarden:drain": drain, "macwarden:undrain": undrain}}
steps:
  - {at: 0m, run: relaunch i-0c00000000000000c --type mac-m4.metal --host h-0b00000000000000b}
expect: {status: succeeded, onType.mac-m4.metal: 1}
