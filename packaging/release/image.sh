#!/usr/bin/env bash
# Usage: image.sh IMAGE VERSION REPOSITORY_URL. Builds and pushes the image, unless that version is there already.
set -euo pipefail
# A registry takes no capitals, and an owner's name may have them.
image=${1,,}

if ! docker buildx imagetools inspect "$image:$2"; then
  docker buildx build --push --platform linux/amd64,linux/arm64 --tag "$image:$2" \
    --label "org.opencontainers.image.source=$3" --label "org.opencontainers.image.version=$2" \
    --label "org.opencontainers.image.revision=$(git rev-parse HEAD)" .
fi
[ "$(docker run --rm "$image:$2" --version)" = "$2" ] || { echo "$image:$2 does not run as version $2." >&2; exit 1; }

channel=$("$(dirname "$0")/channel.sh" "$2")
if [ "$channel" = latest ]; then docker buildx imagetools create --tag "$image:latest" "$image:$2"; fi
