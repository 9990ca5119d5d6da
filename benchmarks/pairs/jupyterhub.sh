#!/usr/bin/env bash
# JupyterHub before (2.0.0) and after (2.0.1) its admin page began to report a lost connection.
# Log in at /hub/login as admin, with abe-test-pass. The hub and its proxy also listen on PORT+1 and PORT+2.
#
#   jupyterhub.sh install DIR
#   BUGS=1 jupyterhub.sh serve DIR PORT    # BUGS=0 serves the fixed release
set -euo pipefail

BUGGY=2.0.0 FIXED=2.0.1

usage() {
  echo "usage: $0 install DIR | BUGS=1|0 $0 serve DIR PORT" >&2
  exit 2
}

install() {
  local pip=(venv/bin/pip install --quiet --disable-pip-version-check) release
  python3 -m venv --clear venv
  "${pip[@]}" alembic==1.8.1 async-generator==1.10 certipy==0.1.3 cryptography==41.0.7 entrypoints==0.4 jinja2==3.0.3 \
    jsonschema==4.17.3 jupyter-telemetry==0.1.0 oauthlib==3.2.2 packaging==21.3 pamela==1.0.0 prometheus-client==0.15.0 \
    pyopenssl==23.3.0 python-dateutil==2.8.2 python-json-logger==2.0.7 requests==2.31.0 ruamel.yaml==0.17.21 \
    sqlalchemy==1.4.44 tornado==6.1 traitlets==5.1.1
  npm install --silent --no-audit --no-fund --save-exact --prefix . configurable-http-proxy@4.6.3
  for release in $BUGGY $FIXED; do
    rm -rf "$release"
    "${pip[@]}" --no-deps --target "$release" "jupyterhub==$release"
  done
}

serve() {
  local port=$1 release=$2 data="data-$1"
  rm -rf "$data"
  mkdir "$data"
  cat > "$data/jupyterhub_config.py" <<'PY'
from jupyterhub.spawner import Spawner
from tornado import httpserver, netutil, web


class Placeholder(web.RequestHandler):
    def get(self):
        self.write('<!doctype html><title>Server</title><p>Your server is running. <a href="/hub/home">Home</a>')


class PlaceholderSpawner(Spawner):
    """Serves one page in place of a notebook, so that no visitor can run code on the host."""

    listener = None

    async def start(self):
        sockets = netutil.bind_sockets(0, "127.0.0.1")
        self.listener = httpserver.HTTPServer(web.Application([(".*", Placeholder)]))
        self.listener.add_sockets(sockets)
        return sockets[0].getsockname()

    async def poll(self):
        return None if self.listener else 0

    async def stop(self, now=False):
        if self.listener:
            self.listener.stop()
            self.listener = None


c.JupyterHub.spawner_class = PlaceholderSpawner
c.JupyterHub.authenticator_class = "jupyterhub.auth.DummyAuthenticator"
c.JupyterHub.default_url = "/hub/home"
c.JupyterHub.load_groups = {"teachers": ["maria"], "students": ["noor", "oskar"]}
c.Authenticator.admin_users = {"admin"}
c.Authenticator.allowed_users = {"maria", "noor", "oskar"}
c.DummyAuthenticator.password = "abe-test-pass"
PY
  cd "$data"
  PATH="$home/node_modules/.bin:$PATH" PYTHONPATH="$home/$release" exec "$home/venv/bin/python" -m jupyterhub \
    --JupyterHub.data_files_path="$home/$release/share/jupyterhub" \
    --JupyterHub.bind_url="http://127.0.0.1:$port" \
    --JupyterHub.hub_bind_url="http://127.0.0.1:$((port + 1))" \
    --ConfigurableHTTPProxy.api_url="http://127.0.0.1:$((port + 2))"
}

case "${1:-} $#" in
  "install 2")
    mkdir -p "$2"
    cd "$2"
    install
    ;;
  "serve 3")
    [[ $3 =~ ^[1-9][0-9]*$ ]] || usage
    cd "$2"
    home=$PWD
    case ${BUGS:-1} in
      1) serve "$3" $BUGGY ;;
      0) serve "$3" $FIXED ;;
      *) usage ;;
    esac
    ;;
  *) usage ;;
esac
