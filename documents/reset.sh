# shellcheck shell=sh disable=SC2154
# launchd runs this once a build has begun. The drain lets that build finish and
# takes no other, and the tag then asks the stack for a clean root.
PATH=$PATH:/usr/local/bin:/opt/homebrew/bin

metadata() {
	local token
	token=$(curl --silent --fail --max-time 5 -X PUT -H 'X-aws-ec2-metadata-token-ttl-seconds: 60' http://169.254.169.254/latest/api/token) &&
		curl --silent --fail --max-time 5 -H "X-aws-ec2-metadata-token: $token" "http://169.254.169.254/latest/meta-data/$1"
}

# If this fails, launchd runs it again. Once it has asked, it asks no more until the next boot.
ask_for_reset() {
	[ ! -e "$notes/reset-asked" ] || return 0
	# The drains go by the variables that SSM sets.
	if ! AWS_SSM_INSTANCE_ID=$(metadata instance-id) || ! AWS_SSM_REGION_NAME=$(metadata placement/region); then
		fail "The instance metadata service does not answer."
	fi
	(drain) || fail "The agent could not be drained."
	aws ec2 create-tags --region "$AWS_SSM_REGION_NAME" --resources "$AWS_SSM_INSTANCE_ID" --tags Key=macwarden:reset,Value=now ||
		fail "This Mac could not tag itself. It needs the AWS CLI, and its role needs ec2:CreateTags for macwarden:reset."
	touch "$notes/reset-asked"
}
