"""Logs in, and again when the login has lapsed."""

import asyncio
import json
import re
from pathlib import Path
from urllib.parse import urlsplit

from abe.browser.channel import PageCodeFailed, clock
from abe.browser.driver import CERTAIN_HANG_SECONDS, TabLost
from abe.browser.storage import Storage
from abe.browser.tab import Tab
from abe.config.settings import Auth
from abe.evidence.observations import Observation
from abe.evidence.screen import Node
from abe.model.errors import CannotRun, UsageError
from abe.model.forms import Form, field_of, forms_on
from abe.model.saved_text import decode
from abe.model.steps import Step
from abe.model.survey import Survey
from abe.runtime.awaiting import until_requested
from abe.runtime.runtime import Runtime

_FORM_PATIENCE_MS = 10_000
_VERDICT_PATIENCE_MS = 4000
_LOGIN_WORDS = ("log in", "login", "sign in", "signin", "iniciar", "acceder", "anmelden", "connexion", "entrar")
_REFUSED = re.compile(r"(?i)(log|sign).?in failed|(wrong|invalid|incorrect).{0,30}(password|credentials)")


class LoginFailed(CannotRun):
    screenshot: bytes = b""

    def __init__(self, cause: str, advice: str = "Check the login under auth.", key: str = "password") -> None:
        """`key` is the setting that is most likely wrong."""
        super().__init__(f"The login failed: {cause}. {advice}")
        self.cause, self.key = cause, key


def has_login(runtime: Runtime) -> bool:
    auth = runtime.settings.auth
    return bool(auth and (auth.steps or auth.password is not None))


def asks_login(runtime: Runtime, screen: Survey | None) -> bool:
    """A login over two pages begins with no password field."""
    return bool(
        screen and (screen.asks_password or (runtime.login_door and _controls_of(screen) == runtime.login_door))
    )


def _controls_of(screen: Survey | None) -> frozenset[str]:
    return frozenset(each.selector for each in (screen.controls if screen else ()) if each.kind in ("field", "click"))


async def log_in(runtime: Runtime) -> None:
    """Leaves the login in the driver's storage, from which every later tab starts."""
    auth, driver = runtime.settings.auth, runtime.driver
    if auth is None:
        return
    traced = Storage(auth.state) if auth.state else Storage()
    driver.storage = _read_storage(auth.storage_state) if auth.storage_state else traced
    runtime.redactor.learn(driver.storage.named_values(), from_login=True)
    runtime.rules.origins.credentials |= {value for _, value, _ in driver.storage.named_values()}
    if not has_login(runtime):
        return
    async with driver.tab(CERTAIN_HANG_SECONDS) as tab:
        tab.interceptor.guarding, tab.logs_in = False, True
        login = _Login(runtime, auth, tab)
        try:
            await login.open_page()
            await login.fill_in()
            storage = await tab.storage()
            if login.door != _controls_of(await tab.survey()):
                runtime.login_door = login.door
            await login.check_that_it_opened_something(storage)
        except LoginFailed as failure:
            failure.screenshot = failure.screenshot or (await tab.capture(runtime.redactor.secrets_beside)).screenshot
            raise
        except PageCodeFailed as failure:
            raise CannotRun(f"{failure}.") from None
        except TabLost:
            raise LoginFailed("the page froze or closed", "Try it by hand in Chromium.", "loginUrl") from None
    driver.storage, runtime.login_steps = storage, login.steps
    runtime.redactor.learn(storage.named_values())
    runtime.rules.origins.credentials |= {value for _, value, _ in storage.named_values()}
    # What stands in the path of the first page names a workspace or the like.
    landing = urlsplit(tab.url).path
    runtime.redactor.learn([each for each in storage.named_values() if each[1] not in landing], from_login=True)


async def log_in_here(runtime: Runtime, tab: Tab) -> bool:
    """Fills in the login form that the tab shows, as a person would whose session has ended."""
    if not (runtime.settings.auth and has_login(runtime)):
        return False
    tab.interceptor.guarding, tab.logs_in = False, True
    try:
        await _Login(runtime, runtime.settings.auth, tab).fill_in()
    except LoginFailed:
        return False
    finally:
        tab.logs_in = False
    return True


def refusals_in(observation: Observation) -> set[str]:
    return {each.endpoint for each in observation.asked if each.own and not each.injected and each.status == 401}


def check_first_page(runtime: Runtime, arrival: Observation, screen: Survey | None) -> None:
    """A login that ABE was handed, and cannot renew, may have ended before the run."""
    if runtime.refused_at_start is not None:
        return
    runtime.refused_at_start = refused = refusals_in(arrival)
    data = [each for each in arrival.asked if each.own and each.transport == "script"]
    is_shut = any(each.top_level and each.status in (401, 403) for each in arrival.exchanges)
    only_refused = refused and not any(each.succeeded and each.answer_shape != "receipt" for each in data)
    auth = runtime.settings.auth
    if auth and not has_login(runtime):
        is_only_a_gate = auth.basic and not (auth.headers or auth.storage_state)
        if is_shut or (not is_only_a_gate and (only_refused or _is_login_page(screen))):
            raise _lapsed("is not accepted by the start page")


def _is_login_page(screen: Survey | None) -> bool:
    """A settings page may have a password field too, among much else."""
    return bool(screen and screen.asks_password and sum(each.kind == "field" for each in screen.controls) <= 4)


def _lapsed(how: str) -> CannotRun:
    return CannotRun(
        f"The login under `auth` {how}: it has probably expired. Renew auth.storageState or auth.headers, "
        "or give a username and password so that ABE can log in itself."
    )


async def renew_if_lapsed(runtime: Runtime, url: str) -> bool:
    """Called when `url` has led to what may be the login. Returns whether there is a new login to try it with."""
    auth, stale = runtime.settings.auth, runtime.driver.storage
    if auth is None:
        return False
    async with runtime.login_lock:
        if runtime.driver.storage is not stale:
            return True
        async with runtime.driver.tab() as tab:
            # The start page tells a lapsed login from a page that simply has a password field.
            start = runtime.url("")
            arrival = await runtime.perform(tab, Step.navigate(start), 0, "confirm")
            is_refused = bool(refusals_in(arrival) - (runtime.refused_at_start or set()))
            is_only_a_gate = not (has_login(runtime) or auth.headers or auth.storage_state)
            lapsed = is_refused or (not is_only_a_gate and asks_login(runtime, await tab.survey()))
            if not lapsed and not is_only_a_gate and url not in (start, runtime.url(auth.login_url or "")):
                arrival = await runtime.perform(tab, Step.navigate(url), 0, "confirm")
                lapsed = asks_login(runtime, await tab.survey()) and arrival.url != url
        if lapsed and not has_login(runtime):
            raise _lapsed("stopped working during the run")
        if lapsed:
            await log_in(runtime)
        return lapsed


def _read_storage(path: Path) -> Storage:
    try:
        state = json.loads(decode(path.read_bytes()))
        storage = Storage({"cookies": state.get("cookies", []), "origins": state.get("origins", [])})
        storage.named_values()
    except OSError as error:
        raise UsageError(f"Cannot read auth.storageState, {path}: {error.strerror}. Check the path.") from None
    except (ValueError, AttributeError, KeyError, TypeError):
        raise UsageError(f"{path} is no Playwright storage state. Save one with context.storage_state().") from None
    return storage


class _Login:
    def __init__(self, runtime: Runtime, auth: Auth, tab: Tab) -> None:
        self.steps: list[Step] = []
        self.door: frozenset[str] = frozenset()
        self._runtime, self._auth, self._tab = runtime, auth, tab
        self._stored_before: list[tuple[str, str, bool]] | None = None

    async def open_page(self) -> None:
        if not self._auth.steps or self._auth.steps[0].action_type != "navigate":
            await self._do(Step.navigate(self._runtime.url(self._auth.login_url or "")))

    async def fill_in(self) -> None:
        if not self._auth.steps:
            await self._by_form()
            return
        for step in self._auth.steps:
            await self._do(self._runtime.resolve(step))
        await self._check_accepted()

    async def _by_form(self) -> None:
        named = self._auth.username is None
        for _ in range(3):
            form = await self._find_form(named)
            password = next((each for each in form.fields if field_of(each).type == "password"), None)
            before = form.texts[: form.texts.index(password)] if password else form.texts
            if before and self._auth.username is not None and not (named and field_of(before[-1]).value):
                await self._do(before[-1].step("fill", self._auth.username))
            named = True
            if password:
                await self._do(password.step("fill", self._auth.password))
            button = form.buttons[0] if form.buttons else None
            if submit := form.submit(button, password):
                await self._do(submit)
            if password:
                await self._check_accepted()
                return
        raise LoginFailed("no password field came", "Give the steps under auth.steps.", "username")

    async def _find_form(self, needs_password: bool) -> Form:
        started, opened = clock(), False
        while clock() - started < _FORM_PATIENCE_MS:
            screen = await self._tab.survey() or Survey(url="")
            forms = forms_on(screen)
            with_password = [form for form in forms if any(field_of(each).type == "password" for each in form.fields)]
            if with_password:
                return min(with_password, key=lambda form: len(form.texts))  # not the sign-up form beside it
            if clock() - started > 1000:
                first_pages = [form for form in forms if len(form.texts) == 1 and _asks_for_name(form)]
                if first_pages and not needs_password:
                    return first_pages[0]
                doors = [each for each in screen.controls if any(word in each.label.lower() for word in _LOGIN_WORDS)]
                if doors and not opened and not needs_password:
                    opened = True
                    await self._do(doors[0].step("click"))
            await asyncio.sleep(0.1)
        raise LoginFailed(
            f"found no {'password field' if needs_password else 'login form'} at {self._tab.url}",
            "Set auth.loginUrl to the page that has it, or give the steps under auth.steps.",
            "username" if needs_password and self._auth.username else "loginUrl",
        )

    async def _check_accepted(self) -> None:
        started = clock()
        while not (screen := await self._tab.survey()) or screen.asks_password:
            if clock() - started > _VERDICT_PATIENCE_MS:
                raise LoginFailed("the app still asks for a password")
            await asyncio.sleep(0.1)
        for sent in self._tab.current.exchanges:
            if sent.writes and (sent.status in (401, 403) or (sent.top_level and sent.status >= 400)):
                raise LoginFailed(f"{sent.endpoint} answered {sent.status}")
        await self._tab.waiter.settle(10_000)

    async def check_that_it_opened_something(self, storage: Storage) -> None:
        """A refusal may be a 200 with no form. Then a stranger sees the same start page, and is offered the login."""
        landing = await self._tab.look()
        complaints = [node.text for node in (landing.texts if landing else ()) if _is_a_complaint(node)]
        is_unchanged = storage.named_values() == self._stored_before
        if not (complaints or is_unchanged):
            return
        picture = (await self._tab.capture(self._runtime.redactor.secrets_beside)).screenshot
        inside = await self._start_page(self._tab)
        if not (_offers_login(inside) or (complaints and is_unchanged)):
            return
        async with self._runtime.driver.tab(CERTAIN_HANG_SECONDS) as stranger:
            outside = await self._start_page(stranger)
        if inside and outside and _offers_of(inside) == _offers_of(outside):
            said = f"the page said “{complaints[0][:100]}”, and " if complaints else ""
            failure = LoginFailed(f"{said}the start page is the same as without it")
            failure.screenshot = picture
            raise failure

    async def _start_page(self, tab: Tab) -> Survey | None:
        tab.logs_in = False
        await tab.act(Step.navigate(self._runtime.url("")), 0)
        await tab.waiter.settle(_FORM_PATIENCE_MS)
        return await tab.survey()

    async def _do(self, step: Step) -> None:
        observation = await self._tab.act(step, _FORM_PATIENCE_MS)
        await until_requested(self._tab, observation, self._runtime.address.to_user)
        if observation.outcome == "done":
            await self._tab.waiter.settle(_FORM_PATIENCE_MS)
        if step.action_type == "fill" and not any(each.action_type == "fill" for each in self.steps):
            self._stored_before = (await self._tab.storage()).named_values()
            screen = await self._tab.survey()
            self.door = _controls_of(None if screen and screen.asks_password else screen)
        self.steps.append(step)
        if observation.guarded:
            origins = ", ".join(
                what for what, why in self._runtime.rules.refused.items() if why == observation.guarded[0]
            )
            raise LoginFailed(f"it leads to another origin ({origins})", "Add it to allow.origins.", "loginUrl")
        if observation.outcome != "done":
            raise LoginFailed(
                f"{step.selector or step.url} is {observation.outcome} at step {len(self.steps)}",
                "Check the selector, or give the steps under auth.steps.",
                "loginUrl",
            )


def _is_a_complaint(text: Node) -> bool:
    is_marked = bool(text.looks & {"alert", "error", "red"}) and not text.looks & {"success", "green"}
    return (is_marked and "control" not in text.within) or bool(_REFUSED.search(text.text))


def _offers_login(screen: Survey | None) -> bool:
    labels = (each.label.lower() for each in screen.controls) if screen else ()
    return bool(screen and (screen.asks_password or any(label.startswith(_LOGIN_WORDS) for label in labels)))


def _offers_of(screen: Survey) -> set[tuple[str, str]]:
    return {(each.selector, each.label) for each in screen.controls}


def _asks_for_name(form: Form) -> bool:
    field = field_of(form.texts[0])
    return field.type != "search" and field.name not in ("q", "search", "query") and not form.texts[0].furniture
