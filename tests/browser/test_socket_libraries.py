"""Writes over Socket.IO and Phoenix channels, with their real clients, and frames that ABE cannot read."""

import json
import subprocess

import pytest

from tests.apps.catalogue import SAY, TOP, only
from tests.kit import ROOT, Socket, explore, page, script, types_of

BOARD = f"{TOP}<ul></ul><form><label>Notice <input required></label><button>Pin</button></form>{SAY}"
DRAWS = """const item = text => Object.assign(document.createElement('li'), {textContent: text});
  const draw = texts => one('ul').replaceChildren(...texts.map(item));
  one('form').onsubmit = event => { event.preventDefault(); pin(one('input').value); one('input').value = ''; };"""


def cells_of(result):
    return {(each.endpoint, each.fault): each.outcome for each in result.summary.experiments}


@pytest.mark.parametrize(("bug", "upgrades_again"), [(True, True), (False, True), (False, False)])
@pytest.mark.slow
def test_socket_io_keeps_a_message_for_later_unless_the_page_drops_it(bug, upgrades_again, tmp_path):
    source = f"""{DRAWS} const socket = io(); socket.on('notices', texts => draw(texts));
      const pin = text => {{ if (socket.connected || {json.dumps(not bug)}) socket.emit('notice:add', text, () => {{}}); one('ul').append(item(text)); }};
      socket.io.opts.upgrade = {json.dumps(upgrades_again)};
      one('input').oninput = () => socket.emit('typing', true);"""
    home = page(f'<script src="/socket.io/socket.io.js"></script>{BOARD}', source).body
    command = ["node", ROOT / "tests/apps/socket_io_board.mjs", home]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            result = explore(server.stdout.readline().strip(), tmp_path, maxActions=3, **only("socket down"))
        finally:
            server.kill()
    assert cells_of(result) == {("WS /socket.io/#notice:add", "socket down"): "failed" if bug else "handled"}
    assert types_of(result) == ["false_success"] * bug


def test_a_phoenix_channel_runs_on_its_recording_with_the_numbers_of_each_visit(serve, tmp_path):
    notices = ["The reading room is closed on Monday."]

    def hears(peer, text):
        join, ref, topic, event, payload = json.loads(text)
        notices.extend([payload["text"]] if event == "pin" else [])
        peer.send(json.dumps([join, ref, topic, "phx_reply", {"status": "ok", "response": {"notices": notices}}]))

    source = f"""{DRAWS} const socket = new Phoenix.Socket('/socket'); socket.connect();
      for (let skipped = Math.random() * 9; skipped > 0; skipped--) socket.makeRef();
      const channel = socket.channel('board:1'); channel.join().receive('ok', answer => draw(answer.notices));
      const pin = text => {{ say('Sending…'); one('button').disabled = true; channel.push('pin', {{text}}, 60000)
        .receive('ok', answer => {{ draw(answer.notices); say(''); one('button').disabled = false; }}); }};"""
    app = serve({
        "GET /": page(f'<script src="/phoenix.js"></script>{BOARD}', source),
        "GET /phoenix.js": script((ROOT / "node_modules/phoenix/priv/static/phoenix.js").read_text()),
        "GET /socket/websocket": Socket(hears=hears),
    })  # fmt: skip
    result = explore(app, tmp_path, maxActions=3, writes="all", **only("delay", "second click"))
    assert cells_of(result) == {("WS /socket/websocket#pin", each): "handled" for each in ("delay", "second click")}
    assert len(notices) == 2


@pytest.mark.slow
def test_frames_that_are_no_text_are_faulted_and_said_to_be_unread(serve, tmp_path):
    source = f"""{DRAWS} const socket = new WebSocket('/live');
      const pin = text => {{ socket.send(new Uint8Array([200, 1, 255])); one('ul').append(item(text)); }};"""
    app = serve({"GET /": page(BOARD, source), "GET /live": Socket()})
    result = explore(app, tmp_path, maxActions=3, writes="all", **only("socket down"))
    assert types_of(result) == ["false_success"]
    assert any("cannot read the messages of WS /live" in each for each in result.summary.warnings)
