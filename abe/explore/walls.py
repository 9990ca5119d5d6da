"""What can stand before the app's first page, and what to do about it."""

from abe.evidence.observations import Observation
from abe.model.survey import Survey

NO_LOGIN = "The first page asks for a password. Give a login under `auth`, or ABE stays outside."


def wall_on(first: Survey, *, has_login: bool) -> str:
    if first.asks_password and not has_login:
        return NO_LOGIN
    return first.cover and (
        f"The first page is covered by {first.cover}. Switch that off for the test, or start from a browser "
        "that has answered it, with `auth.storageState`."
    )


def trouble_with(observation: Observation) -> str:
    url = observation.step.url
    document = observation.document
    if document and observation.guarded:
        return f"{url} leads to {document.url}, which {observation.guarded[0]}. Start there, or see `allow`"
    if document and document.status in (401, 403):
        return f"{url} answered {document.status}. Give a login under `auth`"
    answer = f"answered {document.status or document.error}" if document else "did not load"
    return f"{url} {answer} and showed no page. Give the address of a page of the app"


def was_a_wall(earlier: Survey, screen: Survey) -> bool:
    """Whether a few controls have given way to the page behind them."""
    gone = not {each.selector for each in earlier.controls} & {each.selector for each in screen.controls}
    in_dialog = all(each.in_dialog or each.kind == "scroll" for each in earlier.controls)
    return earlier.url == screen.url and gone and (in_dialog or len(earlier.controls) <= 4) and bool(screen.controls)
