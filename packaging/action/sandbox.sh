#!/usr/bin/env bash
# Makes bubblewrap work on GitHub's Ubuntu runners. A runner of your own is never changed.
set -euo pipefail
[ "$RUNNER_OS" = Linux ] && [ "${RUNNER_ENVIRONMENT:-}" = github-hosted ] || exit 0

works() { bwrap --unshare-all --ro-bind / / true; }

install() {
  command -v bwrap || { sudo -n apt-get update -qq && sudo -n apt-get install -qq --no-install-recommends bubblewrap; }
}

# Since 24.04, Ubuntu gives user namespaces only to a program whose AppArmor profile allows them.
allow() {
  printf '%s\n' 'abi <abi/4.0>,' 'profile bwrap /usr/bin/bwrap flags=(unconfined) {' '  userns,' '}' |
    sudo -n apparmor_parser --replace
}

if ! { install && { works || { allow && works; }; }; }; then
  echo "::warning title=Loki::bubblewrap does not work on this runner. The setting 'sandbox' in loki.yaml decides whether the checks run without it."
fi
