# shellcheck shell=sh disable=SC2034,SC2154
# Buildkite agents. The first SIGTERM lets an agent finish its job, and a second
# one cancels the job.
stop_signal=TERM

agents() { processes 'buildkite-agent start'; }

# One that has only just been started has no job yet.
another_may_have_a_job() { [ -n "$(processes 'buildkite-agent bootstrap')" ]; }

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
