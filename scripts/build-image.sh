#!/bin/sh
# Builds the image `abe` with Docker, or else with buildah, which needs no engine and no registry.
set -e
if docker info >/dev/null 2>&1; then exec docker build -t abe .; fi
if ! buildah inspect debian:bookworm-slim >/dev/null 2>&1; then
  base=$(mktemp -d)/base.tar
  mmdebstrap --variant=minbase --mode=root bookworm "$base" /etc/apt/sources.list.d/debian.sources
  podman import "$base" debian:bookworm-slim
  rm "$base"
fi
if [ -n "$PIP_CERT" ]; then
  conf=$(mktemp)
  printf '[global]\ncert = /run/pip-ca.pem\n' >"$conf"
  set -- -v "$PIP_CERT:/run/pip-ca.pem:ro" -v "$conf:/etc/pip.conf:ro"
fi
buildah bud --isolation chroot --network host --pull-never --layers "$@" -t abe .
