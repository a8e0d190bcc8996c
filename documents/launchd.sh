# shellcheck shell=sh disable=SC2154
# Agents are found through launchd, never by the host's name, which the last Mac
# may have had too. They are stopped with bootout, which a boot undoes; disable
# would outlast it.

# each_service PATTERN FUNCTION calls FUNCTION for each launchd job whose label
# matches, all at once, with plist, domain, service and note set. It fails if
# any call does.
each_service() {
	local calls="" call status=0 user
	# shellcheck disable=SC2231 # The pattern is meant to match.
	for plist in "$root"/Library/LaunchDaemons/$1.plist "$root"/Users/*/Library/LaunchAgents/$1.plist; do
		[ -e "$plist" ] || continue
		label=$(basename "$plist" .plist)
		domain=system
		case $plist in */LaunchAgents/*)
			user=${plist#"$root"/Users/}
			user=$(id -u "${user%%/*}") || continue
			domain=gui/$user
			if launchctl print "user/$user/$label" >/dev/null 2>&1 || ! launchctl print "$domain" >/dev/null 2>&1; then
				domain=user/$user
			fi
			;;
		esac
		service=$domain/$label
		note=$notes/${domain#*/}.$label
		"$2" &
		calls="$calls $!"
	done
	[ -n "$calls" ] || fail "No launchd job is named $1, in /Library/LaunchDaemons or in a user's LaunchAgents."
	for call in $calls; do
		wait "$call" || status=1
	done
	return $status
}

loaded() { launchctl print "$service" >/dev/null 2>&1; }

property() { launchctl print "$service" 2>/dev/null | sed -n "s/^[[:space:]]*$1 = //p" | head -n 1; }

# processes PATTERN lists the service's live processes whose command matches.
processes() {
	ps -axww -o pid= -o ppid= -o stat= -o command= | awk -v top="$(property pid)" -v pattern="$1" '
		{ parent[$1] = $2; if ($3 !~ /^Z/ && $0 ~ pattern) found[$1] = 1 }
		END { for (pid in found) for (p = pid; p > 1; p = parent[p]) if (p + 0 == top + 0) { print pid; break } }'
}

alive() { ps -o stat= -p "$1" | grep -qv Z; }

# signal NAME PIDS bears a process that has just ended.
signal() {
	local pid
	for pid in $2; do
		kill "-$1" "$pid" 2>/dev/null || true
	done
}

# hold_wrapper AGENT_PIDS freezes the script that started the agent, if there is
# one. Its next line may start another agent, or terminate the instance.
hold_wrapper() {
	local top pid
	top=$(property pid)
	for pid in $1; do
		[ "$pid" != "$top" ] || return 0
	done
	signal STOP "$top"
}

# unload returns once launchd has forgotten the service. Its processes find
# SIGTERM waiting when they thaw, so none of them takes another step.
unload() {
	local all
	all=$(processes .)
	launchctl bootout "$service" 2>/dev/null &
	signal TERM "$all"
	signal CONT "$all"
	wait $! || true # it also fails for a job that is gone, or slow to go
	for _ in $(seq 300); do
		loaded || return 0
		sleep 0.2
	done
	fail "launchd still has $service after a minute."
}

load() {
	loaded || launchctl bootstrap "$domain" "$plist" || loaded || fail "launchd did not start $service."
}
