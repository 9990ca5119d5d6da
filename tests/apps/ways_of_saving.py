"""More apps for the catalogue: saves by a form, over a socket, after a wait, in parts, and beside something else."""

import json
from html import escape

from tests.apps.catalogue import SAY, TOP, case, only
from tests.apps.network_bugs import LOGIN
from tests.kit import Answer, Socket, data, moved, page

MENU = TOP + '<nav><a href="/hours">Opening hours</a></nav>'
HOURS = {"GET /hours": page(TOP + "<p>Open every day until eight.</p>")}
FAILED = "say('That could not be saved.')"


def wish_list(form, source="", headers=None):
    wishes = ["Niebla"]

    def home(_):
        rows = "".join(f"<li>{escape(each)}</li>" for each in wishes)
        shown = page(f"{TOP}<ul>{rows}</ul>{form}", source)
        return Answer(shown.body, headers=headers or {})

    return {"GET /": home, "POST /wishes": lambda asked: wishes.append(asked.form["title"]) or moved("/?added")}


WISH = '<form method="post" action="/wishes"><label>Title <input name="title" required %s></label><button>Add wish</button></form>'


@case("duplicate_submission", only("second click"), fault="second post")
def form_is_posted_twice(bug):
    return wish_list(WISH % "", "" if bug else "one('form').onsubmit = () => { one('button').disabled = true; };")


@case("input_lost", only("503"))
def back_from_the_error_page_has_lost_the_draft(bug):
    return wish_list(WISH % ('autocomplete="off"' if bug else ""), headers={"Cache-Control": "no-store"})


def notice_board(source, *, knows_repeats=True, greets=True):
    """`source` defines `pin`, and may set `opened`. The server tells all of each notice, which it knows by `key`."""
    notices = [{"key": "first", "text": "The reading room is closed on Monday."}]

    def hears(_, text):
        notice = json.loads(text)
        if not (knows_repeats and any(each["key"] == notice["key"] for each in notices)):
            notices.append(notice)
        socket.tell_all(json.dumps([notice]))

    def home(_):
        body = f"{TOP}<ul></ul><form><label>Notice <input required></label><button>Pin</button></form>{SAY}"
        return page(
            body,
            f"""let socket, opened = () => {{}}, heard = () => {{}}; const shown = new Set();
            const draw = notice => {{ if (!shown.has(notice.key)) one('ul').append(Object.assign(document.createElement('li'), {{textContent: notice.text}})); shown.add(notice.key); }};
            const send = notice => socket.readyState === 1 && socket.send(JSON.stringify({{type: 'pin', ...notice}}));
            {json.dumps(notices)}.forEach((each, at) => draw({{...each, key: {"each.key" if knows_repeats else "at"}}}));
            const connect = () => {{ socket = new WebSocket('/live'); socket.onopen = () => opened();
              socket.onmessage = event => JSON.parse(event.data).forEach(each => {{ draw(each); heard(each); }});
              socket.onclose = () => setTimeout(connect, 1000); }};
            {source} connect();
            one('form').onsubmit = event => {{ event.preventDefault(); pin({{key: crypto.randomUUID().replace(/-..../, '-1234'), text: one('input').value}}); }};""",
        )

    socket = Socket(lambda: json.dumps(notices if greets else []), hears)
    return {"GET /": home, "GET /live": socket}


REFUSES_WHEN_DOWN = """const pin = notice => { if (socket.readyState !== 1) return say('No connection. Try again in a moment.');
  say(''); send(notice); draw(notice); one('input').value = ''; };"""
KEEPS_AN_OUTBOX = """const outbox = new Map(); heard = notice => { outbox.clear(); say(''); };
  const pin = notice => { outbox.set(notice.key, notice); say('Sending…'); send(notice); one('input').value = ''; };"""


@case("false_success", only("socket down"), fault="socket down")
def notice_goes_into_a_closed_socket(bug):
    careless = "const pin = notice => { send(notice); draw(notice); one('input').value = ''; };"
    return notice_board(careless if bug else REFUSES_WHEN_DOWN)


@case("duplicate_submission", only("lost answer"))
def notice_is_sent_again_after_a_reconnection(bug):
    key = "{...each, key: crypto.randomUUID()}" if bug else "each"
    return notice_board(f"{KEEPS_AN_OUTBOX} opened = () => outbox.forEach(each => send({key}));", greets=False)


@case("duplicate_submission", only("socket down"), fault="socket down")
def outbox_is_emptied_twice(bug):
    again = "send({...each, key: crypto.randomUUID()});" if bug else ""
    return notice_board(f"{KEEPS_AN_OUTBOX} opened = () => outbox.forEach(each => {{ send(each); {again} }});")


@case("duplicate_submission", only("socket close"), endpoint="pin")
def notice_is_sent_again_on_each_connection(bug):
    again = "opened = () => send(notice);" if bug else ""
    source = f"const pin = notice => {{ send(notice); {again} one('input').value = ''; }};"
    return notice_board(source, knows_repeats=False, greets=False)


@case("silent_failure", only("socket down"), fault="missed news")
def notice_is_missed_while_the_socket_is_down(bug):
    return notice_board(REFUSES_WHEN_DOWN, greets=not bug)


def motto(source, button="<button>Save</button>"):
    stored = {"text": "Read more"}
    form = '<form onsubmit="return false"><label>Motto <textarea>%s</textarea></label>' + button + "</form>"
    save = "const box = one('textarea'), save = options => get('/api/motto', {method: 'PUT', body: JSON.stringify({text: box.value}), ...options});"
    return {
        "GET /": lambda _: page(MENU + form % escape(stored["text"]) + SAY, save + source),
        "PUT /api/motto": lambda asked: stored.update(json.loads(asked.body)) or data(stored),
        **HOURS,
    }


@case("false_success", only("503"))
def save_fails_once_undo_has_run_out(bug):
    return motto(f"""one('button').onclick = () => {{ say('Motto updated');
      setTimeout(() => save().catch(() => {{ {"" if bug else FAILED} }}), 5000); }};""")


@case("silent_failure", only("503"))
def timed_autosave_fails_silently(bug):
    return motto(
        f"""let saved = box.value;
        setInterval(() => {{ if (box.value !== saved) {{ saved = box.value; save().catch(() => {{ saved = ''; {"" if bug else FAILED} }}); }} }}, 6000);""",
        button="",
    )


@case("silent_failure", only("503"))
def save_on_blur_fails_silently(bug):
    return motto(f"box.onblur = () => save().catch(() => {{ {'' if bug else FAILED} }});", button="")


@case("input_lost", only("leave"))
def link_drops_the_pending_save(bug):
    return motto(f"""let isPending; onbeforeunload = event => {{ if (isPending && {json.dumps(not bug)}) event.preventDefault(); }};
      one('button').onclick = () => {{ isPending = true; say('Saving…');
        save().then(() => say('Saved'), () => {FAILED}).finally(() => {{ isPending = false; }}); }};""")


def shelves(save):
    names = ["Poetry"]
    form = "<form><label>Name <input required></label><label>Floor <input id='floor' required></label><button>Add shelf</button></form>"
    source = f"""let made; one('form').onsubmit = async event => {{ event.preventDefault(); say('Saving…');
      const name = one('input').value, floor = one('#floor').value;
      try {{ {save} made = null; event.target.reset(); say('The shelf was added.'); }} catch {{ {FAILED}; }} }};"""
    return {
        "GET /": lambda _: page(
            f"{TOP}<ul>{''.join(f'<li>{escape(each)}</li>' for each in names)}</ul>{form}{SAY}", source
        ),
        "POST /api/shelves": lambda asked: (
            names.append(json.loads(asked.body)["name"]) or data({"id": len(names)}, 201)
        ),
        "POST /api/shelves/*/place": data({}),
    }


@case("duplicate_submission", only("503"), endpoint="place")
def half_that_worked_is_done_again(bug):
    return shelves(
        f"made {'=' if bug else '||='} await post('/api/shelves', {{name}}); await post(`/api/shelves/${{made.id}}/place`, {{floor}});"
    )


@case("duplicate_submission", only("503"), fault="later part")
def first_of_two_records_is_made_again(bug):
    return shelves(
        f"made {'=' if bug else '||='} await post('/api/shelves', {{name}}); await post('/api/shelves', {{name: floor}});"
    )


@case("false_success", only("leave"), fault="slow upload")
def form_is_sent_before_its_upload_has_ended(bug):
    form = "<form><label>Cover <input type='file' required></label><label>Title <input id='title' required></label><button>Add book</button></form>"
    source = f"""let upload, cover = null;
      one('input').onchange = event => {{ upload = get('/api/covers', {{method: 'POST', body: event.target.files[0]}}).then(() => {{ cover = 'made-by-the-page'; }}); }};
      one('form').onsubmit = async event => {{ event.preventDefault(); say('Saving…'); {"" if bug else "await upload;"}
        await post('/api/books', {{title: one('#title').value, cover}}); say('The book was added.'); }};"""
    return {
        "GET /": page(TOP + form + SAY, source),
        "POST /api/covers": data({"id": 731}, 201),
        "POST /api/books": data({"id": 2}, 201),
    }


@case("no_recovery", {**only("401"), **LOGIN}, endpoint="token")
def failed_renewal_signs_out(bug):
    leave = "sessionStorage.draft = one('textarea').value; document.cookie = 'visit=; Max-Age=0; Path=/'; location = '/enter';"
    source = f"""one('form').onsubmit = async event => {{ event.preventDefault(); say('Saving…');
      const save = () => post('/api/reviews', {{text: one('textarea').value}});
      const renew = () => post('/api/token').catch(error => {{ if ({json.dumps(bug)} || error.message.includes('401')) {{ {leave} }} throw error; }});
      save().catch(error => error.message.includes('401') ? renew().then(save) : Promise.reject(error))
        .then(() => say('Thank you.'), () => {FAILED}); }};"""
    home = page(
        f"{TOP}<form><label>Review <textarea required></textarea></label><button>Add review</button></form>{SAY}",
        source,
    )
    door = '<form method="post"><input name="who"><input name="word" type="password"><button>Log in</button></form>'
    return {
        "GET /": lambda asked: home if "visit=8c1f0a77d2e4" in str(asked.headers) else moved("/enter"),
        "GET /enter": page(door),
        "POST /enter": moved("/", Set_Cookie="visit=8c1f0a77d2e4; Path=/"),
        "POST /api/token": data({}),
        "POST /api/reviews": data({}, 201),
    }


@case("no_recovery", {**only("401"), **LOGIN}, endpoint="session")
def failed_renewal_after_a_read_signs_out(bug):
    leave = "document.cookie = 'visit=; Max-Age=0; Path=/'; location = '/enter';"
    source = f"""const renew = () => post('/api/session/extend').catch(error => {{ if ({json.dumps(bug)}) {{ {leave} }} throw error; }});
      get('/api/loans').catch(() => renew().then(() => get('/api/loans'))).then(say, () => say('That could not be loaded.'));"""
    return {
        **failed_renewal_signs_out(bug),
        "GET /": lambda asked: (
            page(TOP + SAY, source) if "visit=8c1f0a77d2e4" in str(asked.headers) else moved("/enter")
        ),
        "GET /api/loans": data("Two books are due on Friday."),
        "POST /api/session/extend": data({}),
    }


@case("false_success", only("503"))
def question_stays_beside_an_error_and_is_no_stream(bug):
    """Above the place of a streamed answer, the question claims nothing. In a list of saved ones, it does."""
    source = """one('form').onsubmit = async event => { event.preventDefault(); say(''); one('h2').textContent = one('input').value;
      const answer = await fetch('/api/questions', {method: 'POST', body: one('input').value});
      say(answer.ok ? (await answer.text()).replace('data:', '') : 'That did not work. Try again.'); };"""
    form = "<form><label>Question <input required></label><button>Ask</button></form><h2></h2>"
    answer = Answer("Noted.", 201, "text/plain") if bug else Answer("data: Three weeks.\n\n", kind="text/event-stream")
    return {"GET /": page(TOP + form + SAY, source), "POST /api/questions": answer}


@case("silent_failure", only("cut body"), fault="short stream")
def stream_that_ends_early_is_shown_as_whole(bug):
    parts = [
        "Loans last three weeks. ",
        "They can be renewed twice. ",
        "Reserved books cannot. ",
        "Fines start on the next day.",
    ]
    events = "".join(f"data: {json.dumps({'text': each})}\n\n" for each in parts) + "data: [DONE]\n\n"
    source = f"""one('button').onclick = async () => {{ try {{
      const records = (await (await fetch('/api/answer')).text()).trim().split('\\n\\n').map(each => each.slice(6));
      if ({json.dumps(not bug)} && records.at(-1) !== '[DONE]') throw new Error('short');
      say(records.filter(each => each !== '[DONE]').map(each => JSON.parse(each).text).join(''));
      }} catch {{ say('The answer could not be loaded.'); }} }};"""
    return {
        "GET /": page(f"{TOP}<button>How long is a loan?</button>{SAY}", source),
        "GET /api/answer": Answer(events, kind="text/event-stream"),
    }
