#!/bin/bash
# Grows the file system to the size of the volume.
set -eu
container=$(diskutil list physical external | awk '/Apple_APFS/ { print $NF }')
diskutil apfs resizeContainer "$container" 0
