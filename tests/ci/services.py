"""Apps as service containers run them, each on its own port: `python -m tests.ci.services`."""

import base64
import hashlib
import json
import threading

from tests.kit import Answer, App, moved, page, script

INLINE = "window.inline = 'http://app:3000/ http://web:3000/';"
BUNDLE = "window.bundle = 'http://app:3000/ http://web:3000/';"


def digest(text):
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()


def strict(asked):
    """Takes only its own names, pins its scripts, and logs in through the API's port as OAuth does."""
    host = asked.headers["host"]
    if host not in ("app:3000", "web:3000"):
        return Answer("Invalid host", 400)
    if asked.path == "/bundle.js":
        return script(BUNDLE)
    if asked.path == "/worker.js":
        return script("")
    if asked.path == "/login":
        return moved(f"http://api:4000/authorize?redirect_uri=http://{host}/", Set_Cookie="login=1; Secure")
    body = f'<script>{INLINE}</script><script src="http://{host}/bundle.js" integrity="{digest(BUNDLE)}"></script>'
    return Answer(body, headers={"Content-Security-Policy": f"script-src 'self' '{digest(INLINE)}'"})


def api(asked):
    if asked.path == "/authorize":
        return moved(asked.query["redirect_uri"])
    allowed = {"Access-Control-Allow-Origin": asked.query["allow"], "Access-Control-Allow-Headers": "*"}
    return Answer(json.dumps(asked.headers["host"]), headers=allowed)


def only_localhost(header, answer):
    return lambda asked: answer if "localhost" in asked.headers.get(header, "localhost") else Answer("Blocked", 403)


HOME = page("<p>Home</p>")
PORTS = {
    3000: {"GET /*": strict},
    4000: {"GET /*": api},
    3001: {"GET /*": only_localhost("host", HOME)},
    3002: {
        "GET /": moved("/home"),
        "GET /home": page('<script src="/main.js"></script>'),
        "GET /main.js": only_localhost("origin", script("")),
    },
    3003: {"GET /": moved("http://localhost:3003/home"), "GET /home": HOME},
    3004: {"GET /": page('<meta property="og:url" content="http://localhost:3004/"><p>Home</p>')},
    3005: {"GET /": page('<a href="http://host.docker.internal:3005/">Home</a>')},
    3006: {"GET /": page("<p>Shelf</p>", "if (isSecureContext) shelf.open();")},
}

if __name__ == "__main__":
    for port, routes in PORTS.items():
        App(routes, "0.0.0.0", port)
    threading.Event().wait(600)
