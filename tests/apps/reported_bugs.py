"""More apps for the catalogue, each for a kind of bug that people have reported in public."""

from tests.apps.catalogue import LOANS, SAY, TOP, case, only
from tests.apps.network_bugs import LOGIN
from tests.kit import moved, page


@case("no_recovery", {**only("503"), **LOGIN})
def failed_fetch_drops_the_login_cookie(bug):
    """Only the server can tell that the login is gone."""
    leave = "document.cookie = 'visit=; Max-Age=0; Path=/'; location = '/enter';"
    failed = leave if bug else "say('No se pudieron cargar los préstamos.');"
    home = page(TOP + SAY, f"get('/api/loans').then(say, () => {{ {failed} }});")
    door = '<form method="post"><input name="who"><input name="word" type="password"><button>Entrar</button></form>'
    return {
        "GET /": lambda asked: home if "visit=8c1f0a77d2e4" in str(asked.headers) else moved("/enter"),
        "GET /enter": page(door),
        "POST /enter": moved("/", Set_Cookie="visit=8c1f0a77d2e4; Path=/"),
        **LOANS,
    }
