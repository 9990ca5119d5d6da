"""What every part of a run works with: the settings, the browser, the clock and the listeners."""

import asyncio
import os
import random
import signal
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from itertools import count
from urllib.parse import urljoin

from abe.browser.address import Address, locate
from abe.browser.channel import PageCodeFailed, attempt
from abe.browser.driver import Driver
from abe.browser.launch import find_executable
from abe.browser.rules import Rules
from abe.browser.tab import Tab
from abe.config.settings import NamedJourney, Settings
from abe.evidence.observations import Capture, Observation
from abe.gate.gate import Gate
from abe.model.errors import CannotRun
from abe.model.events import ActionExecuted, Listener, Pass, WarningIssued
from abe.model.made_up_values import plain
from abe.model.origins import Origins
from abe.model.steps import Step
from abe.redaction import Redactor
from abe.runtime.awaiting import until_requested
from abe.runtime.budget import Budget
from abe.runtime.guard import Guard
from abe.runtime.health import Health
from abe.runtime.safety import Safety
from abe.runtime.write_policy import write_policy

_RESET_SECONDS = 60
_MOST_FAILURES_TOLD = 5


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Runtime:
    def __init__(
        self,
        settings: Settings,
        address: Address,
        executable: str | None,
        budget: Budget,
        redactor: Redactor,
        emit: Listener,
    ) -> None:
        self.settings, self.address, self.budget, self.redactor, self.emit = settings, address, budget, redactor, emit
        self.safety = Safety(settings)
        self.headers = settings.auth.all_headers if settings.auth else {}
        origins = Origins(address.origin, settings.app_origins)
        self.gate = Gate(write_policy(settings, origins, address.to_user))
        self.rules = Rules(
            origins,
            settings.allow.origins,
            self.headers,
            lambda url: self.safety.excludes(address.to_user(url)),
            lambda method, url, body: self.safety.refuses_request(method, address.to_user(url), body),
            self.safety.refuses_dialog,
            self.gate,
            redactor,
        )
        self.health = Health(address, budget)
        self.driver = Driver(settings, address, self.rules, executable)
        self.driver.guard_for = lambda tab: Guard(tab, self.safety, self.rules, address.to_user, redactor.text)
        self.driver.on_failure = self._warn_of_failure
        self.chance = random.Random(f"{settings.seed} {time.time()}")  # for names that no earlier run has taken
        self.used_names: set[str] = set()  # made-up ones, which the app may have saved
        self.typed: set[str] = set()  # what ABE has put into the app
        self.refused_at_start: set[str] | None = None  # endpoints that answer 401 even with a good login
        self.login_steps: list[Step] = []
        self.login_door: frozenset[str] = frozenset()  # the controls of a login's first page, if it has no password
        self.steps_by_journey: dict[str, set[Step]] = {}  # of the team's journeys, by name
        for journey in (each for each in settings.journeys if type(each) is NamedJourney):
            steps = (Step.navigate(self.url("")), *map(self.resolve, journey.steps))
            self.steps_by_journey.setdefault(journey.name, set()).update(map(plain, steps))
        self.allowed_steps: set[Step] = set()  # on controls that `allow` names
        self.trusted_steps: set[Step] = set()  # asked for by the settings, so the safety rules do not apply
        # Loading a page is all computing. More loads at once than cores would make a healthy app look slow.
        self.loading = asyncio.Semaphore(core_count())
        self.data_lock = asyncio.Lock()  # held by a trial that changes the app's data
        self.data_changes = 0  # counts up when such a trial starts, and when it ends
        self.replay_lock = asyncio.Lock()  # One replay may spare the next.
        self.login_lock = asyncio.Lock()
        self._numbers = count(1)
        self._failures_told: set[str] = set()

    def url(self, written: str) -> str:
        """An address from the settings, as the browser opens it."""
        return self.address.to_browser(urljoin(self.settings.url, written))

    def resolve(self, step: Step) -> Step:
        return step.model_copy(update={"url": self.url(step.url)}) if step.url else step

    def warn(self, message: str) -> None:
        self.emit(WarningIssued(message=message))

    def _warn_of_failure(self, failure: PageCodeFailed) -> None:
        """Once, though the same script of the app's may bring it about on every page."""
        if failure.what not in self._failures_told and len(self._failures_told) < _MOST_FAILURES_TOLD:
            self._failures_told.add(failure.what)
            self.warn(f"{failure}. What it was needed for is left out of the results.")

    async def act(self, tab: Tab, step: Step, find_ms: float, during: Pass) -> Observation:
        """Every step of every phase goes through here, so that each is checked and logged."""
        await self.health.before_step()
        tab.interceptor.guarding = plain(step) not in self.trusted_steps
        trail = {plain(each.step) for each in ([] if step.action_type == "navigate" else tab.trail)} | {plain(step)}
        tab.is_of_the_team = any(trail <= steps for steps in self.steps_by_journey.values())
        observation = await tab.act(step, find_ms, allowed=plain(step) in self.allowed_steps)
        await until_requested(tab, observation, self.address.to_user)
        self._log(observation, during)
        return observation

    async def perform(
        self, tab: Tab, step: Step, find_ms: float, during: Pass, limit_ms: float = 10_000
    ) -> Observation:
        observation = await self.act(tab, step, find_ms, during)
        if observation.outcome == "done":
            await tab.waiter.settle(limit_ms, enough=lambda: bool(tab.interceptor.holds_back and observation.held_back))
        tab.channel.raise_if_failed()
        await self.health.after_step(observation, live=not tab.interceptor.plays_reads)
        return observation

    def trust(self, step: Step) -> None:
        self.trusted_steps.add(plain(step))

    def _log(self, observation: Observation, during: Pass) -> None:
        step = observation.step
        if step.action_type == "fill" and step.value and len(self.typed) < 500:
            self.typed.add(step.value)
        if observation.outcome == "done":
            value = step.value and step.value[:200]
            number = f"act_{next(self._numbers):04}"
            url = step.url or observation.url_before
            self.emit(
                ActionExecuted(
                    action_id=number, type=step.action_type, pass_=during, selector=step.selector, value=value, url=url
                )
            )

    async def capture(self, tab: Tab, painted: bool = True, html: bool = True, small: bool = False) -> Capture:
        """Tokens can change during a visit, so they are read again whenever evidence is taken."""
        if tab.usable and (stored := await attempt(tab.stored_values(), 3)):
            self.redactor.learn(stored)
        tab.channel.raise_if_failed()  # or a step that was only half seen would be judged
        return await tab.capture(self.redactor.secrets_beside, painted, html, small)

    async def reset_data(self) -> None:
        reset = self.settings.reset
        if reset and reset.url:
            status = await self.address.request(reset.method, urljoin(self.settings.url, reset.url), self.headers)
            if status >= 400:
                raise CannotRun(f"reset.url answered {status} to {reset.method}. Correct it, or set reset.method.")
        elif reset and reset.command:
            await _run_command(reset.command)


@asynccontextmanager
async def open_runtime(
    settings: Settings, budget: Budget, redactor: Redactor, emit: Listener = lambda _: None
) -> AsyncIterator[Runtime]:
    """Waits for the app and starts the browser."""
    executable = find_executable(settings.browser_path, settings.headed)
    address = await locate(settings.url, min(settings.wait_seconds, budget.left()), executable, settings.app_origins)
    runtime = Runtime(settings, address, executable, budget, redactor, emit)
    if address.warning:
        runtime.warn(address.warning)
    try:
        await runtime.driver.start()
        yield runtime
    finally:
        await runtime.driver.chromium.close()


async def _run_command(command: str) -> None:
    nothing = asyncio.subprocess.DEVNULL
    process = await asyncio.create_subprocess_shell(
        command, stdin=nothing, stdout=nothing, stderr=nothing, start_new_session=True
    )
    try:
        async with asyncio.timeout(_RESET_SECONDS):
            code = await process.wait()
    except TimeoutError:
        raise CannotRun(f"reset.command did not end within {_RESET_SECONDS} s. Make it quicker.") from None
    finally:
        if process.returncode is None:
            with suppress(OSError):
                os.killpg(process.pid, signal.SIGKILL)
    if code:
        raise CannotRun(f"reset.command ended with exit code {code}. Run it by hand to see why.")
