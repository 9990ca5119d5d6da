#!/usr/bin/env bash
# Installs this checkout and its pinned dependencies into a private environment, once for each job.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
home="$RUNNER_TEMP/abe-$({ echo "$checkout"; cat "$checkout/requirements.txt"; } | cksum | cut -d' ' -f1)"

fail() {
  echo "::error title=ABE could not be installed::$1"
  exit 3
}

make_environment() {
  for python in python3 python3.{14,13,12,11} "${RUNNER_TOOL_CACHE:-}"/Python/3.*/*/bin/python3; do
    if "$python" -I -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null &&
      "$python" -I -m venv --clear "$home" >/dev/null 2>&1; then
      return
    fi
  done
  fail "It needs Python 3.11 or later with the venv module. Add an actions/setup-python step before this one."
}

if [ ! -e "$home/installed" ]; then
  make_environment
  # The job's index and certificates count. Where it wants its own packages to go does not.
  unset PIP_TARGET PIP_PREFIX PIP_ROOT PIP_CONSTRAINT PIP_REQUIRE_HASHES
  "$home/bin/python" -I -m pip install --quiet --disable-pip-version-check --no-user --no-compile --no-deps \
    -r "$checkout/requirements.txt" ||
    fail "pip could not fetch the dependencies; its message is above. Set PIP_INDEX_URL if the runner needs a mirror."
  echo "$checkout" >"$("$home/bin/python" -I -c 'import site; print(site.getsitepackages()[0])')/abe.pth"
  touch "$home/installed"
fi
{
  echo "python=$home/bin/python"
  echo "folder=$(mktemp -d "$home-XXXXXX")"
} >>"$GITHUB_OUTPUT"
