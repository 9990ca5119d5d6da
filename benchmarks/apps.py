"""The real apps that are swept. Each starts in an empty folder, on fresh data."""

import asyncio
import os
import signal
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from abe.browser.address import locate

HERE = Path(__file__).parent.absolute()
INSTALLED, DATA = HERE / "installed", HERE / "data"
# Nothing listens on port 9, so whatever a server would fetch from elsewhere fails at once.
_OFFLINE = {"HTTPS_PROXY": "http://127.0.0.1:9", "DO_NOT_TRACK": "1"}
_PREFECT = (
    "PREFECT_HOME=$PWD PREFECT_UI_STATIC_DIRECTORY=$PWD/ui PREFECT_API_URL=http://127.0.0.1:{port}/api "
    "PREFECT_SERVER_UI_V2_ENABLED=false PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT=false"
)


@dataclass(frozen=True)
class App:
    name: str
    command: str  # serves it on {port}
    controls: str = "nav a"  # that send a request, for the floor
    settings: dict = field(default_factory=dict)


APPS = [
    App(
        "TiddlyWiki",
        f"cp -r {DATA}/wiki/. . && {INSTALLED}/node_modules/.bin/tiddlywiki . --listen host=127.0.0.1 port={{port}}",
        ".tc-page-controls button[class*=new-tiddler]",
    ),
    App(
        "Node-RED",
        f"cp {DATA}/node-red/* . && {INSTALLED}/node_modules/.bin/node-red --no-telemetry -u . -p {{port}}",
        ".red-ui-flow-node-button-button",
        {"auth": {"username": "librarian", "password": "open-the-shelves"}},
    ),
    App(
        "Fava",
        f"cp {INSTALLED}/example.beancount . && {INSTALLED}/venv/bin/fava example.beancount -H 127.0.0.1 -p {{port}}",
        "aside a[href*=trial_balance], aside a[href*=balance_sheet]",
    ),
    App(
        "Prefect",
        f"cp -r {INSTALLED}/prefect-data/. . && {_PREFECT} "
        f"{INSTALLED}/prefect/bin/prefect server start --host 127.0.0.1 --port {{port}} --analytics-off",
        "a[href$='/variables'], a[href$='/flows']",
    ),
]


@contextmanager
def serving(app: App) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        server = subprocess.Popen(
            app.command.format(port=port),
            shell=True,
            cwd=folder,
            env=os.environ | _OFFLINE,
            start_new_session=True,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        try:
            asyncio.run(locate(f"http://127.0.0.1:{port}", 120))
            yield f"http://127.0.0.1:{port}"
        finally:
            os.killpg(server.pid, signal.SIGKILL)
