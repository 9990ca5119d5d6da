"""`dom.html` looks as the page did, with no network."""

import io

import pytest
from PIL import Image, ImageChops

from abe.browser.scripts import page_script
from abe.report.snapshot import inert_page
from tests.kit import Answer, page

BODY = """<h1 class="title md:wide">Shelves</h1><p id="added">Added by a script</p><div id="host"></div>
<p class="imported">Imported</p><p class="framed">Of a constructed sheet</p><input id="name"><input id="lent" type="checkbox">"""
SCRIPT = """const sheetOf = css => { const sheet = new CSSStyleSheet(); sheet.replaceSync(css); return sheet; };
document.head.appendChild(document.createElement('style')).sheet.insertRule('#added { color: teal; margin-left: 5em }');
document.adoptedStyleSheets = [sheetOf('.framed { border: 3px solid orange }')];
host.attachShadow({mode: 'open'}).innerHTML = '<b>In the shadow</b>';
host.shadowRoot.adoptedStyleSheets = [sheetOf('b { color: purple }')];
one('#name').value = 'Typed'; lent.checked = true;"""
SHEET = r"""@import "/more.css"; body { background: #ffe; font-family: monospace } .title { color: maroon }
@media (min-width: 100px) { .md\:wide { padding: 20px 90px; background: silver } }"""


def css(text):
    return Answer(text, kind="text/css")


def snapshot_of(tab, url):
    tab.add_init_script(page_script())
    tab.goto(url)
    return inert_page(tab.evaluate("__abe.snapshot().html"))


@pytest.mark.parametrize("sheet_is_foreign", [False, True])
def test_the_copy_looks_the_same_and_asks_for_nothing(tab, serve, tmp_path, sheet_is_foreign):
    routes = {"GET /site.css": css(SHEET), "GET /more.css": css(".imported { background: pink }")}
    app = serve(routes)
    sheet = f"{(serve(routes) if sheet_is_foreign else app).url}/site.css"
    routes["GET /"] = page(f'<link rel="stylesheet" href="{sheet}">{BODY}', SCRIPT)
    tab.set_viewport_size({"width": 500, "height": 400})
    (tmp_path / "dom.html").write_text(snapshot_of(tab, app.url), encoding="utf-8")
    live, asked = tab.screenshot(), []
    tab.on("request", lambda request: asked.append(request.url))
    tab.goto((tmp_path / "dom.html").as_uri())
    pictures = [Image.open(io.BytesIO(each)).convert("RGB") for each in (live, tab.screenshot())]
    assert ImageChops.difference(*pictures).getbbox() is None
    assert asked == [tab.url]


def test_styles_bring_no_token_and_no_markup(tab, serve):
    sheet = r'h1 { background: url("/a.png?key=hunter22") } h1::after { content: "\3c/style><i id=out>" } h1::before { content: "\68unter33" }'
    routes = {"GET /site.css": css(sheet), "GET /": page('<link rel="stylesheet" href="/site.css"><h1>Shelves</h1>')}
    copy = snapshot_of(tab, serve(routes).url)
    assert "hunter22" not in copy
    assert '"hunter33"' in copy  # in the spelling that the search for secrets knows
    assert "<i id=out>" not in copy
