# shellcheck shell=bash disable=SC2154
# Buildkite agents. The first SIGTERM lets an agent finish its job and a second
# one cancels the job, so each process gets one, however often a drain runs.

agents() { processes 'buildkite-agent start'; }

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
				signal TERM "$pid"
			fi
		done
		for pid in $running; do
			while alive "$pid"; do sleep 0.2; done
		done
		# One that has only just been started has no job yet.
		[ -n "$(processes 'buildkite-agent bootstrap')" ] || break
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

# The log is appended to, and may have come with the image. Only what follows
# this process's own first line counts.
agent_ready() {
	local pid log
	still_finishing && fail "$service is being drained."
	for pid in $(agents); do
		for log in "$(property 'stderr path')" "$(property 'stdout path')"; do
			[ -f "$log" ] && awk -v pid="$pid" '
				/with PID: / { ours = $0 ~ "with PID: " pid "([^0-9]|$)"; registered = 0 }
				ours && /Successfully registered agent/ { registered = 1 }
				END { exit !registered }' "$log" && return 0
		done
	done
	fail "$service is not running, or the log that its plist names does not say that it has registered."
}

drain() { each_service '*buildkite*' drain_agent; }
undrain() { each_service '*buildkite*' undrain_agent; }
ready() { each_service '*buildkite*' agent_ready; }
