# AWS refuses each swap, so the canary is launched. Its successor must not get the old image, and be tried in turn.
name: canary-whose-swap-is-refused
timings: {scrub: 10m}
assume: {swapFromImage: false}
images: [{id: ami-0aaaaaaaaaaaaaaa1}, {id: ami-0bbbbbbbbbbbbbbb2}]
groups: [{name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 2}]
steps: [{at: 0m, run: "refresh ci --image ami-0bbbbbbbbbbbbbbb2 --min-healthy 50 --canary 1"}]
expect: {status: succeeded, onImage.ami-0bbbbbbbbbbbbbbb2: 2, launched: 2, terminated: 2}
