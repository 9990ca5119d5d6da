"""`abe demo`."""

from pathlib import Path

from abe.config.loading import settings_from
from abe.demo.shop import Shop
from abe.model.errors import CannotRun
from abe.report.wording import replay_command
from abe.terminal import run_in_terminal

_SECONDS = 56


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
        # A whole sweep takes over a minute, and named faults go first.
        chaos = {"enabled": True, "sweep": True, "profile": "offline", "slowEndpoints": ["**/api/delivery=6000"]}
        # The shop is tiny, so more experiments fit side by side than on a real app.
        wanted = {"maxSeconds": _SECONDS, "maxActions": 90, "workers": 12, "networkChaos": chaos}
        summary = run_in_terminal(settings_from({"url": shop.url, **wanted}), out).summary
        shop.shutdown()
    if summary.problem:
        return summary.exit_code
    print("\nThese bugs are planted, so the demo exits 0. It stops within a minute, whatever is left to try.")
    print(f"Open {out / 'reports' / 'index.html'} to see them.")
    if summary.anomalies:
        print(f"To replay one, start `abe demo --serve --port {shop.server_port}`, then run")
        print(f"  {replay_command(summary.anomalies[0].id)}")
    return 0
