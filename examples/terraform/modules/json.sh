#!/bin/sh
# Runs a command for Terraform's external data source, which takes only an
# object of strings: the command's JSON goes inside one, as base64.
set -eu
answer=$(env "$@" </dev/null)
printf '{"base64":"%s"}\n' "$(printf %s "$answer" | base64 | tr -d '\n')"
