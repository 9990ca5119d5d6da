"""Frames find their source, in the maps that bundlers and development servers write."""

import asyncio
import base64
import json
import random
import string
from collections import Counter
from types import SimpleNamespace
from urllib.parse import quote

import pytest

from abe.browser.address import Address
from abe.browser.storage import Storage
from abe.config.loading import settings_from
from abe.model.report import Evidence
from abe.redaction import Redactor
from abe.triage.mappings import SourceMap
from abe.triage.source_maps import SourceMaps
from abe.triage.source_paths import ProjectPaths, is_library
from tests.kit import Answer, data, page, script

DIGITS = string.ascii_uppercase + string.ascii_lowercase + string.digits + "+/"
LINE_42 = {"version": 3, "sources": ["../src/loans.ts"], "mappings": "AAyCI"}
LINKED = script("run();\n//# sourceMappingURL=app.js.map\n")


def vlq(number):
    rest, text = abs(number) << 1 | (number < 0), ""
    while rest >> 5:
        rest, text = rest >> 5, text + DIGITS[rest & 31 | 32]
    return text + DIGITS[rest]


def maps_of(app, owns=lambda _: False, **written):
    settings = settings_from({"url": app.url, **written})
    cookies = [{"name": "sid", "value": "1", "domain": "127.0.0.1"}, {"name": "sso", "value": "2", "domain": "id.test"}]
    runtime = SimpleNamespace(
        settings=settings,
        address=Address(app.url, app.url, _probe_url=app.url),
        redactor=Redactor(settings),
        headers={"X-Key": "open"},
        driver=SimpleNamespace(storage=Storage({"cookies": cookies, "origins": []})),
    )
    return SourceMaps(runtime, owns)


def frame(url, line=0, column=0):
    return SimpleNamespace(url=url, line=line, column=column)


def placed(maps, *frames):
    return [(source and (source.file, source.line), own) for source, own in asyncio.run(maps.places(frames))]


@pytest.mark.parametrize("segments_a_line", [3, 2500])
def test_every_place_in_a_long_map_is_found(segments_a_line):
    chance, lines, expected, before = random.Random(1), [], {}, (0, 0, 0)
    for line in range(10_000 // segments_a_line):
        segments, column = [], 0
        for _ in range(chance.randrange(2 * segments_a_line)):
            step, place = chance.randrange(2, 90), tuple(chance.randrange(most) for most in (3, 5000, 80))
            column += step
            if chance.random() < 0.1:
                segments.append(vlq(step))
                expected[line, column] = None
            else:
                segments.append(vlq(step) + "".join(vlq(new - old) for new, old in zip(place, before, strict=True)))
                before, expected[line, column] = place, ("abc"[place[0]], *place[1:], place[0] == 2)
        lines.append(",".join(segments))
        expected[line, 0] = None
    source_map = SourceMap({"sources": list("abc"), "ignoreList": [2], "mappings": ";".join(lines)})
    for line, column in chance.sample(list(expected), 100):
        assert source_map.look_up(line, column) == source_map.look_up(line, column + 1) == expected[line, column]


def test_an_index_map_shifts_columns_only_on_a_section_s_first_line():
    sections = [
        {"offset": {"line": 1, "column": 10}, "map": {"sources": ["a"], "mappings": "AAAA,KACA;EACA"}},
        {"offset": {"line": 2, "column": 20}, "map": {"sources": ["b"], "sourceRoot": "lib", "mappings": "AAAA"}},
    ]
    source_map = SourceMap({"sections": sections})
    found = [source_map.look_up(*place) for place in ((1, 9), (1, 14), (1, 15), (2, 2), (2, 20))]
    assert [each and each[:2] for each in found] == [None, ("a", 0), ("a", 1), ("a", 2), ("lib/b", 0)]


@pytest.mark.parametrize(
    ("served", "source", "path", "library"),
    [
        ("/static/dist/assets/index.js", "../../src/Cart.jsx", "src/Cart.jsx", False),
        ("/static/js/main.1a2b.js", "pages/Cart.js", "pages/Cart.js", False),
        ("/src/pages/Cart.jsx?t=1", "Cart.jsx", "src/pages/Cart.jsx", False),
        ("/src/Cart.vue", "Cart.vue?vue&type=script", "src/Cart.vue", False),
        ("/@fs/home/ana/shop/ui/Cart.jsx", "Cart.jsx", "ui/Cart.jsx", False),
        ("/node_modules/.vite/deps/ky.js?v=1", "../../ky/index.js", "node_modules/ky/index.js", True),
        ("/a.js", "webpack://@acme/shop/./src/cart.ts", "src/cart.ts", False),
        ("/a.js", "webpack://@acme/shop/src/cart.ts", "src/cart.ts", False),
        ("/a.js", "webpack:///./src/cart.ts?1a2b", "src/cart.ts", False),
        ("/a.js", "webpack://_N_E/./app/(shop)/[id]/page.js", "app/(shop)/[id]/page.js", False),
        ("/a.js", "webpack://shop/webpack/runtime/jsonp chunk loading", "webpack/runtime/jsonp chunk loading", True),
        ("/a.js", "turbopack:///[project]/app/(shop)/page.js", "app/(shop)/page.js", False),
        ("/a.js", "turbopack://%5Bproject%5D/app/page.js", "app/page.js", False),
        ("/a.js", "turbopack:///[turbopack]/browser/runtime.ts", "[turbopack]/browser/runtime.ts", True),
        ("/a.js", "file:///home/ana/shop/app/%28shop%29/page.js", "app/(shop)/page.js", False),
        ("/a.js", "C:\\Users\\Ana\\shop\\lib\\cart.js", "lib/cart.js", False),
        ("/a.js", "file:///srv/web/app/page.js", "app/page.js", False),
        ("/a.js", "file:///build/1/web/cart.js", "web/cart.js", False),
        ("/a.js", "file:///build/1/src/cart.js", "src/cart.js", False),
    ],
)
def test_a_source_is_named_by_its_path_in_the_project(tmp_path, monkeypatch, served, source, path, library):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "web").mkdir()
    (tmp_path / "web" / "cart.js").touch()
    paths = ProjectPaths()
    paths.learn_roots(
        "", ["file:///home/ana/shop/node_modules/a/a.js", "file:///C:/Users/Ana/shop/node_modules/a/a.js"]
    )
    paths.learn_roots('push(["[project]/app/error.js [app-client] (ecmascript)"', ["file:///srv/web/app/error.js"])
    found = paths.path_of(source, f"http://app{served}")
    assert (found, is_library(found)) == (path, library)


@pytest.mark.parametrize(
    "served",
    [
        LINKED,
        Answer("run();\n//# sourceMappingURL=old.map", headers={"SourceMap": "/app.js.map"}),
        Answer("run();", headers={"X-SourceMap": "app.js.map"}),
        script("run();\r\n/*# sourceMappingURL=app.js.map */\r\n"),
        script("run();//# sourceMappingURL=data:;base64," + base64.b64encode(json.dumps(LINE_42).encode()).decode()),
        script("run();\n//# sourceMappingURL=data:application/json," + quote(json.dumps(LINE_42))),
    ],
    ids=range(6),
)
def test_a_map_is_found_however_it_is_linked(serve, served):
    app = serve({"GET /app.js": served, "GET /app.js.map": Answer(")]}'\n" + json.dumps(LINE_42))})
    assert placed(maps_of(app), frame(f"{app.url}/app.js")) == [(("src/loans.ts", 42), True)]


@pytest.mark.parametrize(
    "answer",
    [None, page("{Hello}"), data({}), data({**LINE_42, "mappings": "A!"}), data({**LINE_42, "mappings": "ACAA"})],
    ids=range(5),
)
def test_a_broken_map_leaves_the_line_as_it_is_served(serve, answer):
    app = serve({"GET /app.js": LINKED, "GET /app.js.map": answer})
    source = asyncio.run(maps_of(app).source_of([frame(f"{app.url}/app.js", 0, 4)]))
    assert (source.file, source.line, source.column, source.mapped) == ("app.js", 1, 5, False)


def test_a_stack_names_the_app_s_own_line_and_each_file_is_fetched_once(serve):
    source_map = {"sources": ["../lib/ky.js", "../app/(shop)/page.js"], "ignoreList": [0], "mappings": "AAAA;ACIE"}
    app = serve({"GET /(shop)/app.js": LINKED, "GET /(shop)/app.js.map": data(source_map)})
    url, maps = f"{app.url}/(shop)/app.js", maps_of(app)
    evidence = Evidence(
        js_exceptions=[f"Error: no\n    at get ({url}:1:1)\n    at {url}?v=2:2:9\n    at f (<anonymous>)"]
    )
    asyncio.run(maps.rewrite(evidence))
    assert evidence.js_exceptions == [
        "Error: no\n    at get (lib/ky.js:1:1)\n    at app/(shop)/page.js:5:3\n    at f (<anonymous>)"
    ]
    assert (evidence.source.file, evidence.source.line) == ("app/(shop)/page.js", 5)
    assert placed(maps, frame(url), frame(url, 1)) == [(("lib/ky.js", 1), False), (("app/(shop)/page.js", 5), True)]
    assert Counter(each.path for each in app.asked) == {"/(shop)/app.js": 2, "/(shop)/app.js.map": 1}


def test_other_origins_are_asked_only_if_the_app_s_and_get_the_login_only_if_named(serve):
    app, named, guessed, stranger = (serve({"GET /app.js": LINKED, "GET /*.map": data(LINE_42)}) for _ in range(4))
    maps = maps_of(app, lambda url: url.startswith(guessed.url + "/"), appOrigins=[named.url])
    found = placed(maps, *(frame(f"{each.url}/app.js") for each in (named, guessed, stranger)))
    assert found == [(("src/loans.ts", 42), True), (("src/loans.ts", 42), True), (None, False)]
    sent = [
        {(asked.headers.get("x-key"), asked.headers.get("cookie")) for asked in each.asked}
        for each in (named, guessed, stranger)
    ]
    assert sent == [{("open", "sid=1")}, {(None, None)}, set()]


def test_neither_a_page_nor_an_excluded_map_is_asked_for(serve):
    app = serve({"GET /app.js": LINKED})
    maps = maps_of(app, exclude={"urls": ["**/*.map"]})
    assert placed(maps, frame(f"{app.url}/confirm?order=1"), frame(f"{app.url}/app.js")) == [(None, True), (None, True)]
    assert app.calls == {"GET /app.js"}
