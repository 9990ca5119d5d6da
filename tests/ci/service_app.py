"""An app as a service container runs it: `python -m tests.ci.service_app NAME`."""

import sys
import threading

from tests.kit import Answer, App, moved, page

HOST = f"{sys.argv[1]}:3000"
SHELF = page("<p>Shelf</p>", "if (isSecureContext) shelf.open();")


def only_by_name(asked):
    return SHELF if asked.headers["host"] == HOST else Answer("Invalid host", 400)


ROUTES = {
    "app": {"GET /*": only_by_name},
    "web": {
        "GET /": moved(f"http://{HOST}/home"),
        "GET /home": page(f'<a href="http://{HOST}/shelf">Shelf</a>'),
        "GET /shelf": SHELF,
    },
}
App(ROUTES[sys.argv[1]], "0.0.0.0", 3000)
threading.Event().wait(300)
