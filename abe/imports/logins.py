"""A run has one login. Without `auth` in the settings, it is the one that the imported tests use."""

import re
from collections import Counter
from urllib.parse import urlsplit

from abe.config.settings import Auth, Settings
from abe.imports.draft import Draft, State
from abe.model.endpoints import origin
from abe.model.steps import Journey, Step

_MOST_FIELDS = 3  # a company, a name and a password. A form with more signs somebody up


def take_login(drafts: list[Draft], settings: Settings) -> None:
    """Sets `auth` where it is missing, and takes the steps that log in off the journeys that no longer need them."""
    logins = [(draft, _login_of(draft)) for draft in drafts]
    auth = settings.auth or Auth()
    if auth.steps or auth.password is not None or auth.storage_state:
        for draft, login in logins:
            if login and (draft.saves_state or (_goes_on(draft, login) and _is_replaced(login, auth))):
                _start_after(draft, login, settings.url)
        return

    # One journey alone may be trying a wrong password, or signing up.
    distinct = {tuple(draft.steps): login for draft, login in logins if login and _goes_on(draft, login)}
    shared = Counter(distinct.values())
    saved = [tuple(draft.steps) for draft, _ in logins if draft.saves_state and draft.passwords and not draft.ended_by]
    chosen = next(iter(saved), None) or next((login for login, uses in shared.most_common(1) if uses > 1), None)
    states = [_moved(draft.state, draft.home, settings.url) for draft in drafts if draft.state]
    if chosen:
        settings.auth = auth.model_copy(update={"steps": list(chosen)})
        for draft in drafts:
            if tuple(draft.steps[: len(chosen)]) == chosen:
                _start_after(draft, chosen, settings.url)
    elif states:
        settings.auth = auth.starting_from(max(states, key=states.count))
    if len(set(saved)) > 1 or (not chosen and any(each != states[0] for each in states)):
        settings.warnings.append(
            "The traces start from different logins, and ABE follows them all with one. Run it once for each user."
        )


def _login_of(draft: Draft) -> Journey:
    """The steps up to the sending of one password, if the journey starts with such."""
    typed = [step for step in draft.steps if step.action_type == "fill"]
    password = next((step for step in typed[:_MOST_FIELDS] if step.value in draft.passwords), None)
    if password is None or draft.state:
        return ()
    for index in range(draft.steps.index(password) + 1, len(draft.steps)):
        step = draft.steps[index]
        if step.action_type not in ("click", "press", "check", "uncheck"):
            break
        if step.action_type == "click" or (step.action_type == "press" and step.value == "Enter"):
            return tuple(draft.steps[: index + 1])
    return ()


def _is_replaced(login: Journey, auth: Auth) -> bool:
    """Somebody who is logged in may type a name and a password too, to add a user."""
    own = {auth.username, auth.password, *(step.value for step in auth.steps)} - {None}
    names = " ".join(f"{step.url} {step.selector} {step.label}" for step in login)
    return any(step.value in own for step in login) or bool(re.search(r"(log|sign).?in", names, re.IGNORECASE))


def _goes_on(draft: Draft, login: Journey) -> bool:
    rest = [step for step in draft.steps[len(login) :] if step.action_type != "wait"]
    return bool(rest) and not any(step.value in draft.passwords for step in rest[:_MOST_FIELDS])


def _start_after(draft: Draft, login: Journey, url: str) -> None:
    start = next((index for index, step in enumerate(draft.steps) if index >= len(login) and not _waits(step)), None)
    rest = [] if start is None else draft.steps[start:]
    if start is not None and rest[0].action_type != "navigate":
        landing = draft.pages.get(start, url)
        rest.insert(0, Step.navigate(landing if origin(landing) == origin(url) else url))
    draft.steps = rest


def _waits(step: Step) -> bool:
    return step.action_type == "wait"


def _moved(state: State, old: str, url: str) -> State:
    """The run's app may be without TLS, so a cookie is `secure` only where its name demands that."""
    old_host, new = urlsplit(old).hostname or "", urlsplit(url)
    cookies = [
        {**cookie, "domain": new.hostname, "secure": cookie["name"].startswith(("__Host-", "__Secure-"))}
        if f".{old_host}".endswith(f".{str(cookie.get('domain', '')).lstrip('.')}")
        else cookie
        for cookie in state["cookies"]
    ]
    origins = [{**each, "origin": origin(url)} if each["origin"] == old else each for each in state["origins"]]
    return {"cookies": cookies, "origins": origins}
