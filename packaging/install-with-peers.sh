#!/usr/bin/env bash
# Installs Loki's tarball into a folder, with the optional peers that `loki worker` needs, at the versions that were tested.
set -euo pipefail
tarball=$(realpath "${1:?Usage: install-with-peers.sh TARBALL FOLDER}")
folder=${2:?Usage: install-with-peers.sh TARBALL FOLDER}

peers=$(tar -xzOf "$tarball" package/package.json | node -p '
  const { peerDependencies, devDependencies } = JSON.parse(require("node:fs").readFileSync(0, "utf8"));
  Object.keys(peerDependencies).map((name) => `${name}@${devDependencies[name]}`).join(" ")')
read -ra peers <<<"$peers"
mkdir -p "$folder"
npm install --prefix "$folder" --ignore-scripts --no-audit --no-fund "$tarball" "${peers[@]}"

# This loads the native part, so a platform that lacks it fails here and not when a worker starts.
cd "$folder"
node --input-type=module --eval 'await import("@temporalio/worker")'
node_modules/.bin/loki --version
