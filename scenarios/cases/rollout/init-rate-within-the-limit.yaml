# I10: at 300 MiB/s a Region loads 16 roots at once. No swap is refused, so there is one call for each and the dry run.
# says: at most $6.48 to load 18 roots of up to 100 GiB at 300 MiB/s
name: init-rate-within-the-limit
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
groups: [{name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 18}]
steps: [{at: 0m, run: "refresh ci --image ami-0bbbbbbbbbbbbbbb2 --min-healthy 0 --init-rate 300"}]
expect: {status: succeeded, minInService: 2, calls.CreateReplaceRootVolumeTask: 19, onImage.ami-0bbbbbbbbbbbbbbb2: 18}
