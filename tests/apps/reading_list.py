"""A small app with records, whose next commit may rename, add, remove or break a part."""

import json
from itertools import count

from tests.kit import Answer, data, page, script

MENU = '<nav><a href="/">Books</a> <a href="/hours">Hours</a></nav><p id="say" role="alert"></p>'
SEND = """const send = (method, url, body, then, failed = () => say('That failed.')) =>
  get(url, {method, body: body && JSON.stringify(body)}).then(then, failed);"""
LIST = """function draw(books) { one('ul').innerHTML = books.map(it => `<li><a href="/books/${it.id}">${it.title}</a>`).join(''); }
function load() { get('/api/books').then(draw, () => say('Loading failed.')); }
one('form').onsubmit = function add(event) { event.preventDefault(); say('');
  send('POST', '/api/books', {title: one('input').value}, () => { one('input').value = ''; load(); }); };
load();"""


def reading_list(first_id=7, add="Add book", lend="Lend", is_silent=False, can_lend=True, more_hours="", seeded=1):
    books, ids = {seeded: "Dune"}, count(first_id)

    def create(asked):
        books[number := next(ids)] = json.loads(asked.body)["title"]
        return data({"id": number, "title": books[number]}, 201)

    def book(asked):
        if (number := int(asked.path.rpartition("/")[2])) not in books:
            return Answer("Gone", 404)
        lending = f"<button id=lend>{lend}</button>" * can_lend
        return page(
            f"{MENU}<h1>{books[number]}</h1>{lending}<button id=out>Delete</button><script src=/book.js defer></script>"
        )

    failed = ", () => {}" * is_silent
    of_a_book = f"""{SEND} const at = '/api' + location.pathname;
      if (one('#lend')) one('#lend').onclick = function lend() {{ say(''); send('PUT', at, {{lent: true}}, () => one('h1').append(' (lent)'){failed}); }};
      one('#out').onclick = function remove() {{ say(''); send('DELETE', at, null, () => {{ location = '/'; }}); }};"""
    form = f"<form><label>Title <input required></label><button>{add}</button></form>"
    return {
        "GET /": page(f"{MENU}<ul></ul>{form}<script src=/list.js defer></script>"),
        "GET /list.js": script(SEND + LIST),
        "GET /book.js": script(of_a_book),
        "GET /hours": page(f"{MENU}<h1>Open until eight</h1>{more_hours}"),
        "GET /books/*": book,
        "GET /api/holidays": data("Closed on Monday"),
        "GET /api/books": lambda _: data([{"id": number, "title": title} for number, title in books.items()]),
        "POST /api/books": create,
        "PUT /api/books/*": data({"lent": True}),
        "DELETE /api/books/*": lambda asked: data({"was": books.pop(int(asked.path.rpartition("/")[2]), None)}),
    }
