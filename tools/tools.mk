# Pinned tools. npm's are pinned in package-lock.json beside this file. Each
# target's name holds its version, so that changing one installs it again.

golangci_lint_version := 2.12.2
moto_version := 5.1.22
cfn_lint_version := 1.47.1
awscli_version := 2.36.47
opentofu_version := 1.11.5
terraform_version := 1.15.5
aws_provider_version := 6.46.0
external_provider_version := 2.4.0
shellcheck_version := 0.10.0
lambda_rie_version := v0.0.0-20261030222936-bef5c4ba774d

node_tools := $(tools)/node/installed-$(firstword $(shell cksum tools/package-lock.json))
golangci_lint := $(tools)/golangci-lint-$(golangci_lint_version)/bin/golangci-lint
lambda_rie := $(tools)/lambda-rie/installed-$(lambda_rie_version)
e2e_tools := $(node_tools) $(lambda_rie) \
	$(tools)/moto/installed-$(moto_version) \
	$(tools)/cfn-lint/installed-$(cfn_lint_version) \
	$(tools)/awscli/installed-$(awscli_version) \
	$(tools)/opentofu/installed-$(opentofu_version)-$(aws_provider_version)-$(external_provider_version) \
	$(tools)/terraform/installed-$(terraform_version) \
	$(tools)/shellcheck/installed-$(shellcheck_version)

# The timeline page is tested in whichever Chromium is on PATH. conda-forge has
# none, so a Debian machine that runs as root, as CI does, gets Debian's.
.PHONY: browser
browser:
	@for name in chromium chromium-browser google-chrome; do command -v $$name >/dev/null && exit 0; done; \
	[ "$$(id -u)" = 0 ] && command -v apt-get >/dev/null || { echo "make test-e2e needs chromium or google-chrome on PATH." >&2; exit 1; }; \
	apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends chromium fonts-dejavu-core

# $(call conda,FOLDER,PACKAGES): each tool has an environment of its own,
# because their Python dependencies conflict.
define conda
	@command -v micromamba >/dev/null || { echo "make test-e2e installs $(2) from conda-forge with micromamba, which is not on PATH. See https://mamba.readthedocs.io" >&2; exit 1; }
	rm -rf $(1)
	micromamba create --quiet --yes --prefix $(1) --override-channels --channel conda-forge $(2)
endef

$(node_tools):
	mkdir -p $(@D)
	cp tools/package.json tools/package-lock.json tools/.npmrc $(@D)
	cd $(@D) && npm ci --ignore-scripts --loglevel error
	touch $@

# conda-forge's build saves some minutes of compiling, where it can be had.
$(golangci_lint):
ifneq ($(shell command -v micromamba),)
	$(call conda,$(abspath $(@D)/..),golangci-lint=$(golangci_lint_version))
else
	GOBIN=$(@D) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(golangci_lint_version)
endif

$(lambda_rie):
	GOBIN=$(@D)/bin go install github.com/aws/aws-lambda-runtime-interface-emulator/cmd/aws-lambda-rie@$(lambda_rie_version)
	touch $@

$(tools)/moto/installed-$(moto_version):
	$(call conda,$(@D),moto=$(moto_version))
	touch $@

$(tools)/cfn-lint/installed-$(cfn_lint_version):
	$(call conda,$(@D),cfn-lint=$(cfn_lint_version))
	touch $@

$(tools)/awscli/installed-$(awscli_version):
	$(call conda,$(@D),awscli=$(awscli_version))
	touch $@

$(tools)/opentofu/installed-$(opentofu_version)-$(aws_provider_version)-$(external_provider_version):
	$(call conda,$(@D),opentofu=$(opentofu_version) terraform-provider-aws=$(aws_provider_version) terraform-provider-external=$(external_provider_version))
	touch $@

$(tools)/terraform/installed-$(terraform_version):
	$(call conda,$(@D),terraform=$(terraform_version))
	touch $@

$(tools)/shellcheck/installed-$(shellcheck_version):
	$(call conda,$(@D),shellcheck=$(shellcheck_version))
	touch $@
