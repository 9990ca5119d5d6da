#!/bin/bash
# Makes the image `abe-runner`, a runner with Python, Chromium, Node and wheels but no ABE, from the image `abe`.
set -e
work=$(mktemp -d) container=$(buildah from --pull-never abe)
trap 'buildah rm "$container" >/dev/null; rm -r "$work"' EXIT
.venv/bin/pip download -q --no-deps --only-binary :all: --python-version 3.11 -d "$work/wheels" -r requirements.txt
# act does not accept its own signed address as later Azure clients spell it.
npm install --silent --no-audit --no-fund --prefix "$work/client" @actions/artifact@2 @azure/storage-blob@12.17.0
# A hosted runner has only the full browser.
buildah run --isolation chroot "$container" -- rm -r /opt/abe /opt/venv /usr/local/bin/abe /usr/bin/chromium-headless-shell
buildah copy -q "$container" "$work" /opt
buildah copy -q "$container" "$(node -p process.execPath)" /usr/local/bin/node
buildah config --env PIP_NO_INDEX=1 --env PIP_FIND_LINKS=/opt/wheels "$container"
buildah commit -q "$container" abe-runner
