"""Ten small sites, each rebuilt from a public bug report. Each is a function of `bug` that returns routes."""

import json
import threading
import time
from collections.abc import Callable
from html import escape
from typing import NamedTuple

from tests.kit import Answer, Socket, data, moved

STYLE = """body{font:16px/1.5 system-ui,sans-serif;margin:0;color:#222}
header{display:flex;gap:2em;align-items:baseline;padding:.8em 1.5em;background:#eef1f4}nav a{margin-right:1em}
main{max-width:48em;padding:.5em 1.5em}label{display:block;margin:.6em 0}textarea{display:block;width:100%}
td,th{padding:.3em 1em .3em 0;text-align:left}.problem{color:#a11}small{color:#555}"""
BASICS = """const find = css => document.querySelector(css);
const make = (tag, text, ...children) => { const element = document.createElement(tag); element.append(text, ...children); return element; };
const newKey = () => crypto.randomUUID();
const warnWhile = isUnsaved => addEventListener('beforeunload', event => { if (isUnsaved()) { event.preventDefault(); event.returnValue = ''; } });
const send = (method, url, body) => fetch(url, {method, signal: AbortSignal.timeout(20000), ...(body && {body: JSON.stringify(body), headers: {'Content-Type': 'application/json'}})});
const read = response => { if (!response.ok) throw new Error('HTTP ' + response.status); return response.json(); };
const call = (method, url, body) => send(method, url, body).then(read);"""


class Report(NamedTuple):
    build: Callable
    types: tuple
    settings: dict


class Site:
    """`others` maps the path of each static page to its title and text."""

    def __init__(self, name, language, home, others):
        self.name, self.language, self.others = name, language, others
        titles = {"/": home} | {path: title for path, (title, _) in others.items()}
        self.links = "".join(f'<a href="{path}">{title}</a>' for path, title in titles.items())

    def page(self, body, source=""):
        head = f'<meta charset="utf-8"><title>{self.name}</title><link rel="icon" href="data:,"><style>{STYLE}</style>'
        header = f"<header><strong>{self.name}</strong><nav>{self.links}</nav></header>"
        code = f"<script>{{{BASICS}\n{source}}}</script>" if source else ""
        return Answer(f'<!DOCTYPE html><html lang="{self.language}">{head}<body>{header}<main>{body}</main>{code}')

    def routes(self, own):
        static = {
            f"GET {path}": self.page(f"<h1>{title}</h1><p>{text}</p>") for path, (title, text) in self.others.items()
        }
        return static | own


def literal(value):
    return json.dumps(value).replace("<", "\\u003c")


def volunteer_hours(bug):
    """A second click on a form that posts a whole page files the record twice. Reported in carpentries/amy."""
    site = Site(
        "Riverbank Wardens",
        "en",
        "Hours",
        {
            "/rota": ("Rota", "Work parties meet at the weir on Saturdays at ten."),
            "/safety": ("Safety", "Wear gloves, and never work beside the water alone."),
        },
    )
    entries = [("Ines Okafor", "Cleared the towpath drain")]
    guard = "" if bug else "find('button').disabled = true;"
    source = f"""const form = find('form'), fields = [...form.querySelectorAll('input, textarea')];
let posting = false;
if (location.search.includes('filed')) {{ sessionStorage.clear(); history.replaceState(null, '', '/'); }}
addEventListener('pageshow', () => {{
  posting = false; find('button').disabled = false; find('#progress').textContent = '';
  for (const field of fields) field.value = sessionStorage.getItem(field.name) ?? '';
}});
form.oninput = event => sessionStorage.setItem(event.target.name, event.target.value);
form.onsubmit = () => {{ posting = true; find('#progress').textContent = 'Filing your entry…'; {guard} }};
find('nav').onclick = event => {{
  if (posting && event.target.href && !confirm('Your entry is still being filed. Leave anyway?')) event.preventDefault();
}};"""

    def home(asked):
        rows = "".join(f"<tr><td>{escape(who)}<td>{escape(work)}" for who, work in entries)
        thanks = '<p role="status">Your entry has been filed.</p>' if "filed" in asked.query else ""
        return site.page(
            f"""<h1>Volunteer hours</h1>{thanks}<p>Our grant depends on this log, so please record every outing.</p>
<table><tr><th>Volunteer<th>Work done{rows}</table><h2>New entry</h2>
<form method="post" action="/entries"><label>Volunteer <input name="volunteer" required></label>
<label>Work done <textarea name="work" required></textarea></label><button>File entry</button> <span id="progress"></span></form>""",
            source,
        )

    def file_entry(asked):
        entries.append((asked.form.get("volunteer", ""), asked.form.get("work", "")))
        time.sleep(0.4)
        return moved("/?filed=1")

    return site.routes({"GET /": home, "POST /entries": file_entry})


def crew_chat(bug):
    """A message written while the socket is closed looks sent and is dropped. Reported in siteboon/claudecodeui."""
    site = Site(
        "Backstage",
        "en",
        "Crew room",
        {
            "/calls": ("Call times", "Crew at four, cast at six, doors at seven."),
            "/venue": ("Venue", "The loading dock is on Cooper Lane."),
        },
    )
    messages = {"first": {"id": "first", "author": "Marta", "text": "The hazer is refilled."}}

    def hear(peer, text):
        message = json.loads(text)
        stored = messages.setdefault(message["id"], {"id": message["id"], "author": "You", "text": message["text"]})
        socket.tell_all(json.dumps([stored]))

    socket = Socket(lambda: json.dumps(list(messages.values())), hear)
    when_closed = "show({...draft, author: 'You'}); finish();" if bug else "fail();"
    source = f"""const box = find('input'), button = find('button'), shown = new Set();
let socket, draft, timer, waiting = false;
function show(message) {{
  if (shown.has(message.id)) return;
  shown.add(message.id);
  find('#log').append(make('p', make('b', message.author + ': '), message.text, message.author === 'You' ? make('small', ' ✓') : ''));
}}
function wait(on) {{ waiting = button.disabled = box.readOnly = on; button.textContent = on ? 'Sending…' : 'Send'; clearTimeout(timer); }}
function finish() {{ wait(false); if (box.value === draft.text) box.value = ''; draft = null; find('.problem').textContent = ''; }}
function fail() {{ wait(false); find('.problem').textContent = 'Your message could not be sent. Please try again in a moment.'; }}
function connect() {{
  socket = new WebSocket(`ws://${{location.host}}/room`);
  socket.onmessage = event => {{
    find('#presence').textContent = 'Online';
    for (const message of JSON.parse(event.data)) {{ show(message); if (message.id === draft?.id) finish(); }}
  }};
  socket.onclose = () => {{
    find('#presence').textContent = shown.size ? 'Reconnecting…' : 'The room could not be reached. Trying again…';
    if (waiting) fail();
    setTimeout(connect, 3000);
  }};
}}
find('form').onsubmit = event => {{
  event.preventDefault();
  if (waiting) return;
  if (draft?.text !== box.value) draft = {{id: newKey(), text: box.value}};
  if (socket.readyState !== WebSocket.OPEN) {{ {when_closed} return; }}
  find('.problem').textContent = '';
  wait(true); timer = setTimeout(fail, 15000);
  socket.send(JSON.stringify(draft));
}};
warnWhile(() => draft && box.value);
connect();"""
    body = """<h1>Crew room</h1><p>Notes for everyone working tonight's show. <small id="presence">Connecting…</small></p>
<div id="log" role="log"></div><form><input aria-label="Message" placeholder="Write to the crew" size="40" required> <button>Send</button></form>
<p class="problem" role="alert"></p>"""
    return site.routes({"GET /": site.page(body, source), "GET /room": socket})


def workshop_orders(bug):
    """Each reconnect sends every earlier message again, as its listener stays on. Reported in stomp-js/ng2-stompjs."""
    site = Site(
        "Radwerk Lager",
        "de",
        "Anforderungen",
        {
            "/zeiten": ("Ausgabezeiten", "Das Lager gibt werktags von acht bis sechzehn Uhr Teile aus."),
            "/kontakt": ("Kontakt", "Frau Lindner erreichen Sie unter der Durchwahl 214."),
        },
    )
    orders = [{"reference": "first", "part": "Bremsbeläge, vier Paar"}]

    def hear(peer, text):
        orders.append(json.loads(text))
        socket.tell_all(json.dumps(orders))

    socket = Socket(lambda: json.dumps(orders), hear)
    unsubscribe = "" if bug else "onConnected.delete(transmit);"
    source = f"""const field = find('#part'), button = find('[type=submit]'), notice = find('output'), onConnected = new Set();
let socket, connected = false, order, busy = false, timer;
function settle(text, failed) {{
  clearTimeout(timer); busy = button.disabled = field.readOnly = false;
  notice.textContent = text; notice.className = failed ? 'problem' : '';
}}
function giveUp() {{ onConnected.delete(order.transmit); settle('Fehler: Die Anforderung wurde nicht bestätigt. Bitte erneut versuchen.', true); }}
function connect() {{
  const own = socket = new WebSocket(`ws://${{location.host}}/lager`);
  own.onmessage = event => {{
    const orders = JSON.parse(event.data);
    find('ol').replaceChildren(...orders.map(each => make('li', each.part)));
    if (order && orders.some(each => each.reference === order.reference)) {{
      if (!order.sent) onConnected.delete(order.transmit);
      if (field.value === order.part) field.value = '';
      order = null; settle('Die Anforderung ist im Lager eingegangen.');
    }}
    if (!connected) {{ connected = true; find('#line').textContent = ''; [...onConnected].forEach(listener => listener()); }}
  }};
  own.onclose = () => {{
    connected = false; find('#line').textContent = 'Keine Verbindung zum Lager. Neuer Versuch läuft …';
    if (busy && order.sent) giveUp();
    setTimeout(connect, 1500);
  }};
}}
find('form').onsubmit = event => {{
  event.preventDefault();
  if (busy) return;
  const part = field.value, reference = order?.part === part ? order.reference : newKey();
  const transmit = () => {{ {unsubscribe} own.sent = true; socket.send(JSON.stringify({{reference, part}})); }};
  const own = order = {{reference, part, transmit}};
  busy = button.disabled = field.readOnly = true; notice.className = ''; notice.textContent = 'Wird übermittelt …';
  timer = setTimeout(() => {{ giveUp(); if (own.sent) {{ connected = false; socket.close(); }} }}, 12000);
  onConnected.add(transmit);
  if (connected) transmit();
}};
warnWhile(() => order && field.value);
connect();"""
    body = """<h1>Teile anfordern</h1><p>Was bis elf Uhr eingeht, liegt nachmittags an Ihrem Montageständer.</p>
<form><label for="part">Teil und Menge</label><input id="part" required> <input type="submit" value="Anfordern"> <output></output></form>
<h2>Offene Anforderungen</h2><p id="line" role="status">Verbindung wird aufgebaut …</p><ol></ol>"""
    return site.routes({"GET /": site.page(body, source), "GET /lager": socket})


def build_monitor(bug):
    """Updates missed while the socket was down are never fetched afterwards. Reported in tektoncd/dashboard."""
    site = Site(
        "Kiln",
        "en",
        "Pipelines",
        {
            "/agents": ("Agents", "Two shared agents serve this workspace."),
            "/guide": ("Guide", "A pipeline checks out the main branch and runs its steps in order."),
        },
    )
    pipelines = {name: {"name": name, "state": "Idle", "version": 0} for name in ("storefront", "handbook")}
    socket = Socket()

    def change(pipeline, state):
        pipeline.update(state=state, version=pipeline["version"] + 1)
        socket.tell_all(json.dumps(pipeline))

    def start(asked):
        pipeline = pipelines[json.loads(asked.body)["name"]]
        if pipeline["state"] != "Running":
            change(pipeline, "Running")
            finish = threading.Timer(1.5, change, (pipeline, "Passed"))
            finish.daemon = True
            finish.start()
        return data(pipeline, 202)

    on_open = "if (!asked) load();" if bug else "load();"
    source = f"""const known = new Map(), starting = new Set();
let asked = false;
function draw() {{
  find('tbody').replaceChildren(...[...known.values()].map(({{name, state}}) => {{
    const button = make('button', starting.has(name) ? 'Starting…' : 'Run ' + name);
    button.disabled = starting.has(name) || state === 'Running';
    button.onclick = () => start(name);
    return make('tr', make('td', name), make('td', state), make('td', button));
  }}));
}}
function learn(pipeline) {{ if (pipeline.version >= (known.get(pipeline.name)?.version ?? 0)) known.set(pipeline.name, pipeline); draw(); }}
async function load() {{
  asked = true; find('#unloaded').hidden = true; find('#loading').hidden = false;
  try {{ (await call('GET', '/api/pipelines')).forEach(learn); }} catch {{ find('#unloaded').hidden = false; }}
  find('#loading').hidden = true;
}}
async function start(name) {{
  starting.add(name); find('#refused').textContent = ''; draw();
  try {{ learn(await call('POST', '/api/runs', {{name}})); }}
  catch {{ find('#refused').textContent = `Could not start ${{name}}. Please try again.`; }}
  starting.delete(name); draw();
}}
function watch() {{
  const socket = new WebSocket(`ws://${{location.host}}/events`);
  socket.onopen = () => {{ find('#paused').hidden = true; {on_open} }};
  socket.onmessage = event => learn(JSON.parse(event.data));
  socket.onclose = () => {{ find('#paused').hidden = false; if (!asked) load(); setTimeout(watch, 3000); }};
}}
find('#unloaded button').onclick = load;
setTimeout(() => asked || load(), 1500);
warnWhile(() => starting.size);
watch();"""
    body = """<h1>Pipelines</h1><p>States change here as the agents report them.</p>
<p id="paused" class="problem" role="status" hidden>Connection lost: live updates are paused. Reconnecting…</p><p id="loading">Loading pipelines…</p>
<p id="unloaded" class="problem" role="alert" hidden>The pipelines could not be loaded. <button>Try again</button></p>
<table><thead><tr><th>Pipeline<th>State<th>Action</thead><tbody></tbody></table><p id="refused" class="problem" role="alert"></p>"""
    return site.routes(
        {
            "GET /": site.page(body, source),
            "GET /api/pipelines": lambda asked: data(list(pipelines.values())),
            "POST /api/runs": start,
            "GET /events": socket,
        }
    )


def handbook_draft(bug):
    """A timed autosave takes an error status for success, so the text is lost. Reported in BookStackApp/BookStack."""
    site = Site(
        "Clinic Handbook",
        "en",
        "My draft",
        {
            "/shelves": ("Shelves", "Reception, Pharmacy and Surgery each keep a shelf."),
            "/style": ("House style", "Write short sentences, and say who does each task."),
        },
    )
    draft = {"text": "Unlock the side door first."}
    check = "" if bug else "if (!response.ok) throw new Error('HTTP ' + response.status);"
    source = f"""const editor = find('textarea'), state = find('#state');
let stored = editor.defaultValue, saving = false, failed = false;
const tell = text => {{ state.textContent = text; state.className = failed ? 'problem' : ''; find('button').hidden = !failed; }};
async function save() {{
  const text = editor.value;
  if (saving || (text === stored && !failed)) return;
  saving = find('button').disabled = true;
  if (!failed) tell('Saving draft…');
  try {{
    const response = await send('PUT', '/api/draft', {{text}});
    {check}
    if (response.ok) await response.json();
    stored = text; failed = false; tell(editor.value === text ? 'Draft saved' : 'Unsaved changes');
  }} catch {{ failed = true; tell('The draft could not be saved. Your text is still here, and we will keep trying.'); }}
  saving = find('button').disabled = false;
}}
editor.oninput = () => {{ if (!failed && !saving) tell(editor.value === stored ? 'Draft saved' : 'Unsaved changes'); }};
find('button').onclick = save;
setInterval(save, 3000);
warnWhile(() => saving || failed || editor.value !== stored);"""

    def home(asked):
        return site.page(
            f"""<h1>Opening the clinic</h1><p>Only you can see this draft. It is stored every few seconds as you write.</p>
<label>Page text <textarea rows="8">{escape(draft["text"])}</textarea></label>
<p><span id="state" aria-live="polite"></span> <button hidden>Try now</button></p>""",
            source,
        )

    def store(asked):
        draft["text"] = json.loads(asked.body)["text"]
        return data({"length": len(draft["text"])})

    return site.routes({"GET /": home, "PUT /api/draft": store})


def sales_board(bug):
    """A dragged card stays in its new column, with no word, when the save fails. Reported in frappe/crm."""
    site = Site(
        "Traiteur Morel",
        "fr",
        "Affaires",
        {
            "/tarifs": ("Tarifs", "Le buffet froid commence à dix-huit euros par convive."),
            "/equipe": ("Équipe", "Camille suit les mariages, Idriss les entreprises."),
        },
    )
    stages = {"contact": "Premier contact", "quote": "Devis envoyé", "signed": "Signé"}
    deals = {
        "1": {"title": "Mariage Perrin", "stage": "contact"},
        "2": {"title": "Séminaire Altéa", "stage": "contact"},
        "3": {"title": "Gala du conservatoire", "stage": "quote"},
    }
    undo = "origin.insertBefore(card, next?.parentNode === origin ? next : null); find('.problem').textContent = `Échec : « ${card.textContent} » n’a pas pu être déplacé. Veuillez réessayer.`;"
    source = f"""let dragged, pending = 0;
addEventListener('dragstart', event => {{ dragged = event.target.closest?.('article'); if (dragged) event.dataTransfer.setData('text/plain', dragged.dataset.deal); }});
for (const column of document.querySelectorAll('section')) {{
  column.ondragover = event => event.preventDefault();
  column.ondrop = async event => {{
    event.preventDefault();
    const card = dragged, origin = card?.parentNode, next = card?.nextSibling;
    dragged = null;
    if (!card || origin === column) return;
    column.append(card); card.draggable = false; pending++;
    find('#saving').hidden = false; find('.problem').textContent = '';
    try {{ await call('PATCH', '/api/affaires/' + card.dataset.deal, {{stage: column.dataset.stage}}); }}
    catch {{ {"" if bug else undo} }}
    card.draggable = true; find('#saving').hidden = !--pending;
  }};
}}
warnWhile(() => pending);"""
    style = "<style>.board{display:flex;gap:1em}section{flex:1;min-height:14em;padding:.6em;background:#f4f1ea}h2{font-size:1em}article{margin:.5em 0;padding:.6em;background:white;border:1px solid #ccc;cursor:grab;user-select:none}</style>"

    def column(stage):
        cards = "".join(
            f'<article draggable="true" data-deal="{number}">{deal["title"]}</article>'
            for number, deal in deals.items()
            if deal["stage"] == stage
        )
        return f'<section data-stage="{stage}"><h2>{stages[stage]}</h2>{cards}</section>'

    def home(asked):
        return site.page(
            f"""{style}<h1>Affaires en cours</h1><p>Faites glisser une carte pour changer son étape.</p>
<div class="board">{"".join(map(column, stages))}</div><p id="saving" hidden>Enregistrement…</p><p class="problem" role="alert"></p>""",
            source,
        )

    def move(asked):
        deal = deals[asked.path.rsplit("/", 1)[1]]
        deal["stage"] = json.loads(asked.body)["stage"]
        return data(deal)

    return site.routes({"GET /": home, "PATCH /api/affaires/*": move})


def watering_rules(bug):
    """When the second of two requests fails, a retry creates the first record again. Reported in cpvalente/ontime."""
    site = Site(
        "Huerto Las Acacias",
        "es",
        "Riego",
        {
            "/parcelas": ("Parcelas", "Hay doce parcelas, repartidas en dos terrazas."),
            "/normas": ("Normas", "En verano no se riega a mediodía."),
        },
    )
    rules = {"first": {"name": "Tomateras", "moment": "Al amanecer"}}

    def create(asked):
        wanted = json.loads(asked.body)
        rules.setdefault(wanted["key"], {"moment": None})["name"] = wanted["name"]
        return data({"id": wanted["key"], "name": wanted["name"]}, 201)

    def schedule(asked):
        wanted = json.loads(asked.body)
        rules[wanted["rule"]]["moment"] = wanted["moment"]
        return data(list(rules.values()), 201)

    forget = "created = null; key = newKey();"
    source = f"""const form = find('form'), fieldset = find('fieldset'), notice = find('#notice');
let key = newKey(), created = null, unfinished = false;
const draw = rules => find('ul').replaceChildren(...rules.map(rule => make('li', `${{rule.name}} — ${{rule.moment ?? 'sin horario'}}`)));
form.onsubmit = async event => {{
  event.preventDefault();
  if (fieldset.disabled) return;
  const name = form.elements.zone.value, moment = form.elements.moment.value;
  {f"if (created) {{ {forget} }}" if bug else ""}
  fieldset.disabled = unfinished = true; notice.className = ''; notice.textContent = 'Guardando…';
  try {{
    if (created?.name !== name) created = await call('POST', '/api/programas', {{key, name}});
    draw(await call('POST', '/api/horarios', {{rule: created.id, moment}}));
    {forget} unfinished = false; form.reset(); notice.textContent = 'Programa guardado.';
  }} catch {{ notice.className = 'problem'; notice.textContent = 'Error: no se pudo terminar de guardar el programa. Vuelve a intentarlo.'; }}
  fieldset.disabled = false;
}};
warnWhile(() => unfinished);"""
    body = """<h1>Programas de riego</h1><p>Cada programa abre el goteo de una zona durante veinte minutos.</p><ul></ul>
<form><fieldset><legend>Nuevo programa</legend><label>Zona <input name="zone" required></label>
<label>Momento <select name="moment"><option>Al amanecer<option>Al atardecer<option>A medianoche</select></label>
<button>Crear programa</button></fieldset></form><p id="notice" role="status"></p>"""
    return site.routes(
        {
            "GET /": lambda asked: site.page(body, f"{source}\ndraw({literal(list(rules.values()))});"),
            "POST /api/programas": create,
            "POST /api/horarios": schedule,
        }
    )


def grant_application(bug):
    """The form can be sent while its upload is going, and arrives without the file. Reported in nextcloud/forms."""
    site = Site(
        "Small Sparks Fund",
        "en",
        "Apply",
        {"/criteria": ("Criteria", "We give up to five hundred pounds to neighbourhood projects.")},
    )
    site.links += '<a href="/applications">My applications</a>'
    files, applications = {}, {}

    def upload(asked):
        files[asked.query["key"]] = asked.query["name"]
        time.sleep(0.3)
        return data({"id": asked.query["key"]}, 201)

    def apply(asked):
        wanted = json.loads(asked.body)
        applications[wanted["key"]] = (wanted["project"], files.get(wanted["file"], "no attachment"))
        return data({"received": True}, 201)

    def listed(asked):
        items = "".join(f"<li>{escape(project)} ({escape(name)})" for project, name in applications.values())
        return site.page("<h1>My applications</h1>" + (f"<ul>{items}</ul>" if items else "<p>None yet.</p>"))

    blocked = "sending" if bug else "sending || uploading"
    source = f"""const picker = find('[type=file]'), project = find('#project'), submit = find('#submit'), key = newKey();
let file = null, uploading = false, uploadFailed = false, sending = false, done = false;
function refresh() {{
  submit.disabled = {blocked}; submit.textContent = sending ? 'Submitting…' : 'Submit application';
  picker.disabled = sending || uploading; project.readOnly = sending; find('#unsent').hidden = !uploadFailed;
}}
async function upload() {{
  const chosen = picker.files[0];
  file = null; uploadFailed = false; uploading = Boolean(chosen); find('#trouble').textContent = '';
  find('#upload').textContent = chosen ? `Uploading ${{chosen.name}}…` : ''; refresh();
  if (!chosen) return;
  try {{
    const address = '/api/files?' + new URLSearchParams({{key, name: chosen.name}});
    file = (await fetch(address, {{method: 'POST', body: await chosen.arrayBuffer(), signal: AbortSignal.timeout(20000)}}).then(read)).id;
    find('#upload').textContent = chosen.name + ' is attached.';
  }} catch {{ uploadFailed = true; find('#upload').textContent = ''; }}
  uploading = false; refresh();
}}
picker.onchange = find('#again').onclick = upload;
find('#remove').onclick = () => {{ picker.value = ''; upload(); }};
find('form').onsubmit = async event => {{
  event.preventDefault();
  if (submit.disabled) return;
  if (uploadFailed) {{ find('#trouble').textContent = 'Not submitted: upload the file again, or remove it.'; return; }}
  sending = true; find('#trouble').textContent = ''; refresh();
  try {{
    await call('POST', '/api/applications', {{key, project: project.value, file}});
    done = find('form').hidden = true; find('#thanks').hidden = false;
  }} catch {{ find('#trouble').textContent = 'Your application could not be submitted. Please try again.'; }}
  sending = false; refresh();
}};
warnWhile(() => !done && (sending || uploading || uploadFailed || file));"""
    body = """<h1>Apply for a grant</h1><p>The panel meets each month. A budget helps us to decide sooner.</p>
<form><label>Project name <input id="project" required></label><label>Budget <input type="file"></label><p id="upload" role="status"></p>
<p id="unsent" class="problem" role="alert" hidden>The file could not be uploaded. <button type="button" id="again">Upload again</button> <button type="button" id="remove">Remove file</button></p>
<button id="submit">Submit application</button><p id="trouble" class="problem" role="alert"></p></form>
<p id="thanks" role="status" hidden>Thank you. We have received your application.</p>"""
    return site.routes(
        {
            "GET /": site.page(body, source),
            "GET /applications": listed,
            "POST /api/files": upload,
            "POST /api/applications": apply,
        }
    )


def meter_portal(bug):
    """A passing server error from the token's renewal signs the person out. Reported in metadist/synaplan."""
    site = Site(
        "Fellside Energy",
        "en",
        "My usage",
        {
            "/tariffs": ("Tariffs", "Members pay one flat rate, day and night."),
            "/help": ("Help", "Your meter sends us a reading each midnight."),
        },
    )
    access, renewal = "access=5d1c9be07a34f268", "renewal=e83b60f4c2971ad5"
    usage = {
        "electricity": [["January", "310 kWh"], ["February", "284 kWh"], ["March", "251 kWh"]],
        "gas": [["January", "96 m³"], ["February", "88 m³"], ["March", "61 m³"]],
    }
    is_ended = "!renewed.ok" if bug else "[401, 403].includes(renewed.status)"
    source = f"""const buttons = [...document.querySelectorAll('button')];
let fuel = 'electricity';
async function withSession(url) {{
  const response = await send('GET', url);
  if (response.status !== 401) return read(response);
  const renewed = await send('POST', '/api/session/renew');
  if ({is_ended}) {{ location.replace('/login?ended=1'); return new Promise(() => {{}}); }}
  await read(renewed);
  return call('GET', url);
}}
async function load() {{
  buttons.forEach(button => button.disabled = true);
  find('.problem').hidden = true; find('dl').replaceChildren(); find('h2').textContent = `Loading ${{fuel}} readings…`;
  try {{
    for (const [month, amount] of await withSession('/api/usage?fuel=' + fuel)) find('dl').append(make('dt', month), make('dd', amount));
  }} catch {{ find('.problem').hidden = false; }}
  find('h2').textContent = `Your ${{fuel}} this year`;
  buttons.forEach(button => button.disabled = false);
}}
buttons.forEach(button => button.onclick = () => {{ fuel = button.value || fuel; load(); }});
load();"""
    body = """<h1>Welcome back, Noor</h1><p>Monthly totals for 8 Tarn Road.</p>
<button value="electricity">Electricity</button> <button value="gas">Gas</button><h2></h2><dl></dl>
<p class="problem" role="alert" hidden>We could not load your readings. <button>Try again</button></p>"""

    def has(asked, cookie):
        return cookie in asked.headers.get("cookie", "")

    def door(note=""):
        return site.page(
            f"""<h1>Sign in</h1><p role="alert">{note}</p><form method="post" action="/login">
<label>Username <input name="username" autocomplete="username" required></label>
<label>Password <input name="password" type="password" required></label><button>Sign in</button></form>""",
            """find('form').onsubmit = () => { find('button').disabled = true; find('button').textContent = 'Signing in…'; };
addEventListener('pageshow', () => { find('button').disabled = false; find('button').textContent = 'Sign in'; });""",
        )

    def login_page(asked):
        if "ended" not in asked.query:
            return door()
        answer = door("Your session has ended. Please sign in again.")
        answer.headers["Set-Cookie"] = "renewal=; Path=/; Max-Age=0"
        return answer

    def sign_in(asked):
        if (asked.form.get("username"), asked.form.get("password")) != ("noor", "tarn-road-8"):
            return door("That username or password is wrong.")
        return moved("/", Set_Cookie=f"{renewal}; Path=/; HttpOnly")

    def with_access(answer):
        answer.headers["Set-Cookie"] = f"{access}; Path=/; HttpOnly"
        return answer

    def refused():
        return data({"error": "unauthorized"}, 401)

    def readings(asked):
        return data(usage[asked.query["fuel"]]) if has(asked, access) and has(asked, renewal) else refused()

    return site.routes(
        {
            "GET /": lambda asked: with_access(site.page(body, source)) if has(asked, renewal) else moved("/login"),
            "GET /login": login_page,
            "POST /login": sign_in,
            "GET /api/usage": readings,
            "POST /api/session/renew": lambda asked: with_access(data({})) if has(asked, renewal) else refused(),
        }
    )


def trail_assistant(bug):
    """A stream that closes before its last event is shown as a whole answer. Reported in Maximilien-ai/clawmax."""
    site = Site(
        "Cairn",
        "en",
        "Ask the ranger",
        {
            "/huts": ("Huts", "The three mountain huts are open from June to September."),
            "/about": ("About", "Cairn answers from the park's own route notes."),
        },
    )
    pieces = [
        "Start at the north car park ",
        "and follow the red markers to the lake. ",
        "From there the ridge path climbs ",
        "for about two hours. ",
        "Carry water, as the upper spring is dry. ",
        "Do not cross the ford after rain; ",
        "take the footbridge downstream instead.",
    ]

    def events():
        for piece in pieces:
            yield f"data: {json.dumps({'type': 'text', 'text': piece})}\n\n".encode()
            time.sleep(0.12)
        yield b'data: {"type": "complete"}\n\n'

    is_whole = "reply.textContent" if bug else "complete"
    source = f"""const question = find('textarea'), button = find('button'), reply = find('blockquote'), state = find('#state');
find('form').onsubmit = async event => {{
  event.preventDefault();
  if (button.disabled) return;
  button.disabled = question.readOnly = true; state.className = ''; state.textContent = 'The ranger is writing…';
  find('h2').textContent = question.value; reply.textContent = '';
  try {{
    const response = await send('POST', '/api/answers', {{question: question.value}});
    if (!response.ok || !response.headers.get('Content-Type')?.includes('event-stream')) throw new Error('no stream');
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    let rest = '', complete = false;
    for (let chunk; !(chunk = await reader.read()).done;) {{
      const frames = (rest + chunk.value).split('\\n\\n');
      rest = frames.pop();
      for (const frame of frames) {{
        const message = JSON.parse(frame.slice('data: '.length));
        if (message.type === 'complete') complete = true; else reply.append(message.text);
      }}
    }}
    if (!{is_whole}) throw new Error('ended early');
    state.textContent = question.value = '';
  }} catch {{
    state.className = 'problem';
    state.textContent = reply.textContent ? 'Something went wrong, and this answer is incomplete. Please ask again.' : 'We could not get an answer. Please ask again.';
  }}
  button.disabled = question.readOnly = false;
}};
warnWhile(() => button.disabled);"""
    body = """<h1>Ask the ranger</h1><p>Route advice for the high valley. Answers are not kept.</p>
<form><label>Your question <textarea required></textarea></label><button>Ask</button></form>
<h2></h2><blockquote></blockquote><p id="state" role="status"></p>"""
    return site.routes(
        {
            "GET /": site.page(body, source),
            "POST /api/answers": lambda asked: Answer(events(), kind="text/event-stream"),
        }
    )


LOGIN = {"auth": {"loginUrl": "/login", "username": "noor", "password": "tarn-road-8"}}
REPORTS = {
    "volunteer_hours": Report(volunteer_hours, ("duplicate_submission",), {}),
    "crew_chat": Report(crew_chat, ("false_success", "silent_failure", "input_lost"), {}),
    "workshop_orders": Report(workshop_orders, ("duplicate_submission",), {}),
    "build_monitor": Report(build_monitor, ("stale_response", "no_recovery", "stuck_loading"), {}),
    "handbook_draft": Report(handbook_draft, ("false_success", "silent_failure", "input_lost"), {}),
    "sales_board": Report(sales_board, ("false_success", "silent_failure"), {}),
    "watering_rules": Report(watering_rules, ("duplicate_submission",), {}),
    "grant_application": Report(grant_application, ("input_lost", "false_success", "silent_failure"), {}),
    "meter_portal": Report(meter_portal, ("no_recovery",), LOGIN),
    "trail_assistant": Report(trail_assistant, ("false_success", "silent_failure"), {}),
}
