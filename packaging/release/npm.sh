#!/usr/bin/env bash
# Usage: npm.sh TARBALL NAME VERSION. Publishes the tarball, unless the registry has these very bytes already.
set -euo pipefail
tarball=$(realpath "$1")
own=$(node -p 'require("node:crypto").createHash("sha1").update(require("node:fs").readFileSync(process.argv[1])).digest("hex")' "$tarball")

if ! published=$(npm view "$2@$3" dist.shasum --json --prefer-online); then
  grep -q '"E404"' <<<"$published" || { echo "The registry did not say whether it has $2@$3." >&2; exit 1; }
  published=
fi

if [ -z "$published" ]; then
  channel=$("$(dirname "$0")/channel.sh" "$3")
  npm publish "$tarball" --access public --tag "$channel"
elif [ "$published" = "\"$own\"" ]; then
  echo "$2@$3 is published already."
else
  echo "The registry has another $2@$3, and a version cannot be replaced. Raise the version in package.json." >&2
  exit 1
fi
