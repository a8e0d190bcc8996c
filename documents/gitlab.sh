# shellcheck shell=sh disable=SC2034,SC2154
# GitLab Runner. SIGQUIT lets it finish its jobs. SIGTERM, which is what launchd
# stops it with, aborts them.
stop_signal=QUIT

# Only the main process: a job's own commands may have the same words.
agents() { processes '^ *[0-9]+ +[0-9]+ +[^ ]+ +([^ ]*/)?gitlab-runner[^ ]* +(-[^ ]+ +)*run( |$)'; }

# launchd starts another at once, and that one asks for a job at once. So it is
# told to quit too. After so short a run launchd waits ten seconds, in which the
# service is unloaded.
another_may_have_a_job() {
	for _ in $(seq 20); do
		[ -z "$(agents)" ] || return 0
		sleep 0.05
	done
	return 1
}

# The log is appended to, and may have come with the image. Only what follows
# this process's own first line counts. A token that GitLab refuses does not end it.
runner_ready() {
	local pid log
	still_finishing && fail "$service is being drained."
	for pid in $(agents); do
		for log in "$(property 'stderr path')" "$(property 'stdout path')"; do
			[ -f "$log" ] && awk -v pid="$pid" '
				{ gsub(/\033\[[0-9;]*m/, "") }
				/Runtime platform/ { ours = $0 ~ "pid\"?[=:]" pid "([^0-9]|$)"; working = 0 }
				ours && /Configuration loaded/ { working = 1 }
				/Checking for jobs[.]+ forbidden/ { working = 0 }
				END { exit !working }' "$log" && return 0
		done
	done
	fail "$service is not running, or the log that its plist names does not say that it has loaded its configuration, or says that GitLab refuses its token."
}

drain() { each_service '*gitlab-runner*' drain_agent; }
undrain() { each_service '*gitlab-runner*' undrain_agent; }
ready() { each_service '*gitlab-runner*' runner_ready; }
