"""Small apps that come with a bug and without it. Each is a function of `bug` that returns routes."""

from dataclasses import dataclass

from abe.faults import kind_of
from abe.model.steps import repeats_last_step
from tests.kit import Answer, data, moved, page, script

SWEEP = {"networkChaos": {"enabled": True}}
OFFLINE = {"networkChaos": {"enabled": True, "profile": "offline"}}
DOWN = {"networkChaos": {"enabled": True, "blockedEndpoints": ["**/api/**"]}}
SLOW = {"networkChaos": {"enabled": True, "slowEndpoints": ["**/api/**=6000"]}}
BRIEFLY_SLOW = {"networkChaos": {"enabled": True, "slowEndpoints": ["**/api/**=2500"]}}
TOP = "<header><h1>Town Library</h1></header>"
SAY = '<p id="say"></p>'
SPINNER = "<style>.a{width:20px;height:20px;background:teal;animation:b 1s steps(4) infinite}@keyframes b{to{rotate:1turn}}</style>"
COMMENT = TOP + "<form><label>Comentario <textarea required></textarea></label><button>Publicar</button></form>" + SAY
CASES = {}
ON_A_BAD_NETWORK = []
# These are also saved with their write withheld. False where only the server's answer could show the bug.
WHEN_WITHHELD = {
    "item_added_offline_looks_saved": True,
    "toast_thanks_for_a_failed_save": True,
    "deleted_row_stays_away": True,
    "count_moves_and_is_not_saved": True,
    "comment_cleared_before_sent": True,
    "save_that_shows_nothing_fails_silently": True,
    "graphql_error_is_thanked": True,
    "only_one_of_two_writes_is_checked": False,
    "comment_posted_twice": False,
    "only_the_dialog_closes_while_it_waits": False,
    "dialog_whose_texts_are_read_by_post_stays_empty": False,
}


def only(*faults):
    return {"networkChaos": {"enabled": True, "faults": list(faults)}}


@dataclass
class Case:
    build: object
    type: str
    settings: dict
    fault: str | None  # the kind of experiment that it is about, where its settings lead to several
    endpoint: str

    def is_about(self, evidence):
        journey, fault = evidence.faulted.journey, evidence.faulted.faults[0]
        race = "second click" if repeats_last_step(journey) else "overtaken"
        name = race if journey[-1].overlaps and fault.kind == "delay" else fault.profile or kind_of(fault).name
        is_hit = not self.endpoint or any(
            self.endpoint in each.endpoint for each in evidence.hit or evidence.step.writes
        )
        return is_hit and (name == self.fault if self.fault else not journey[-1].overlaps)


def case(kind, settings=None, fault=None, endpoint=""):
    def register(build):
        CASES[build.__name__] = Case(build, kind, settings or {}, fault, endpoint)
        if "networkChaos" in (settings or {}):
            ON_A_BAD_NETWORK.append(build.__name__)
        return build

    return register


def on_click(handler, extra=""):
    return page(
        f"{TOP}{extra}<button>Show loans</button>{SAY}", f"one('button').onclick = async () => {{ {handler} }};"
    )


def comment_form(handler):
    prefix = "const box = one('textarea'), button = one('button'), text = box.value; event.preventDefault();"
    return {
        "GET /": page(COMMENT, f"one('form').onsubmit = async event => {{ {prefix} {handler} }};"),
        "POST /api/comments": data({"id": 7}, 201),
    }


LOANS = {"GET /api/loans": data("Two books are due on Friday.")}
BUSY = "button.disabled = true; say('Enviando…');"
TOLD = "() => say('No se pudo publicar.')"


@case("page_hang")
def endless_loop(bug):
    return {"GET /": on_click(f"let left = 3; while (left) left -= {0 if bug else 1}; say('Done');")}


@case("page_crash")
def memory_hog(bug):
    rounds = "Infinity" if bug else 2
    return {
        "GET /": on_click(
            f"const all = []; while (all.length < {rounds}) all.push(new Array(4e6).fill(1.5)); say('Done');"
        )
    }


@case("http_error")
def server_error_on_quote(bug):
    def search(asked):
        return (
            page("<h1>Oops</h1>", status=500) if bug and "'" in asked.query.get("title", "") else page("<h1>None</h1>")
        )

    return {"GET /": page('<form action="/find"><input name="title"><button>Find</button></form>'), "GET /find": search}


@case("http_error")
def address_built_from_undefined(bug):
    member = "{}" if bug else "{id: 4}"
    handler = f"say(await get('/api/members/' + ({member}).id).catch(() => 'No such member'));"
    return {"GET /": on_click(handler), "GET /api/members/*": data("unknown", 404)}


@case("js_exception")
def missing_property(bug):
    return {"GET /": on_click(f"say(({'{}' if bug else '{loans: []}'}).loans.length + ' loans');")}


@case("console_error")
def logged_error(bug):
    notice = "console.error('ResizeObserver loop completed with undelivered notifications.');"
    notice += "console.error('Drawing the shelves took 612.4 ms');"
    logged = f"console.{'error' if bug else 'warn'}('The loan list is out of date', null, true);"
    return {"GET /": on_click(f"{notice} {logged} say('None');")}


@case("console_error")
def logged_failure_names_its_duration(bug):
    logged = "Loading the loans failed, and took 30 s" if bug else "Loading the loans took 30 s"
    return {"GET /": on_click(f"console.error('{logged}'); say('None');")}


@case("offline_handling_missing", OFFLINE)
def lazy_chunk_offline(bug):
    fallback = "" if bug else "document.body.innerHTML = '<p>Hors ligne.</p><a href=/>Recharger</a>';"
    handler = (
        f"document.body.innerHTML = ''; try {{ (await import('/loans-9c41f7e2.js')).draw(); }} catch {{ {fallback} }}"
    )
    chunk = script("export const draw = () => { document.body.innerHTML = '<h1>Your loans</h1>'; };")
    return {"GET /": on_click(handler), "GET /loans-*.js": chunk}


@case("offline_handling_missing", OFFLINE)
def offline_copy_is_missing(bug):
    """Neither sends a request once it knows that it is offline."""
    copy = f"JSON.parse(localStorage.getItem('loans')){'' if bug else '?'}.text ?? 'Offline, with no saved copy'"
    return {"GET /": on_click(f"say(navigator.onLine ? await get('/api/loans') : {copy});"), **LOANS}


@case("offline_handling_missing", OFFLINE)
def only_an_unmarked_menu_is_left(bug):
    source = f"""one('[href="/loans"]').onclick = async event => {{ event.preventDefault();
      say(await get('/api/loans').catch(() => '{"" if bug else "Sem rede"}')); }};"""
    menu = '<p><a href="/">Home</a> · <a href="/loans">Loans</a></p>'
    return {"GET /": page(TOP + menu + '<p id="say">Open until eight.</p>', source), **LOANS}


@case("external_service_crash", only("503"))
def gateway_html_parsed_as_json(bug):
    check = "" if bug else "if (!r.ok) return say('Try later.');"
    handler = f"say('…'); const r = await fetch('/api/loans').catch(() => say('No network.')); if (!r) return; {check}"
    return {"GET /": on_click(handler + "say(await r.json());"), **LOANS}


@case("external_service_crash", only("drop"))
def third_party_script_blocked(bug, other):
    other.routes["GET /widget.js"] = script("window.widget = {start() {}};")
    start = "widget.start();" if bug else "window.widget?.start();"
    body = f'<main></main><script src="{other.url}/widget.js"></script>'
    return {"GET /": page(body, start + "one('main').innerHTML = '<h1>Town Library</h1><p>Open until eight.</p>';")}


@case("external_service_crash", DOWN)
def only_the_header_is_left(bug):
    failed = "" if bug else "say('The catalogue is unavailable.')"
    shelves = "one('#say').innerHTML = [...'ABCDEFGHIJKL'].map(name => `<button>Shelf ${name}</button>`).join('')"
    return {
        "GET /": page(
            "<div>Town Library</div>" + SAY, f"get('/api/loans').then(() => {shelves}, () => {{ {failed} }});"
        ),
        **LOANS,
    }


@case("stuck_loading", DOWN)
def spinner_outlives_gateway_error(bug):
    failed = "" if bug else "one('.a').remove(); alert('Laden fehlgeschlagen');"
    handler = "say(''); one('#say').innerHTML = '<i class=a style=display:block></i>';"
    return {"GET /": on_click(f"{handler} get('/api/loans').then(say, () => {{ {failed} }});", SPINNER), **LOANS}


@case("duplicate_submission", BRIEFLY_SLOW, "second click")
def comment_posted_twice(bug):
    """The twin leaves its button enabled too, but sends an idempotency key."""
    key = "{}" if bug else "{'Idempotency-Key': window.key ??= String(Math.random())}"
    return comment_form(
        f"say('Enviando…'); post('/api/comments', {{text}}, {key}).then(() => say('Publicado.'), {TOLD});"
    )


@case("stale_response", BRIEFLY_SLOW, "overtaken")
def older_search_overwrites_newer(bug):
    current = "true" if bug else "asked === field.value"
    handler = f"""const field = one('input'); field.oninput = async () => {{ const asked = field.value; say('…');
      const found = await get('/api/find?q=' + encodeURIComponent(asked)).catch(() => 'Failed'); if ({current}) say(found); }};"""
    return {
        "GET /": page(TOP + '<input aria-label="Title">' + SAY, handler),
        "GET /api/find": lambda asked: data("Emma, Beloved" if len(asked.query.get("q", "")) < 3 else "No such title"),
    }


@case("stale_response", BRIEFLY_SLOW, "overtaken")
def late_page_is_mixed_into_the_newer(bug):
    handler = f"""for (const link of document.links) link.onclick = async event => {{
      event.preventDefault(); history.pushState(0, '', link.href); say('…');
      const lines = await get('/api' + link.pathname);
      if ({"true" if bug else "link.href === location.href"}) one('#say').innerHTML += lines.map(line => `<p>${{line}}</p>`).join(''); }};"""
    return {
        "GET /api/maps": data(["Atlas", "Globe", "Sea chart"]),
        "GET /api/music": data(["Opera", "Jazz", "Folk"]),
        "GET /*": page('<nav><a href="/maps">Maps</a> <a href="/music">Music</a></nav>' + SAY, handler),
    }


@case("retry_storm", DOWN)
def retries_without_pause(bug):
    again = "load(tries + 1)" if bug else "tries < 2 && setTimeout(load, 400, tries + 1)"
    handler = f"const load = tries => get('/api/loans').then(say, () => {{ say('Failed.'); {again}; }}); load(0);"
    return {"GET /": on_click(handler), **LOANS}


@case("input_lost", DOWN)
def comment_cleared_before_sent(bug):
    early = "box.value = '';" if bug else ""
    sent = "() => { box.value = ''; say('Publicado.'); }"
    return comment_form(
        f"{BUSY} {early} await post('/api/comments', {{text}}).then({sent}, {TOLD}); button.disabled = false;"
    )


@case("false_success", OFFLINE)
def item_added_offline_looks_saved(bug):
    """The twin shows it at once too, but sends it when the network is back."""
    later = "" if bug else "addEventListener('online', () => post('/api/comments', {text}), {once: true})"
    return comment_form(f"say(text); box.value = ''; post('/api/comments', {{text}}).catch(() => {{ {later} }});")


@case("silent_failure", DOWN)
def save_fails_silently(bug):
    """The twin's only word is a toast that soon vanishes."""
    failed = "say('')" if bug else "{ say('投稿できませんでした'); setTimeout(say, 1500, ''); }"
    sent = "() => say('Publicado.')"
    return comment_form(
        f"{BUSY} await post('/api/comments', {{text}}).then({sent}, () => {failed}); button.disabled = false;"
    )


@case("silent_failure", only("socket close"))
def closed_socket_leaves_stale_data(bug):
    closed = "" if bug else "socket.onclose = () => setTimeout(connect, 1000);"
    source = f"""const connect = () => {{ const socket = new WebSocket('ws://' + location.host + '/live');
      socket.onmessage = event => say(event.data); {closed} }}; connect();"""
    return {"GET /": page(TOP + "<button>Help</button>" + SAY, source), "GET /live": Answer("Four seats are free")}


@case("no_recovery", DOWN)
def button_stays_disabled(bug):
    """The twin's stays disabled too, but it offers another."""
    offer = (
        ""
        if bug
        else "one('#say').append(Object.assign(document.createElement('button'), {textContent: 'Otra vez', onclick: send}));"
    )
    send = f"const send = () => post('/api/comments', {{text}}).then(() => say('Publicado.'), () => {{ say('Error.'); {offer} }});"
    return comment_form(f"{BUSY} {send} send();")


@case("no_recovery", {**DOWN, "auth": {"loginUrl": "/enter", "username": "ada", "password": "s3cret-shelf"}})
def failed_fetch_logs_out(bug):
    failed = "localStorage.clear(); location = '/enter';" if bug else "say('Could not load your loans.');"
    home = f"if (!localStorage.pass) location = '/enter'; else get('/api/loans').then(say, () => {{ {failed} }});"
    form = '<form action="/in" method="post"><input name="who"><input name="word" type="password"><button>Enter</button></form>'
    return {
        "GET /": page(TOP + SAY, home),
        "GET /enter": page(form),
        "POST /in": moved("/welcome"),
        "GET /welcome": page("", "localStorage.pass = 'yes'; location = '/';"),
        **LOANS,
    }


@case("garbled_content", DOWN)
def fine_becomes_nan(bug):
    fallback = "({})" if bug else "null"
    handler = f"const fine = await get('/api/fine').catch(() => {fallback}); say(fine ? `You owe Rp${{fine.cents / 100}}` : 'Failed');"
    return {"GET /": on_click(handler), "GET /api/fine": data({"cents": 250})}


@case("slow_network_no_feedback", SLOW)
def slow_click(bug):
    """The twin's only sign of work is a disabled button."""
    return {
        "GET /": on_click(f"one('button').disabled = {str(not bug).lower()}; say(await get('/api/loans'));"),
        **LOANS,
    }


@case("slow_network_no_feedback", {"networkChaos": {"enabled": True, "profile": "2g"}})
def empty_first_load(bug):
    bundle = script(f"// {'x' * 36_000}\ndocument.querySelector('main').textContent = 'Open until eight.';")
    return {
        "GET /": page(f'<main>{"" if bug else "Cargando"}</main><script defer src="/all.js"></script>'),
        "GET /all.js": bundle,
    }


@case("http_error")
def third_page_fails(bug):
    def loans(asked):
        return (
            data("Broken", 500) if bug and asked.query["page"] == "3" else data(f"Loans of page {asked.query['page']}")
        )

    handler = "window.at = (window.at ?? 0) + 1; say(await get('/api/loans?page=' + at).catch(() => 'Failed'));"
    return {"GET /": on_click(handler), "GET /api/loans": loans}


@case("silent_failure", DOWN)
def failure_passes_for_an_empty_list(bug):
    fallback = "({loans: []})" if bug else "null"
    words = "!found ? 'Sin conexión' : found.loans.join(', ') || 'No hay préstamos'"
    handler = f"say('…'); const found = await get('/api/loans').catch(() => {fallback}); say({words});"
    return {"GET /": on_click(handler), "GET /api/loans": data({"loans": ["Niebla", "Rayuela"]})}


@case("false_success", DOWN)
def toast_thanks_for_a_failed_save(bug):
    toast = "const toast = text => { one('#say').className = 'toast'; say(text); setTimeout(say, 1500, ''); };"
    outcome = "true" if bug else "answer.ok"
    send = "const answer = await fetch('/api/comments', {method: 'POST', body: text});"
    return comment_form(f"{toast} {send} toast({outcome} ? 'Publicado.' : 'No se pudo.');")


@case("false_success", {"networkChaos": {"enabled": True, "blockedEndpoints": ["**/api/comments"]}})
def only_one_of_two_writes_is_checked(bug):
    sent = (
        "const [draft, comment] = await Promise.allSettled([post('/api/drafts', {}), post('/api/comments', {text})]);"
    )
    told = f"say({'draft' if bug else 'comment'}.value ? 'Publicado.' : 'No se pudo.');"
    return {**comment_form(f"{BUSY} {sent} {told} button.disabled = false;"), "POST /api/drafts": data(1)}


@case("false_success", DOWN)
def ticked_box_is_not_saved(bug):
    """The twin's only word is that the tick goes again."""
    undo = "" if bug else "box.checked = !box.checked"
    source = (
        f"const box = one('input'); box.onchange = () => post('/api/loans/4', box.checked).catch(() => {{ {undo} }});"
    )
    return {
        "GET /": page(TOP + "<label><input type=checkbox> Emma is returned</label>", source),
        "POST /api/*": data(1),
    }


@case("false_success", DOWN)
def optimistic_click_is_never_taken_back(bug):
    undo = "" if bug else "button.hidden = false; say('');"
    handler = "const button = one('button'); button.hidden = true; say('You are on the list');"
    handler += f"post('/api/talks/4/join', {{}}).catch(() => {{ {undo} }});"
    return {"GET /": on_click(handler), "POST /api/*": data(1)}


@case("garbled_content", DOWN)
def field_is_filled_with_undefined(bug):
    fill = f"one('input').value = {'true' if bug else 'home.town'} ? home.town + ', UK' : ''; say(home.town ? '' : 'Failed');"
    handler = "const home = await get('/api/home').catch(() => ({}));" + fill
    return {"GET /": on_click(handler, "<input readonly>"), "GET /api/home": data({"town": "Derby"})}


@case("garbled_content", DOWN)
def request_starts_after_a_schedulers_turns(bug):
    """As in React, where an effect runs some tasks after the click, with no timer in between."""
    later = """const later = () => new Promise(done => { const {port1, port2} = new MessageChannel();
      port1.onmessage = done; port2.postMessage(0); }); const end = performance.now() + 45;
      while (performance.now() < end) await later();"""
    fallback = "undefined" if bug else "'unavailable'"
    return {"GET /": on_click(f"{later} say('Loans: ' + await get('/api/loans').catch(() => {fallback}));"), **LOANS}


@case("check_failed", {"checks": {"name": "no debt", "expression": "!document.body.innerText.includes('-2')"}})
def own_check_is_false(bug):
    return {"GET /": on_click(f"say('Books left: {-2 if bug else 0}');")}
