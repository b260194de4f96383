#!/usr/bin/env bash
# Usage: tag.sh check|push VERSION. A version belongs to one commit for good, so its tag is never moved.
set -euo pipefail
ref=refs/tags/v$2
head=$(git rev-parse HEAD)
# For an annotated tag, the last line is the commit.
tagged=$(git ls-remote origin "$ref" "$ref^{}" | tail -n 1 | cut -f 1)

if [ -n "$tagged" ] && [ "$tagged" != "$head" ]; then
  echo "v$2 is already the tag of $tagged. Raise the version in package.json, or run the workflow on that tag to finish its release." >&2
  exit 1
fi
if [ "$1" = push ] && [ -z "$tagged" ]; then git push origin "$head:$ref"; fi
