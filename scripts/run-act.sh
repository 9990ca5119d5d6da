#!/bin/bash
# Runs the action in the folder $1 (. or runner) with act and podman on the demo shop. Needs root.
set -e
# act reaches for the internet as it starts, so all of this gets a network with only loopback.
if [ -z "$ABE_ISOLATED" ]; then ABE_ISOLATED=1 exec unshare -n "$0" "$@"; fi
ip link set lo up
checkout=$PWD python=$PWD/.venv/bin/python action=${1:-.} work=$(mktemp -d)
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
"$python" -m tests.ci.stand_in "$work" &
mkdir "$work/repository" && cp -r abe runner action.yml Dockerfile requirements.txt "$work/repository"
cd "$work/repository"
git init -q && git -c user.name=abe -c user.email=abe@example.com commit -q --allow-empty -m Start
git remote add origin https://github.com/o/r
sed "s|ACTION|${action#.}|" "$checkout/scripts/act/workflow.yml" >workflow.yml
image=localhost/debian:bookworm-slim
if [ "$action" = runner ]; then image=localhost/abe-runner; fi
timeout 60 sh -c 'until [ -S "$0/podman.sock" ] && [ -s "$0/api" ]; do sleep 0.2; done' "$work"
act pull_request -W workflow.yml -e "$work/event.json" -P "ubuntu-latest=$image" --pull=false --rebuild=false --bind --rm \
  --network host --container-daemon-socket - --no-cache-server \
  -s GITHUB_TOKEN=stand-in --env "GITHUB_API_URL=$(cat "$work/api")" \
  --local-repository "actions/upload-artifact@v7=$checkout/scripts/act/upload-artifact" \
  --artifact-server-addr 127.0.0.1 --artifact-server-path "$work/artifacts"
"$python" -m zipfile -l "$(find "$work/artifacts" -name '*.zip')" | grep -E 'report\.json|index\.html|\.jsonl'
first=$(grep -h -m1 '"action_executed"' abe-output/logs/*.jsonl | sed -E 's/.*"timestamp": ?([0-9]+).*/\1/')
echo "From the step's start to the first action: $((first - $(cat started))) ms"
