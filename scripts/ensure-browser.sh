#!/bin/sh
# Uses a Chromium that is there; otherwise installs Debian's (as root on Debian) or Playwright's.
set -e
"$1" -c 'import sys; from abe.browser.launch import find_executable as find; sys.exit(not find(None))' && exit
if [ "$(id -u)" = 0 ] && grep -qs '^ID=debian' /etc/os-release; then
  apt-get update -qq
  exec apt-get install -y -qq --no-install-recommends chromium chromium-headless-shell fonts-liberation libatomic1
fi
"$1" -m playwright install chromium
