"""The real apps that are swept. Each starts in an empty folder, on fresh data."""

import asyncio
import json
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from abe.browser.address import locate

HERE = Path(__file__).parent.absolute()
INSTALLED, DATA = HERE / "installed", HERE / "data"
_IS_CUT_OFF = "ABE_BENCHMARK_IS_CUT_OFF"
_PORT = 8600  # as in CI, the same in every run
_PREFECT = (
    "PREFECT_HOME=$PWD PREFECT_UI_STATIC_DIRECTORY=$PWD/ui PREFECT_API_URL=http://127.0.0.1:{port}/api "
    "PREFECT_SERVER_UI_V2_ENABLED=false PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT=false"
)


@dataclass(frozen=True)
class App:
    name: str
    command: str  # serves it on {port}
    settings: dict = field(default_factory=dict)
    start: str = "/"


APPS = [
    App(
        "TiddlyWiki",
        f"cp -r {DATA}/wiki/. . && {INSTALLED}/node_modules/.bin/tiddlywiki . --listen host=127.0.0.1 port={{port}}",
    ),
    App(
        "Node-RED",
        f"cp {DATA}/node-red/* . && {INSTALLED}/node_modules/.bin/node-red --no-telemetry -u . -p {{port}}",
        {"auth": {"username": "librarian", "password": "open-the-shelves"}},
    ),
    App(
        "Fava",
        f"cp {INSTALLED}/example.beancount . && {INSTALLED}/venv/bin/fava example.beancount -H 127.0.0.1 -p {{port}}",
    ),
    App(
        "Prefect",
        f"cp -r {INSTALLED}/prefect-data/. . && {_PREFECT} "
        f"{INSTALLED}/prefect/bin/prefect server start --host 127.0.0.1 --port {{port}} --analytics-off",
    ),
]


def of_a_script(script: Path, home: Path) -> App:
    """One of `unseen/`, or of their form. It is installed under `home`, once."""
    about, folder = json.loads(script.with_suffix(".json").read_text()), home.absolute() / script.stem
    if not (folder / "installed").exists():
        subprocess.run([script.absolute(), "install", folder], check=True)
        (folder / "installed").touch()
    settings = {"auth": about["auth"]} if about["auth"] else {}
    return App(script.stem, f"{script.absolute()} serve {folder} {{port}}", settings, about["start"])


def cut_off_the_network() -> None:
    """Starts this program again with loopback only, since real apps link to other hosts."""
    if not os.environ.get(_IS_CUT_OFF):
        user = ["--map-root-user"] if os.geteuid() else []
        command = ["unshare", "--net", *user, "sh", "-c", 'ip link set lo up && exec "$@"', "sh", *sys.orig_argv]
        os.execvpe(command[0], command, os.environ | {_IS_CUT_OFF: "1"})


@contextmanager
def serving(app: App) -> Iterator[str]:
    """Only for a program that is cut off from the network, where every port is free."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        server = subprocess.Popen(
            app.command.format(port=_PORT),
            shell=True,
            cwd=folder,
            env=os.environ | {"DO_NOT_TRACK": "1"},
            start_new_session=True,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        try:
            asyncio.run(locate(f"http://127.0.0.1:{_PORT}", 120))
            yield f"http://127.0.0.1:{_PORT}{app.start}"
        finally:
            os.killpg(server.pid, signal.SIGKILL)
            server.wait()
