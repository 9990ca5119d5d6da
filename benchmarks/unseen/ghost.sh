#!/usr/bin/env bash
# Ghost (MIT), a publishing platform, on SQLite. Its admin is an Ember app.
# Installing needs Node.js 20 or 22 with its headers, a C++ compiler, SQLite's headers, `ip` and `unshare`.
set -euo pipefail

VERSION=5.130.6

# Runs Ghost on the data in $1, at the port $2.
launch() {
  cat > "$1/config.production.json" <<JSON
{
  "url": "http://127.0.0.1:$2",
  "server": {"host": "127.0.0.1", "port": $2, "shutdownTimeout": 1000},
  "database": {"client": "sqlite3", "connection": {"filename": "$1/content/data/ghost.db"}},
  "paths": {"contentPath": "$1/content"},
  "mail": {"transport": "stub"},
  "logging": {"transports": ["stdout"], "level": "warn"},
  "privacy": {"useTinfoil": true},
  "security": {"staffDeviceVerification": false},
  "spam": {"user_login": {"freeRetries": 9999}, "global_block": {"freeRetries": 9999}},
  "sendWelcomeEmail": false
}
JSON
  cd "$1"
  NODE_ENV=production exec node "$top/app/index.js"
}

# Fills the site through its admin API, in a network namespace of its own.
seed() {
  set -euo pipefail
  local site=http://127.0.0.1:2368 name
  ip link set lo up
  launch "$top/seed" 2368 > seed.log 2>&1 &
  trap "kill $!; wait" EXIT
  api() {
    curl --fail --silent --noproxy '*' --output /dev/null --header "Origin: $site" \
      --cookie cookies --cookie-jar cookies "$site/ghost/api/admin/$1" ${2:+--json "$2"}
  }
  for _ in {1..180}; do api authentication/setup/ && break || sleep 1; done
  api authentication/setup/ '{"setup": [{"name": "Noor Haddad", "email": "noor@example.com",
    "password": "quiet-otter-4817", "blogTitle": "Harbour Notes"}]}'
  api session/ '{"username": "noor@example.com", "password": "quiet-otter-4817"}'
  api 'posts/?source=html' '{"posts": [{"title": "The ferry runs again", "status": "published",
    "tags": ["Transport"], "html": "<p>It leaves on the hour.</p>"}]}'
  api 'posts/?source=html' '{"posts": [{"title": "A morning at the fish market", "status": "published",
    "tags": ["Food"], "html": "<p>The first boats are in by five.</p>"}]}'
  api 'posts/?source=html' '{"posts": [{"title": "Who keeps the lighthouse", "html": "<p>Notes so far.</p>"}]}'
  for name in Edda Milo Tariq; do
    api members/ "{\"members\": [{\"name\": \"$name\", \"email\": \"${name,}@example.com\", \"labels\": [\"Locals\"]}]}"
  done
}

do_install() {
  local archive registry node_home
  rm -rf app seed cookies
  mkdir app seed
  archive=$(npm pack --silent "ghost@$VERSION")
  tar -xzf "$archive" -C app --strip-components=1
  rm "$archive"
  registry=$(npm config get registry)
  node_home=$(node -p 'path.resolve(process.execPath, "../..")')
  (
    cd app
    # Keep the locked versions, but take them from the registry that npm is set to.
    npm pkg delete devDependencies
    sed -Ei "s|(resolved \")https://registry[^/]+|\1${registry%/}|" yarn.lock
    npx --yes yarn@1.22.22 install --silent --production --ignore-scripts --non-interactive --registry "$registry"
    cd node_modules/sqlite3
    npx --no node-gyp rebuild --silent --nodedir="$node_home" --sqlite=/usr > "$top/build.log"
  )
  cp -r app/content seed/
  ln -s ../app seed/current  # where Ghost looks for its own version
  export -f launch seed
  top=$top unshare --map-root-user --net bash -c seed
  rm cookies
}

do_serve() {
  rm -rf "live-$1"
  cp -r seed "live-$1"
  launch "$top/live-$1" "$1"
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
