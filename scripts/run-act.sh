#!/bin/bash
# Runs action.yml with act and podman on the demo shop, then opens the uploaded zip. Needs root.
set -e
# act reaches for the internet as it starts, so all of this gets a network with only loopback.
if [ -z "$ABE_ISOLATED" ]; then ABE_ISOLATED=1 exec unshare -n "$0"; fi
ip link set lo up
python=$PWD/.venv/bin/python work=$(mktemp -d)
trap 'kill $(jobs -p) 2>/dev/null' EXIT
cat >"$work/containers.conf" <<CONF
[containers]
netns = "host"
default_ulimits = ["nofile=4096:4096", "nproc=4096:4096"]
[engine]
runtime = "runc"
cgroup_manager = "cgroupfs"
events_logger = "file"
CONF
export CONTAINERS_CONF=$work/containers.conf DOCKER_HOST=unix://$work/podman.sock ACT_DISABLE_VERSION_CHECK=1
podman tag abe act-dockeraction:latest
podman tag abe docker.io/library/act-dockeraction:latest
podman system service --time 0 "$DOCKER_HOST" &
"$python" -m abe demo --serve --port 3000 &
mkdir "$work/repository" && cp action.yml Dockerfile "$work/repository" && cd "$work/repository"
git init -q && git -c user.name=abe -c user.email=abe@example.com commit -q --allow-empty -m Start
cat >workflow.yml <<'WORKFLOW'
on: pull_request
jobs:
  abe:
    runs-on: ubuntu-latest
    steps:
      - id: abe
        uses: ./
        with: {url: "http://localhost:3000", max-seconds: 45, blocked-endpoints: "**/api/payment**", fail-on: never}
      - run: test "${{ steps.abe.outputs.highest-severity }}" = high
WORKFLOW
until [ -S "$work/podman.sock" ]; do sleep 0.2; done
act pull_request -W workflow.yml -P ubuntu-latest=localhost/debian:bookworm-slim --pull=false --rebuild=false --bind --rm \
  --network host --container-daemon-socket - --no-cache-server \
  --artifact-server-addr 127.0.0.1 --artifact-server-path "$work/artifacts"
"$python" -m zipfile -l "$(find "$work/artifacts" -name '*.zip')" | grep -E 'report\.json|index\.html|\.jsonl'
