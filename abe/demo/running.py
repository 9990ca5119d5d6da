"""`abe demo`."""

from pathlib import Path

from abe.config.loading import settings_from
from abe.demo.shop import Shop
from abe.model.errors import CannotRun
from abe.model.stored_map import MAP_FILE
from abe.report.wording import home
from abe.terminal import run_in_terminal

_MOST_SECONDS = 240


def _open_shop(host: str, port: int) -> Shop:
    try:
        return Shop(host, port)
    except OSError as error:
        raise CannotRun(f"The shop cannot listen on {host}:{port} ({error.strerror}). Choose another --port.") from None


def serve_shop(host: str, port: int) -> int:
    with _open_shop(host, port) as shop:
        print(f"The demo shop is at {shop.url}. Stop it with Ctrl-C.", flush=True)
        shop.serve_forever()
    return 0


def run_demo(out: Path, port: int) -> int:
    with _open_shop("127.0.0.1", port).start() as shop:
        wanted = {"maxSeconds": _MOST_SECONDS, "maxActions": 60, "workers": 6, "networkChaos": {"enabled": True}}
        settings = settings_from({"url": shop.url, "writes": "all", **wanted})
        settings.map_file = Path(__file__).with_name(MAP_FILE)  # One in the present folder is of another app.
        summary = run_in_terminal(settings, out).summary
        shop.shutdown()
    if summary.problem:
        return summary.exit_code
    print("\nThese bugs are planted, so the demo exits 0.")
    print(f"Open {out / 'reports' / 'index.html'} to see them.")
    if summary.anomalies:
        print(f"To replay one, start `abe demo --serve --port {shop.server_port}`, then run")
        print(f"  abe replay --report {out / home(summary.anomalies[0].id) / 'report.json'}")
    return 0
