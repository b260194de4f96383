#!/usr/bin/env bash
# Usage: channel.sh VERSION. Prints next for a prerelease, earlier if origin has a later release's tag, or else latest.
set -euo pipefail
[[ $1 != *-* ]] || { echo next; exit 0; }

released=$(git ls-remote --tags --refs origin | sed -n 's|.*refs/tags/v\([0-9.]*\)$|\1|p')
if [ "$(printf '%s\n' "$released" "$1" | sort -V | tail -n 1)" = "$1" ]; then echo latest; else echo earlier; fi
