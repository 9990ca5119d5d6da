#!/bin/sh
# Installs the apps and the two other tools from their makers' packages.
set -e
folder=$(dirname "$0")/installed
[ -f "$folder/done" ] && exit
python3 -m venv "$folder/venv"
"$folder/venv/bin/pip" install -q --no-compile datasette==0.65.5 fava==1.30.16
npm install --prefix "$folder" --silent --no-audit --no-fund --ignore-scripts \
  todomvc@0.1.1 chaosbringer@0.8 @antithesishq/bombadil@0.7 playwright @playwright/test
"$folder/venv/bin/bean-example" --seed 1 --date-birth 1985-01-01 --date-begin 2023-01-01 --date-end 2025-01-01 \
  -o "$folder/example.beancount" 2>/dev/null
touch "$folder/done"
