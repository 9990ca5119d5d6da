"""Tiny apps on loopback, and ABE run on them."""

import json
import os
import subprocess
import sys
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import simple_websocket

from abe import session
from abe.config.loading import settings_from
from tests import shared_driver

ROOT = Path(__file__).parent.parent
HELPERS = """const one = css => document.querySelector(css);
const say = text => { one('#say').textContent = text; };
const get = (url, options) => fetch(url, options).then(r => r.ok ? r.json() : Promise.reject(new Error('status ' + r.status)));
const post = (url, body, headers) => get(url, {method: 'POST', body: JSON.stringify(body), headers});"""


@dataclass
class Answer:
    body: object = ""  # text, bytes, or an iterator of bytes
    status: int = 200
    kind: str = "text/html"
    headers: dict = field(default_factory=dict)


@dataclass
class Asked:
    method: str
    path: str
    query: dict
    headers: dict
    body: bytes

    @property
    def form(self):
        return dict(parse_qsl(self.body.decode(), keep_blank_values=True))


@dataclass
class Socket:
    """The route of a WebSocket. `hears` gets the peer, which has `send`, and each of its messages."""

    greeting: object = None  # a text, or a function that returns one
    hears: object = None
    peers: list = field(default_factory=list)

    def tell_all(self, text):
        for peer in list(self.peers):
            with suppress(simple_websocket.ConnectionClosed, OSError):
                peer.send(text)


def page(body, script="", status=200):
    head = '<!DOCTYPE html><meta charset="utf-8"><title>Library</title><link rel="icon" href="data:,">'
    return Answer(f"{head}<body>{body}<script>{HELPERS}\n{script}</script>", status)


def data(value, status=200):
    return Answer(json.dumps(value), status, "application/json", {"Access-Control-Allow-Origin": "*"})


def script(source):
    return Answer(source, kind="text/javascript")


def moved(to, **headers):
    return Answer("", 303, headers={"Location": to, **{name.replace("_", "-"): each for name, each in headers.items()}})


class _Handler(BaseHTTPRequestHandler):
    def serve(self):
        address = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length") or 0))
        headers = {name.lower(): value for name, value in self.headers.items()}
        asked = Asked(self.command, address.path, dict(parse_qsl(address.query, keep_blank_values=True)), headers, body)
        self.server.asked.append(asked)
        routes = self.server.routes
        answer = next((each for key, each in routes.items() if fnmatchcase(f"{asked.method} {asked.path}", key)), None)
        answer = (answer(asked) if callable(answer) else answer) or Answer("Not here", 404)
        if "sec-websocket-key" in headers:
            self.talk(answer if isinstance(answer, Socket) else Socket(answer.body), headers)
            return
        self.send_response(answer.status)
        for name, value in {"Content-Type": f"{answer.kind}; charset=utf-8", **answer.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        for chunk in [answer.body] if isinstance(answer.body, str | bytes) else answer.body:
            self.wfile.write(chunk.encode() if isinstance(chunk, str) else chunk)

    def talk(self, socket, headers):
        named = {f"HTTP_{name.upper().replace('-', '_')}": value for name, value in headers.items()}
        peer = simple_websocket.Server({"werkzeug.socket": self.connection, **named})
        with suppress(simple_websocket.ConnectionClosed):
            if greeting := socket.greeting() if callable(socket.greeting) else socket.greeting:
                peer.send(greeting)
            socket.peers.append(peer)
            while True:
                self.server.messages.append(message := peer.receive())
                if socket.hears:
                    socket.hears(peer, message)

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def log_message(self, *_):
        pass


for _method in ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"):
    setattr(_Handler, f"do_{_method}", _Handler.serve)


class App(ThreadingHTTPServer):
    """`routes` maps globs such as "GET /books/*" to an Answer, or to a function of the request."""

    request_queue_size = 128

    def __init__(self, routes, host="127.0.0.1", port=0):
        super().__init__((host, port), _Handler)
        self.routes, self.asked, self.messages = routes, [], []
        self.url = f"http://{host}:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    @property
    def calls(self):
        return {f"{each.method} {each.path}" for each in self.asked}

    @property
    def writes(self):
        return [f"{each.method} {each.path}" for each in self.asked if each.method not in ("GET", "HEAD")]

    def stop(self):
        self.shutdown()
        self.server_close()


def explore(app, out, listeners=(), run=shared_driver.run, **settings):
    wanted = {"url": getattr(app, "url", app), "failOn": "low", "maxSeconds": 240, "workers": 3, **settings}
    wanted.setdefault("knownFile", str(out / "abe-known.yml"))
    return run(session.run(settings_from(wanted), out, listeners))


def types_of(result):
    assert not result.summary.problem, result.summary.problem
    return [report.anomaly.type for report in result.reports]


def abe(*arguments, cwd, **environment):
    command = [sys.executable, "-m", "abe", *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, env=os.environ | environment, capture_output=True, text=True, timeout=400)


def events_in(out):
    return [json.loads(line) for line in sorted((out / "logs").iterdir())[-1].read_text().splitlines()]


def all_text_in(folder):
    return "\n".join(file.read_text(errors="replace") for file in folder.rglob("*") if file.is_file())
