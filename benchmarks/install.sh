#!/bin/sh
# Installs the apps and the two other tools from their makers' packages, and gives each app some data.
set -e
here=$(cd "$(dirname "$0")" && pwd)
folder=$here/installed
cmp -s "$0" "$folder/done" && exit
python3 -m venv "$folder/venv"
"$folder/venv/bin/pip" install -q --no-compile datasette==0.65.5 fava==1.30.16
python3 -m venv "$folder/prefect"
"$folder/prefect/bin/pip" install -q --no-compile prefect==3.9.1
npm install --prefix "$folder" --silent --no-audit --no-fund --ignore-scripts \
  todomvc@0.1.1 node-red@4.1.0 tiddlywiki@5.4.1 chaosbringer@0.8 @antithesishq/bombadil@0.7 playwright @playwright/test
"$folder/venv/bin/bean-example" --seed 1 --date-birth 1985-01-01 --date-begin 2023-01-01 --date-end 2025-01-01 \
  -o "$folder/example.beancount" 2>/dev/null
rm -rf "$folder/prefect-data"
PREFECT_HOME="$folder/prefect-data" PREFECT_SERVER_ALLOW_EPHEMERAL_MODE=true PREFECT_SERVER_ANALYTICS_ENABLED=false \
  PREFECT_SERVER_EPHEMERAL_STARTUP_TIMEOUT_SECONDS=180 PREFECT_LOGGING_LEVEL=CRITICAL DO_NOT_TRACK=1 \
  "$folder/prefect/bin/python" "$here/data/prefect_runs.py"
cp "$0" "$folder/done"
