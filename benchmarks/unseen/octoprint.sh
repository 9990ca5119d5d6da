#!/usr/bin/env bash
# OctoPrint (AGPL), which drives a 3D printer, here the simulated one that it ships. Its page is a Knockout app.
# Real serial ports are off, as are the plugins that call other hosts, install code, run commands or open a wizard.
set -euo pipefail

do_install() {
  local name
  rm -rf seed
  mkdir -p seed/uploads/spares
  python3 -m venv --clear venv
  venv/bin/pip install -qq octoprint==1.11.8
  cat > seed/config.yaml <<'YAML'
accessControl: {defaultReauthenticationTimeout: 0}
serial: {autoconnect: true, port: VIRTUAL, baudrate: 115200, blacklistedPorts: ["/dev/*"]}
server:
  firstRun: false
  ignoreIncompleteStartup: true
  onlineCheck: {enabled: false}
  pluginBlacklist: {enabled: false}
  seenWizards: {corewizard: 4, classicwebcam: 1}
plugins:
  _disabled: [announcements, backup, discovery, errortracking, eventmanager, file_check, health_check, pluginmanager,
    softwareupdate, tracking]
  virtual_printer: {enabled: true}
YAML
  venv/bin/octoprint --basedir seed user add noor --password quiet-otter-4817 --admin > seed.log
  venv/bin/octoprint --basedir seed user add milo --password amber-heron-2093 >> seed.log
  for name in coat_hook plant_label spares/door_stop; do
    {
      printf '%s\n' G21 G90 G28 'G1 Z0.2 F1200'
      for step in {1..200}; do echo "G1 X$((40 + step % 2 * 30)) Y$((40 + step / 4)) E$step"; done
    } > "seed/uploads/$name.gcode"
  done
}

do_serve() {
  rm -rf "live-$1"
  cp -r seed "live-$1"
  exec venv/bin/octoprint --basedir "$top/live-$1" serve --iknowwhatimdoing --host 127.0.0.1 --port "$1"
}

if [[ ${1:-} == install && $# == 2 ]]; then
  mkdir -p "$2"
elif ! [[ ${1:-} == serve && $# == 3 && $3 =~ ^[1-9][0-9]*$ ]]; then
  echo "usage: $0 install DIR | $0 serve DIR PORT" >&2
  exit 2
fi
cd "$2"
top=$PWD
"do_$1" "${@:3}"
