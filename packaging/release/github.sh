#!/usr/bin/env bash
# Usage: github.sh TARBALL VERSION. Makes the GitHub Release, or finishes one. A tarball that is there already stays.
set -euo pipefail
tag=v$2
channel=$("$(dirname "$0")/channel.sh" "$2")

releases=$(gh release list --limit 1000 --json tagName --jq '.[].tagName')
if ! grep -qxF "$tag" <<<"$releases"; then
  [ "$channel" = next ] && early=true || early=false
  gh release create "$tag" --verify-tag --draft --generate-notes --title "$tag" --prerelease="$early"
fi
uploaded=$(gh release view "$tag" --json assets --jq '.assets[] | select(.state == "uploaded") | .name')
grep -qxF "$(basename "$1")" <<<"$uploaded" || gh release upload "$tag" "$1" --clobber
[ "$channel" = latest ] && latest=true || latest=false
gh release edit "$tag" --draft=false --latest="$latest"
