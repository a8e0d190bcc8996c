#!/bin/bash
# macOS's bash is 3.2. These scripts keep to what POSIX sh has, and "local".
set -u

root=${MACWARDEN_ROOT:-} # where the tests keep their stand-in of a Mac
notes=$root/var/run/macwarden # macOS empties /var/run at each boot
mkdir -p "$notes"

fail() {
	echo "$*" >&2
	exit 1
}
