"""More apps for the catalogue, each for a fault or a judgement that only a sweep brings."""

from itertools import count

from tests.apps.catalogue import BUSY, LOANS, SAY, TOLD, TOP, case, comment_form, on_click, only
from tests.kit import Answer, data, moved, page, script

WARN = '<p role="alert"></p>'
LOGIN = {"auth": {"loginUrl": "/enter", "username": "ada", "password": "s3cret-shelf"}}
THANKS = "() => { box.value = ''; say('¡Gracias!'); }"


@case("input_lost", {**only("401"), **LOGIN})
def draft_is_gone_after_logging_in_again(bug):
    keep = "" if bug else "window.draft = text;"
    door = '<form id="door"><input name="who"><input name="word" type="password"><button>Entrar</button></form>'
    source = f"""const draw = () => {{
      one('main').innerHTML = '<form><textarea required></textarea><button>Publicar</button></form>';
      const box = one('textarea'); box.value = window.draft ?? '';
      one('form').onsubmit = event => {{ event.preventDefault(); const text = box.value; say('Enviando…');
        post('/api/comments', {{text}}).then({THANKS}, () => {{ {keep} say(''); one('main').innerHTML = '{door}';
          door.onsubmit = event => {{ event.preventDefault(); post('/api/enter', {{}}).then(draw); }}; }}); }}; }}; draw();"""
    return {
        "GET /": page(f"{TOP}<main></main>{SAY}", source),
        "GET /enter": page(door.replace("<form", '<form method="post"')),
        "POST /enter": moved("/", Set_Cookie="visit=8c1f0a77d2e4"),
        "POST /api/*": data({"id": 7}, 201),
    }


@case("retry_storm", only("429"))
def rate_limit_is_hammered(bug):
    again = "return load()" if bug else "say('Demasiadas peticiones')"
    load = f"const load = async () => {{ const r = await fetch('/api/loans'); if (r.status === 429) {again}; else say(await r.json()); }};"
    return {"GET /": on_click(f"{load} load()"), **LOANS}


@case("duplicate_submission", only("lost answer"))
def retry_after_a_lost_answer_saves_twice(bug):
    send = f"post('/api/comments', {{text}}, {'{}' if bug else {'Idempotency-Key': 'k1'}})"
    return comment_form(f"{BUSY} await {send}.catch(() => {send}).then({THANKS}, {TOLD}); button.disabled = false;")


@case("false_success", only("200 error"))
def graphql_error_is_thanked(bug):
    check = "" if bug else ".then(answer => answer.errors && Promise.reject())"
    send = "post('/graphql', {query: 'mutation Say($text: String) { say(text: $text) }', variables: {text}})"
    routes = comment_form(f"{BUSY} await {send}{check}.then({THANKS}, {TOLD}); button.disabled = false;")
    return routes | {"POST /graphql": data({"data": {"say": 1}})}


@case("false_success", only("html page"))
def sign_in_page_is_taken_for_a_yes(bug):
    read = "r.ok || Promise.reject()" if bug else "r.json()"
    send = f"fetch('/api/comments', {{method: 'POST', body: text}}).then(r => {read})"
    return comment_form(f"{BUSY} await {send}.then({THANKS}, {TOLD}); button.disabled = false;")


@case("silent_failure", only("cut body"))
def half_an_answer_is_shown_as_whole(bug):
    handler = f"""say(''); one('[role=alert]').textContent = ''; const reader = (await fetch('/api/summary')).body.pipeThrough(new TextDecoderStream()).getReader();
      try {{ for (let part; !(part = await reader.read()).done;) one('#say').textContent += part.value; }}
      catch {{ {"" if bug else "one('[role=alert]').textContent = 'La respuesta se cortó.';"} }}"""
    words = "Emma thinks well of herself, makes poor matches for her friends and at last a good one for herself."
    return {"GET /": on_click(handler, WARN), "GET /api/summary": Answer(words, kind="text/plain")}


@case("stale_response", {**only("overtaken"), "writes": "all"}, "overtaken")
def older_autosave_arrives_last(bug):
    kept = ["Renew Emma"]
    send = "fetch('/api/notes', {method: 'PUT', body: text}).then(() => say('Guardado'))"
    source = f"""let turn = Promise.resolve(); one('textarea').oninput = event => {{ const text = event.target.value;
      say('Guardando…'); {send if bug else f"turn = turn.then(() => {send})"}; }};"""
    return {
        "GET /": lambda _: page(f"{TOP}<textarea>{kept[-1]}</textarea>{SAY}", source),
        "PUT /api/notes": lambda asked: kept.append(asked.body.decode()) or data(1),
    }


@case("input_lost", only("overtaken"), "overtaken")
def slow_answer_overwrites_the_typing(bug):
    source = f"""const box = one('input'); box.oninput = async () => {{ const asked = box.value;
      const found = await get('/api/find?q=' + asked); {"box.value = asked;" if bug else ""}
      if (box.value === asked && asked === window.last) say(found); }}; box.addEventListener('input', () => {{ window.last = box.value; }});"""
    return {"GET /": page(f'{TOP}<input type="search">{SAY}', source), "GET /api/find": data("Nothing found")}


@case("silent_failure", only("503", "failed poll"), "failed poll")
def one_failed_poll_ends_the_polling(bug):
    numbers = count()
    source = f"""const poll = async () => {{
      try {{ say(await get('/api/seats')); }} catch {{ if (!one('#say').textContent) say('Sin conexión'); else if ({int(bug)}) return; }}
      setTimeout(poll, 20000); }}; poll();"""
    return {"GET /": page(TOP + SAY, source), "GET /api/seats": lambda _: data(f"{next(numbers)} seats are free")}


@case("false_success", only("503"))
def deleted_row_stays_away(bug):
    back = "" if bug else "row.hidden = false;"
    rows = "".join(f"<li>{title} <button>Quitar</button></li>" for title in ("Niebla", "Nada", "Rayuela"))
    source = f"""for (const row of document.querySelectorAll('li')) row.lastChild.onclick = () => {{ row.hidden = true;
      get('/api/holds/4', {{method: 'DELETE'}}).catch(() => {{ {back} }}); }};"""
    return {"GET /": page(f"{TOP}<ul>{rows}</ul>", source), "DELETE /api/holds/*": data(1)}


@case("false_success", only("503"))
def count_moves_and_is_not_saved(bug):
    source = f"""const add = step => {{ one('b').textContent = +one('b').textContent + step; }};
      one('button').onclick = () => {{ add(1); post('/api/books/4/votes', {{}}).catch(() => add({0 if bug else -1})); }};"""
    return {"GET /": page(f"{TOP}<button>Me gusta</button><b>12</b>", source), "POST /api/books/*": data(1)}


@case("silent_failure", only("503"))
def form_offers_defaults_after_a_failed_load(bug):
    failed = "" if bug else "one('button').disabled = true; say('No se pudo cargar.');"
    source = f"one('form').onsubmit = () => false; get('/api/card').then(card => {{ one('input').value = card; }}, () => {{ {failed} }});"
    form = '<form><label>Días de préstamo <input value="14"></label><button>Guardar</button></form>'
    return {"GET /": page(TOP + form + SAY, source), "GET /api/card": data("30")}


@case("no_recovery", only("503"))
def message_outlives_the_retry(bug):
    clear = "" if bug else "one('[role=alert]').textContent = '';"
    handler = (
        f"{clear} get('/api/loans').then(say, () => {{ one('[role=alert]').textContent = 'No se pudo cargar.'; }});"
    )
    return {"GET /": on_click(handler, WARN), **LOANS}


@case("no_recovery", only("503"))
def page_that_failed_is_skipped(bug):
    handler = f"""window.at = (window.at ?? 0) + 1; say(''); get('/api/books?page=' + at).then(
      title => one('ul').append(Object.assign(document.createElement('li'), {{textContent: title}})),
      () => {{ at -= {0 if bug else 1}; say('No se pudo cargar.'); }});"""
    return {"GET /": on_click(handler, "<ul></ul>"), "GET /api/books": data("Niebla")}


@case("stuck_loading", only("503"))
def progress_bar_stops(bug):
    end = "" if bug else "bar.hidden = true; say('No se pudo cargar.');"
    handler = (
        f"bar.hidden = false; get('/api/loans').then(text => {{ bar.hidden = true; say(text); }}, () => {{ {end} }});"
    )
    return {"GET /": on_click(handler, '<progress id="bar" value="0.3" hidden></progress>'), **LOANS}


@case("external_service_crash", only("503"))
def failed_save_replaces_the_whole_app(bug):
    failed = (
        "document.body.innerHTML = '<h2>Algo ha ido mal</h2><button>Recargar</button>'" if bug else "say('No se pudo.')"
    )
    shelf = "<p>Niebla</p><p>Unamuno</p><p>En la estantería</p>"
    return {
        "GET /": on_click(f"post('/api/holds', {{}}).then(() => say('Reservado'), () => {{ {failed}; }})", shelf),
        "POST /api/holds": data({}, 201),
    }


@case("silent_failure", only("503"))
def request_of_a_web_worker_fails_silently(bug):
    worker = f"""const think = rows => new Promise(done => setTimeout(done, 120, rows));
      onmessage = () => think().then(() => fetch('/api/loans')).then(r => r.json()).then(think)
        .then(postMessage, () => {"0" if bug else "postMessage(null)"});"""
    source = """const worker = new Worker('/worker.js'); worker.onmessage = event => say(event.data ?? 'No se pudo cargar.');
      one('button').onclick = () => worker.postMessage(1);"""
    return {"GET /": page(f"{TOP}<button>Show loans</button>{SAY}", source), "GET /worker.js": script(worker), **LOANS}


@case("silent_failure", only("503"))
def fourth_try_ends_in_an_empty_list(bug):
    gave_up = "show([])" if bug else "say('No se pudo cargar.')"
    handler = f"""const show = rows => say(rows.join() || 'No tienes préstamos.'); say('Cargando…');
      for (const wait of [1000, 2000, 4000, 0]) {{ try {{ return show(await post('/api/loans/filter', {{}})); }} catch {{}}
        await new Promise(done => setTimeout(done, wait)); }} {gave_up};"""
    return {"GET /": on_click(handler), "POST /api/loans/filter": data(["Niebla", "Nada"])}
