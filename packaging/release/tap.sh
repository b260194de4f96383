#!/usr/bin/env bash
# Usage: tap.sh TARBALL NAME VERSION REPOSITORY_URL TAP_CLONE. Puts the formula in the tap, unless it has this one or a later one.
set -euo pipefail
formula=$(node "$(dirname "$0")/formula.mjs" "$1" "$4")
file=Formula/$2.rb
cd "$5"

if [ -f "$file" ]; then
  current=$(sed -n 's/^  version "\(.*\)"$/\1/p' "$file")
  if [ "$(printf '%s\n' "$current" "$3" | sort -V | tail -n 1)" != "$3" ]; then
    echo "The tap has $current, which is later."
    exit 0
  fi
fi
mkdir -p Formula
printf '%s\n' "$formula" >"$file"
git add "$file"
git diff --cached --quiet || git commit --quiet --message "$2 $3"
git push --quiet origin HEAD
