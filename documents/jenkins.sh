# shellcheck shell=sh disable=SC2154
# A Jenkins node. It is marked temporarily offline, which lets its builds finish.
# The controller remembers that across a reboot, so it is ready that ends it.
secret=macwarden/jenkins
reason=drained-by-macwarden
note=$notes/jenkins
PATH=$PATH:/usr/local/bin:/opt/homebrew/bin

# ask PATH [CURL OPTION...] calls the node's page. The token goes to curl through
# a pipe, since any process on the Mac can read another's arguments.
ask() {
	local path="$1"
	shift
	printf 'user = "%s:%s"\n' "$user" "$token" |
		curl --disable --config - --silent --show-error --fail --globoff --max-time 30 "$@" "${url%/}/computer/$node/$path"
}

# look reads the node into state.
look() { state=$(ask 'api/json?tree=idle,offline,temporarilyOffline,offlineCauseReason,offlineCause[timestamp]') && shows '"idle":'; }

shows() { case $state in *"$1"*) ;; *) return 1 ;; esac }

escaped() { printf %s "$1" | od -An -v -tx1 | tr -d ' \n' | sed 's/../%&/g'; }

# shellcheck disable=SC2009 # pgrep prints whole commands with other options on macOS than on Linux.
agent_commands() { ps -axww -o command= | grep -E '^[^ ]*java .*(agent|remoting|slave|swarm-client)[^ /]*[.]jar'; }

# node_names lists, as parts of a URL, what this Mac may be called in Jenkins.
node_names() {
	local name
	if [ -f "$root/etc/macwarden/jenkins-node" ]; then
		escaped "$(tr -d '\r' <"$root/etc/macwarden/jenkins-node")"
		return
	fi
	agent_commands | sed -n 's|.* -jnlpUrl [^ ]*/computer/\([A-Za-z0-9%._-]*\)/.*|\1|p'
	for name in $(agent_commands | sed -n 's/.* -name \([A-Za-z0-9._-]*\)\( -.*\)\{0,1\}$/\1/p') "${AWS_SSM_INSTANCE_ID:-}"; do
		[ -z "$name" ] || echo "$name"
	done
}

# The controller's address comes from the secret too. Were it taken from the Mac, a build could have the token sent elsewhere.
find_node() {
	local words
	words=$(aws secretsmanager get-secret-value --region "${AWS_SSM_REGION_NAME:-}" --secret-id "$secret" --query SecretString --output text) ||
		fail "The secret $secret cannot be read. The Mac needs the AWS CLI, and its role needs secretsmanager:GetSecretValue."
	set -f
	# shellcheck disable=SC2046 # It is to be split into words.
	set -- $(printf %s "$words" | tr -d '\r')
	case $#:${1:-} in
	3:http://* | 3:https://*) url=$1 user=$2 token=$3 ;;
	*) fail "The secret $secret must hold three words: the controller's URL, a user, and that user's API token." ;;
	esac
	for node in $(node_names); do
		look && return 0
	done
	fail "Jenkins did not answer for any node that this Mac may be. Check the secret $secret, or write the node's name into /etc/macwarden/jenkins-node."
}

drain() {
	local silences=0
	find_node
	touch "$note"
	while :; do
		if ! look; then
			# A controller that restarts keeps its builds.
			silences=$((silences + 1))
			[ "$silences" -lt 150 ] || fail "Jenkins has not answered for five minutes."
		elif shows '"temporarilyOffline":false'; then
			# Unlike toggleOffline, this can be done twice. A node that someone else has taken offline keeps their reason.
			ask changeOfflineCause --data "offlineMessage=$reason" >/dev/null || fail "Jenkins did not mark the node offline. The user needs Agent/Disconnect."
		elif shows '"idle":true'; then
			echo "The node is offline, and idle."
			return 0
		else
			silences=0
		fi
		sleep 2
	done
}

# Older controllers forget the cause when the agent connects again.
offline_for_us() { shows '"temporarilyOffline":true' && { shows "$reason" || shows '"offlineCause":null'; }; }

bring_online() {
	for _ in 1 2 3; do
		offline_for_us || return 0
		# Should another run have come first, this takes it offline again, and the next round sees that it is ours.
		ask toggleOffline --data "offlineMessage=$reason" >/dev/null && look
	done
	fail "Jenkins did not bring the node online. The user needs Agent/Connect."
}

undrain() {
	find_node
	bring_online
	rm -f "$note"
}

ready() {
	[ ! -e "$note" ] || fail "The node is being drained."
	find_node
	bring_online
	if shows '"temporarilyOffline":true' && [ -n "$(agent_commands)" ]; then
		echo "The agent runs. Someone else has marked the node offline, and it stays so."
	else
		shows '"offline":false' || fail "The node's agent is not connected to Jenkins."
	fi
}
