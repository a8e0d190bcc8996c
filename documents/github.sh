# shellcheck shell=sh disable=SC2154
# GitHub Actions runners, as "svc.sh install" names them. A runner cancels its
# job on any signal, so it is stopped in the gap between two jobs.

drain_runner() {
	local listener
	loaded || return 0
	touch "$note"
	while :; do
		if [ -z "$(processes 'Runner[.]Worker')" ]; then
			# Frozen, it cannot start a job between the second look and the stop.
			listener=$(processes 'Runner[.]Listener')
			signal STOP "$listener"
			[ -n "$(processes 'Runner[.]Worker')" ] || break
			signal CONT "$listener"
		fi
		sleep 0.2
	done
	unload
	echo "$service is stopped."
}

undrain_runner() {
	[ -e "$note" ] || return 0
	signal CONT "$(processes .)" # a cancelled drain may have left it frozen
	load
	rm -f "$note"
}

# A runner whose name is still in use keeps running, and retries without ever
# listening. Each start opens a new log, so the newest is this process's.
runner_ready() {
	local log newest=/dev/null
	[ -n "$(processes 'Runner[.]Listener')" ] || fail "$service is not running."
	for log in "$(property 'working directory')"/_diag/Runner_*.log; do
		[ ! -e "$log" ] || newest=$log
	done
	grep -q 'Listening for Jobs' "$newest" || fail "$service is not listening for jobs; see $newest."
}

drain() { each_service 'actions.runner.*' drain_runner; }
undrain() { each_service 'actions.runner.*' undrain_runner; }
ready() { each_service 'actions.runner.*' runner_ready; }
