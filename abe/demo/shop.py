"""The demo shop's server. Its one bug is marked; the others are in `static/shop.js`."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from urllib.parse import parse_qs, urlsplit

_PRODUCTS = {
    "tea": [("🍵", "Spring sencha", 9), ("🌿", "Moroccan mint", 6), ("🍂", "Smoked lapsang", 8)],
    "pots": [("🫖", "Clay teapot", 34), ("☕", "Stoneware cup", 12), ("🥄", "Bamboo scoop", 4)],
}
_ANSWERS: dict[str, object] = {
    "GET /api/cart": {"items": "Spring sencha and a stoneware cup", "net": 21, "tax": 4},
    "GET /api/orders": ["Order 1042, on its way", "Order 987, delivered"],
    "GET /api/payment/methods": ["Card", "Bank transfer", "Gift voucher"],
    "GET /api/delivery": "Order by noon and it arrives the day after tomorrow.",
    "GET /api/reviews": ["“The sencha is the best I have had.”", "“The teapot pours without a drip.”"],
    "GET /api/stock": "Everything is in stock today.",
    "GET /api/points": "You have 120 points, enough for a free tin.",
    "GET /api/hours": "Open Monday to Saturday, nine to six.",
    "POST /api/checkout": {},
    "POST /api/newsletter": {},
    "POST /api/messages": {},
    "POST /api/vouchers": {},
}
_FILES = {"/shop.js": "text/javascript", "/shop.css": "text/css"}
_PAGES = ("/", "/cart", "/account", "/reviews", "/contact")


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        self.rfile.read(min(int(self.headers.get("Content-Length") or 0), 100_000))
        address = urlsplit(self.path)
        query = {name: values[0] for name, values in parse_qs(address.query).items()}
        if address.path in _PAGES or address.path in _FILES:
            name = "index.html" if address.path in _PAGES else address.path[1:]
            self._send(200, _FILES.get(address.path, "text/html"), (files("abe.demo") / "static" / name).read_bytes())
        elif address.path == "/api/products":
            self._send_data(200, _PRODUCTS.get(query.get("kind", ""), []))
        elif address.path == "/api/parcel":
            # The bug: an empty parcel number is not checked for.
            self._send_data(*((200, "It left our shop this morning.") if query.get("code") else (500, "Server error")))
        elif (name := f"{self.command} {address.path}") in _ANSWERS:
            self._send_data(200 if self.command == "GET" else 201, _ANSWERS[name])
        else:
            self._send(404, "text/html", b"<h1>Not found</h1>")

    def do_POST(self) -> None:
        self.do_GET()

    def _send_data(self, status: int, data: object) -> None:
        self._send(status, "application/json", json.dumps(data).encode())

    def _send(self, status: int, kind: str, body: bytes) -> None:
        self.send_response(status)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def handle(self) -> None:
        with suppress(ConnectionError, ValueError):
            super().handle()

    def log_message(self, format: str, *args: object) -> None:
        pass


class Shop(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, host: str = "127.0.0.1", port: int = 0) -> None:
        super().__init__((host, port), _Handler)
        self.url = f"http://{'localhost' if host in ('0.0.0.0', '127.0.0.1') else host}:{self.server_port}"

    def start(self) -> "Shop":
        threading.Thread(target=self.serve_forever, daemon=True).start()
        return self
