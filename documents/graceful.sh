# shellcheck shell=sh disable=SC2154
# For an agent that finishes its job and exits on a signal. Its own script sets
# stop_signal, and has the functions agents and another_may_have_a_job. Each
# process gets the signal once, however often a drain runs.

drain_agent() {
	local running pid
	rm -f "$note.resume"
	loaded || return 0
	touch "$note"
	# launchd may start another agent as this one ends, so look again each time.
	while running=$(agents) && [ -n "$running" ]; do
		hold_wrapper "$running"
		for pid in $running; do
			if mkdir "$note.told.$pid" 2>/dev/null; then
				signal "$stop_signal" "$pid"
			fi
		done
		for pid in $running; do
			while alive "$pid"; do sleep 0.2; done
		done
		another_may_have_a_job || break
	done
	unload
	rm -rf "$note".told.*
	echo "$service is stopped."
}

still_finishing() {
	local pid
	for pid in $(agents); do
		[ ! -e "$note.told.$pid" ] || return 0
	done
	return 1
}

restart() {
	[ -n "$(agents)" ] || unload
	load
	rm -rf "$note" "$note.resume" "$note".told.*
}

# An agent that was told to stop cannot be told otherwise. It is started again
# when its job has ended, unless another drain has come by then.
undrain_agent() {
	[ -e "$note" ] || return 0
	if ! still_finishing; then
		signal CONT "$([ -z "$(agents)" ] || processes .)"
		restart
	elif [ ! -e "$note.resume" ]; then
		touch "$note.resume"
		(
			trap '' HUP
			while [ -e "$note.resume" ] && still_finishing; do sleep 1; done
			[ ! -e "$note.resume" ] || restart
		) </dev/null >/dev/null 2>&1 &
		echo "$service starts again when its job has ended."
	fi
}
