# The bundle is the same for every architecture, so it is built once, without emulation.
FROM --platform=$BUILDPLATFORM node:22-bookworm-slim AS pack
WORKDIR /source
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY . .
RUN mkdir /pack && npm pack --pack-destination /pack

# Debian, not Alpine: Temporal's worker has a native part that needs glibc.
FROM node:22-bookworm-slim
RUN apt-get update \
 && apt-get install --yes --no-install-recommends bubblewrap ca-certificates git openssh-client tini \
 && rm -rf /var/lib/apt/lists/*
RUN --mount=from=pack,source=/pack,target=/pack \
    --mount=source=packaging/install-with-peers.sh,target=/install-with-peers.sh \
    bash /install-with-peers.sh /pack/*.tgz /opt/loki \
 && npm cache clean --force \
 && ln -s /opt/loki/node_modules/.bin/loki /usr/local/bin/loki

# The npm packages of the coding agents to add, such as "@openai/codex".
ARG AGENTS=""
RUN if [ -n "$AGENTS" ]; then npm install --global $AGENTS && npm cache clean --force; fi

RUN install --directory --owner node --group node /project
USER node
WORKDIR /project
# tini passes signals on, and reaps the processes that agents and tests leave behind.
ENTRYPOINT ["tini", "--", "loki"]
CMD ["--help"]
