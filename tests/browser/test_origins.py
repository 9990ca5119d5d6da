"""An app is more than the origin of its start page."""

import threading

from tests.apps.catalogue import SAY, TOP
from tests.kit import Answer, data, explore, page, script, types_of


def test_errors_of_the_apps_other_origins_count_and_a_third_partys_do_not(serve, tmp_path):
    api = serve({"GET /loans": data("", 500)}, host="127.0.0.2")
    assets = serve(
        {"GET /assets/main-4f9c2e1a.js": script("one('#fines').onclick = () => shelf.open();")}, host="127.0.0.3"
    )
    widget = serve(
        {"GET /chat.js": script("one('#chat').onclick = () => chat.open();"), "GET /news": data("", 500)},
        host="127.0.0.4",
    )
    body = f"""<button onclick="fetch('{api.url}/loans')">Loans</button><button id="fines">Fines</button><button id="chat">Chat</button>
      <button onclick="fetch('{widget.url}/news')">News</button><a href="{assets.url}/about">About</a>
      <script defer src="{assets.url}/assets/main-4f9c2e1a.js"></script><script defer src="{widget.url}/chat.js"></script>"""
    app = serve({"GET /": page(body)})
    result = explore(app, tmp_path, appOrigins=[api.url])
    assert sorted(types_of(result)) == ["http_error", "js_exception"]
    assert result.summary.coverage.origins == sorted([app.url, api.url, assets.url])
    assert "GET /about" not in assets.calls


def test_login_headers_reach_the_sockets_of_named_origins_only(serve, tmp_path):
    named, guessed = (serve({"GET /*": data(1)}) for _ in range(2))
    opening = "".join(f"opens('ws{url[4:]}/live')," for url in (named.url, guessed.url))
    source = f"""const opens = url => new Promise(done => {{ new WebSocket(url).onmessage = done; }});
      fetch('{guessed.url}/loans'); fetch('/until-open');
      Promise.all([{opening} opens(`ws://${{location.host}}/live`)]).then(() => fetch('/open'));"""
    opened = threading.Event()
    app = serve({
        "GET /": page(TOP + SAY, source),
        "GET /live": data(1),
        "GET /open": lambda _: opened.set() or Answer(),
        "GET /until-open": lambda _: opened.wait(8) and Answer(),
    })  # fmt: skip
    explore(app, tmp_path, appOrigins=[named.url], auth={"headers": {"X-Key": "shelf-key-20481"}})
    keys = [
        {each.headers.get("x-key") for each in server.asked if each.path in ("/live", "/loans")}
        for server in (app, named, guessed)
    ]
    assert keys == [{"shelf-key-20481"}, {"shelf-key-20481"}, {None}]
