"""For `scripts/check_generated.py`: more apps with sockets, and fixes unlike those of the catalogue's twins."""

import json
import subprocess
from html import escape
from secrets import token_hex

from tests.apps.catalogue import SAY, TOP, only
from tests.apps.ways_of_saving import (
    FAILED,
    KEEPS_AN_OUTBOX,
    REFUSES_WHEN_DOWN,
    WISH,
    motto,
    notice_board,
    shelves,
    wish_list,
)
from tests.kit import ROOT, Answer, data, moved, page


def message_is_slow_with_no_sign(bug):
    sign = "" if bug else "say('Sending…');"
    return notice_board(
        f"heard = () => say('Your notice is now on the board, where it stays for two weeks.'); const pin = notice => {{ {sign} send(notice); }};",
        greets=False,
    )


def message_is_sent_at_each_click(bug):
    return notice_board(
        f"""heard = () => {{ say(''); one('input').value = ''; one('button').disabled = false; }};
        const pin = notice => {{ say('Sending…'); one('button').disabled = {json.dumps(not bug)}; send(notice); }};""",
        greets=False,
    )


def message_with_one_key_for_both_clicks():
    return notice_board(
        """let key; heard = () => { key = null; say(''); one('input').value = ''; };
        const pin = notice => { say('Sending…'); send({...notice, key: key ||= notice.key}); };""",
        greets=False,
    )


def outbox_that_says_nothing():
    return notice_board(
        KEEPS_AN_OUTBOX.replace("say('Sending…')", "draw(notice)") + "opened = () => outbox.forEach(send);"
    )


def form_with_a_token_that_is_taken_once():
    wishes = {"first": "Niebla"}

    def home(_):
        rows = "".join(f"<li>{escape(each)}</li>" for each in wishes.values())
        token = f'<input type="hidden" name="once" value="{token_hex()}"><button>'
        return page(f"{TOP}<ul>{rows}</ul>{(WISH % '').replace('<button>', token)}")

    def add(asked):
        wishes[asked.form["once"]] = asked.form["title"]
        return moved("/?added")

    return {"GET /": home, "POST /wishes": add}


def each_post_makes_a_page(bug):
    numbers = []

    def add(asked):
        if bug or asked.form["title"] not in numbers:
            numbers.append(asked.form["title"])
        return moved(f"/wishes/{len(numbers)}")

    return {"GET /": page(TOP + WISH % ""), "POST /wishes": add, "GET /wishes/*": page(TOP + "<p>Thank you.</p>")}


def form_that_a_script_sends():
    source = f"""one('form').onsubmit = async event => {{ event.preventDefault(); say('Saving…');
      const answer = await fetch('/wishes', {{method: 'POST', body: new URLSearchParams(new FormData(event.target))}});
      if (answer.ok) say('The wish was added.'); else {FAILED}; }};"""
    return wish_list(WISH % 'autocomplete="off"' + SAY, source, {"Cache-Control": "no-store"})


def button_that_is_disabled_while_the_socket_is_down():
    return notice_board(
        f"{REFUSES_WHEN_DOWN} opened = () => {{ one('button').disabled = false; socket.addEventListener('close', () => {{ one('button').disabled = true; }}); }};"
    )


def save_that_is_kept_alive():
    return motto("one('button').onclick = () => { say('Saving…'); save({keepalive: true}).then(() => say('Saved')); };")


def link_that_waits_for_the_save():
    return motto("""let pending; one('button').onclick = () => { say('Saving…'); pending = save().then(() => say('Saved')); };
      one('a').onclick = async event => { event.preventDefault(); await pending; location = event.target.href; };""")


def link_that_loads_no_page():
    return motto("""one('button').onclick = () => { say('Saving…'); save().then(() => say('Saved')); };
      one('a').onclick = event => { event.preventDefault(); history.pushState(0, '', event.target.href); one('form').hidden = true; };""")


def save_whose_parts_have_keys():
    names = {}
    routes = shelves("""made = await post('/api/shelves', {name}, {'Idempotency-Key': name});
      await post(`/api/shelves/${made.id}/place`, {floor});""")

    def add(asked):
        names[asked.headers["idempotency-key"]] = json.loads(asked.body)["name"]
        return data({"id": len(names)}, 201)

    def home(asked):
        rows = "".join(f"<li>{escape(each)}</li>" for each in names.values())
        return Answer(routes["GET /"](asked).body.replace("</ul>", f"{rows}</ul>"))

    return {**routes, "GET /": home, "POST /api/shelves": add}


def toast_has_gone_before_the_save(bug):
    return motto(f"""one('button').onclick = () => {{ say('Motto updated');
      setTimeout(() => say(''), 4000); setTimeout(() => save().catch(() => {{ {"" if bug else FAILED} }}), 5000); }};""")


class SocketIoBoard:
    def __init__(self, pin):
        form = "<ul></ul><form><label>Notice <input required></label><button>Pin</button></form>"
        source = f"""const socket = io(), item = text => Object.assign(document.createElement('li'), {{textContent: text}});
          socket.on('notices', texts => one('ul').replaceChildren(...texts.map(item)));
          one('form').onsubmit = event => {{ event.preventDefault(); const text = one('input').value; {pin} }};"""
        home = page(f'<script src="/socket.io/socket.io.js"></script>{TOP}{form}{SAY}', source).body
        command = ["node", ROOT / "tests/apps/socket_io_board.mjs", home]
        self._server = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        self.url = self._server.stdout.readline().strip()

    def stop(self):
        self._server.kill()
        self._server.communicate()


def socket_io_drops_a_notice(bug):
    return SocketIoBoard(f"""if (socket.connected || {json.dumps(not bug)}) socket.emit('notice:add', text, () => {{}});
      one('ul').append(item(text)); one('input').value = '';""")


def socket_io_sends_at_each_click(bug):
    return SocketIoBoard(f"""say('Sending…'); one('button').disabled = {json.dumps(not bug)};
      socket.emit('notice:add', text, () => {{ say(''); one('input').value = ''; one('button').disabled = false; }});""")


MORE_CASES = {
    message_is_slow_with_no_sign: ("slow_network_no_feedback", only("delay")),
    message_is_sent_at_each_click: ("duplicate_submission", only("second click")),
    each_post_makes_a_page: ("duplicate_submission", only("second click")),
    toast_has_gone_before_the_save: ("silent_failure", only("503")),
    socket_io_drops_a_notice: ("false_success", only("socket down")),
    socket_io_sends_at_each_click: ("duplicate_submission", only("second click")),
}
OTHER_FIXES = {
    "form_is_posted_twice": [form_with_a_token_that_is_taken_once],
    "back_from_the_error_page_has_lost_the_draft": [form_that_a_script_sends],
    "notice_goes_into_a_closed_socket": [outbox_that_says_nothing, button_that_is_disabled_while_the_socket_is_down],
    "link_drops_the_pending_save": [save_that_is_kept_alive, link_that_waits_for_the_save],
    "half_that_worked_is_done_again": [save_whose_parts_have_keys],
    "message_is_sent_at_each_click": [message_with_one_key_for_both_clicks],
}
