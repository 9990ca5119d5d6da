"""ABE, two other explorers and a floor, on three real apps: `python -m benchmarks.compare [SECONDS]`."""

import asyncio
import platform
import re
import shutil
import socket
import sqlite3
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from abe.browser.address import locate
from abe.browser.launch import find_executable
from abe.model.endpoints import endpoint_name
from benchmarks.apps import cut_off_the_network
from benchmarks.measuring import baseline_times, measure, run_abe

HERE = Path(__file__).parent.absolute()
INSTALLED = HERE / "installed"
_REQUEST = re.compile(rb"(GET|POST|PUT|PATCH|DELETE) (/\S*) HTTP/1.1\r\n(.*?)\r\n\r\n", re.DOTALL)


class Counter:
    """A relay in front of the app, so that every tool's reach is counted alike."""

    def __init__(self, port: int, seconds: float) -> None:
        self.endpoints: set[str] = set()
        self.screens: set[str] = set()
        self._port, self._end, self._listener = port, time.monotonic() + seconds, socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self) -> None:
        while True:
            near = self._listener.accept()[0]
            with suppress(OSError):
                far = socket.create_connection(("127.0.0.1", self._port))
                for pair in ((near, far), (far, near)):
                    pair[1].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=self._copy, args=(*pair, pair[0] is near), daemon=True).start()

    def _copy(self, source: socket.socket, target: socket.socket, counts: bool) -> None:
        with suppress(OSError):
            while chunk := source.recv(65536):
                if counts and time.monotonic() < self._end and (found := _REQUEST.match(chunk)):
                    self._count(*(part.decode(errors="replace") for part in found.groups()))
                target.sendall(chunk)
            target.shutdown(socket.SHUT_WR)

    def _count(self, method: str, path: str, headers: str) -> None:
        """A single-page app asks for no document, so its screens are told by where its requests come from."""
        if not (kind := re.search(r"(?i)sec-fetch-dest: (document|empty)", headers)):
            return
        self.endpoints.add(_name(method, path))
        pages = re.findall(r"(?i)referer: (\S+)", headers) + ([path] if kind[1] == "document" else [])
        self.screens.update(_name("GET", page) for page in pages)


def _name(method: str, url: str) -> str:
    """`/help` only redirects to `/help/`, so they count as one."""
    return endpoint_name(method, url).rstrip("/")


@contextmanager
def serving(app: str, folder: Path) -> Iterator[tuple[int, str]]:
    """The app on fresh data: its port and first path."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with sqlite3.connect(folder / "library.db") as database:
        database.execute("create table authors(id integer primary key, name, country)")
        database.execute("create table books(id integer primary key, author_id references authors(id), shelf, year)")
        database.executemany(
            "insert into authors values(?,?,?)", [(n, f"Author {n}", "ABCD"[n % 4]) for n in range(40)]
        )
        database.executemany(
            "insert into books values(?,?,?,?)", [(n, n % 40, "XYZ"[n % 3], n % 9) for n in range(300)]
        )
    shutil.copy(INSTALLED / "example.beancount", folder)
    examples = INSTALLED / "node_modules/todomvc/examples"
    command = {
        "Datasette": [INSTALLED / "venv/bin/datasette", "library.db", "--port", port],
        "Fava": [INSTALLED / "venv/bin/fava", "example.beancount", "--host", "127.0.0.1", "--port", port],
        "TodoMVC": [sys.executable, "-m", "http.server", "-b", "127.0.0.1", "-d", examples, port],
    }[app]
    server = subprocess.Popen(list(map(str, command)), cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        asyncio.run(locate(f"http://127.0.0.1:{port}", 60))
        yield port, "/vanillajs/" if app == "TodoMVC" else "/"
    finally:
        server.kill()


def drive(tool: str, url: str, seconds: int, folder: Path) -> tuple[float, float]:
    """Actions a second over the tool's whole run, start-up included, and its peak memory."""
    if tool == "ABE":
        # The baseline gets 86% of the time.
        measured, events = run_abe(url, folder, "--max-seconds", seconds / 0.86, "--max-actions", 99999, "--workers", 1)
        times = baseline_times(events)
        return len(times) / (times[-1] - events[0]["timestamp"] / 1000 + 0.5), measured.peak_megabytes
    # The others follow links to outside sites, so their browser resolves no names.
    browser = folder / "browser"
    rules = "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    browser.write_text(f'#!/bin/sh\nexec {find_executable(None)} --no-sandbox --host-resolver-rules="{rules}" "$@"\n')
    browser.chmod(0o755)
    machine = "arm64" if platform.machine() == "aarch64" else "x64"
    bombadil = next((INSTALLED / "node_modules/@antithesishq/bombadil/binaries").glob(f"*linux*{machine}*"))
    bombadil.chmod(0o755)
    limits = ["--headless", "--no-sandbox", "--time-limit", f"{seconds}s", "--output-path", folder / "trace"]
    command = {
        "floor": [sys.executable, HERE / "floor.py", url, seconds],
        "chaosbringer": ["node", shutil.copy(HERE / "chaosbringer.mjs", INSTALLED), url, seconds],
        "bombadil": [bombadil, "browser", "test", *limits, url],
    }[tool]
    measured = measure(list(map(str, command)), seconds + 20, CHROME=str(browser))
    if tool == "bombadil":
        actions = sum(len(trace.read_bytes().splitlines()) for trace in folder.glob("trace/trace.jsonl"))
    else:
        actions = int(last) if (last := (measured.output.split() or [""])[-1]).isdigit() else 0
    return actions / measured.seconds, measured.peak_megabytes


def main(seconds: int) -> None:
    print("| App | Tool | Actions a second | Screens | Endpoints | Peak MB |\n| --- | --- | --- | --- | --- | --- |")
    for app in ("Datasette", "Fava", "TodoMVC"):
        for tool in ("ABE", "chaosbringer", "bombadil", "floor"):
            with tempfile.TemporaryDirectory() as name, serving(app, Path(name)) as (port, path):
                counter = Counter(port, seconds)
                rate, memory = drive(tool, counter.url + path, seconds, Path(name))
            cells = (
                app,
                tool,
                f"{rate:.1f}" if rate else "failed",
                len(counter.screens),
                len(counter.endpoints),
                round(memory),
            )
            print("| " + " | ".join(map(str, cells)) + " |", flush=True)


if __name__ == "__main__":
    cut_off_the_network()
    main(int(sys.argv[1]) if sys.argv[1:] else 60)
