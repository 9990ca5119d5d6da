"""The one settings model behind YAML, flags, action inputs and the form."""

import base64
import re
from pathlib import Path
from typing import Annotated, Any, Self
from urllib.parse import unquote, urlsplit

from pydantic import BeforeValidator, Field, PrivateAttr, field_validator, model_validator

from abe.config import values
from abe.config.section import Section
from abe.config.steps import Steps
from abe.config.values import MILLISECONDS, SECONDS, WHOLE, Glob, Globs, Switch, Text, Texts, Verbatim, many
from abe.model.endpoints import origin, without_origin
from abe.model.stored_map import MAP_FILE

_DAY_SECONDS = 86_400


class SlowEndpoint(Section):
    pattern: Glob = Field(description="A glob of the addresses to delay.")
    delay_ms: Annotated[int, Field(ge=0, le=600_000), MILLISECONDS] = Field(description="How long to hold a request.")

    @model_validator(mode="before")
    @classmethod
    def _read_short_form(cls, written: object) -> object:
        return values.parse_slow_endpoint(written) if isinstance(written, str) else written


class NetworkChaos(Section):
    enabled: Switch = Field(False, description="Repeat the baseline's journeys under faults.")
    profile: values.Profile = Field("none", description="The speed of the whole network.")
    blocked_endpoints: Globs = Field([], description="Globs of the addresses that answer 503.")
    slow_endpoints: Annotated[list[SlowEndpoint], many(SlowEndpoint | str)] = Field(
        [], description="Addresses that answer late, each a `pattern` with `delayMs`, or `GLOB=MS`."
    )
    sweep: Switch | None = Field(
        None, description="Let ABE plan faults for every endpoint. On by default when no fault is named."
    )
    faults: values.FaultNames = Field([], description="Narrows the sweep to these kinds of fault. By default, all.")

    @property
    def names_faults(self) -> bool:
        return self.profile != "none" or bool(self.blocked_endpoints or self.slow_endpoints)

    @property
    def sweeps(self) -> bool:
        return self.enabled and (not self.names_faults if self.sweep is None else self.sweep)


class BasicAuth(Section):
    username: Verbatim = Field(description="The user of HTTP basic auth.")
    password: Verbatim = Field(description="The password of HTTP basic auth.")


class Auth(Section):
    login_url: Text | None = Field(None, description="The page with the login form; may be relative to `url`.")
    username: Verbatim | None = Field(None, description="Typed into the login form, which ABE finds by itself.")
    password: Verbatim | None = Field(None, description="Typed into the login form. Write it as `${NAME}`.")
    steps: Steps = Field([], description="Explicit steps that log in, for a form that ABE cannot work out.")
    storage_state: Path | None = Field(None, description="A Playwright storage-state file to start from.")
    headers: dict[str, Verbatim] = Field({}, description="Headers sent to the app's origin only.")
    basic: BasicAuth | None = Field(None, description="HTTP basic auth, sent to the app's origin only.")

    _state: dict[str, Any] | None = PrivateAttr(None)

    @property
    def state(self) -> dict[str, Any] | None:
        """What a trace has in place of the file `storageState`."""
        return self._state

    def starting_from(self, state: dict[str, Any]) -> Self:
        copy = self.model_copy()
        copy._state = state
        return copy

    @property
    def all_headers(self) -> dict[str, str]:
        if not self.basic:
            return self.headers
        login = base64.b64encode(f"{self.basic.username}:{self.basic.password}".encode()).decode()
        return {**self.headers, "Authorization": f"Basic {login}"}

    @field_validator("headers")
    @classmethod
    def _check_headers(cls, headers: dict[str, str]) -> dict[str, str]:
        if not all(re.fullmatch(r"[\w!#$%&'*+.^`|~-]+", name, re.ASCII) for name in headers):
            raise ValueError("has a name that is no header name; write each as Name: value")
        # A secret read from a file often ends in a line break.
        headers = {name: value.strip() for name, value in headers.items()}
        if not all(value.isascii() and value.isprintable() for value in headers.values()):
            raise ValueError("has a value with a line break or a non-ASCII character, which HTTP cannot carry")
        return headers

    @model_validator(mode="after")
    def _check_login(self) -> Self:
        if self.username is not None and self.password is None and not self.steps:
            raise ValueError("has a username but no password; put quotes around one that starts with # or &")
        return self


class NamedJourney(Section):
    name: Verbatim = Field("", description="What to call it in messages.")
    steps: Steps = Field([], description="What to do, in the form of `auth.steps`.")
    trace: Text | None = Field(None, description="In place of steps, a glob of Playwright traces.")
    recording: Text | None = Field(None, description="In place of steps, an export of Chrome's Recorder.")

    @model_validator(mode="after")
    def _check_one_source(self) -> Self:
        if sum(map(bool, (self.steps, self.trace, self.recording))) != 1:
            raise ValueError("needs one of steps, trace and recording; start each journey with its own dash")
        return self


class Check(Section):
    name: Text = Field(description="The rule in words, as reports give it.")
    expression: Text = Field(description="JavaScript that is true in the page while the rule holds.")
    severity: values.Level = Field("high", description="Of the finding, where it is false.")


class Changed(Section):
    files: Texts = Field([], description="The files that changed. What runs their code is tried first.")
    since: Text | None = Field(None, description="A git commit or branch; the files that differ from it count too.")
    only: Switch = Field(False, description="Try nothing else, if every file can be placed.")


class Only(Section):
    journeys: Texts = Field([], description="The names of the journeys to follow. ABE then explores nothing.")
    endpoints: Globs = Field([], description="The endpoints to fault, as `METHOD /path` or globs of the path.")

    @property
    def is_set(self) -> bool:
        return bool(self.journeys or self.endpoints)


class Exclude(Section):
    urls: Globs = Field([], description="Globs of addresses that ABE never opens.")
    selectors: Texts = Field([], description="CSS selectors of controls that ABE never touches.")


class Allow(Exclude):
    urls: Globs = Field([], description="Globs of addresses for which the safety rules are lifted.")
    selectors: Texts = Field([], description="CSS selectors of controls for which the safety rules are lifted.")
    origins: values.Origins = Field([], description="Other origins that ABE may navigate and submit to.")


class Reset(Section):
    url: Text | None = Field(None, description="An address that restores the data; may be relative to `url`.")
    method: values.Method = Field("POST", description="The HTTP method for that address.")
    command: Text | None = Field(None, description="A shell command that restores the data.")

    @model_validator(mode="after")
    def _check_one_way(self) -> Self:
        if (self.url is None) == (self.command is None):
            raise ValueError("needs either url or command, and not both")
        return self


class Viewport(Section):
    width: Annotated[int, Field(ge=200, le=7680), WHOLE] = Field(1280, description="In CSS pixels.")
    height: Annotated[int, Field(ge=200, le=4320), WHOLE] = Field(720, description="In CSS pixels.")


class IgnoreRule(Section):
    type: values.TypeName | None = Field(None, description="The anomaly type.")
    url: Glob | None = Field(None, description="A glob of the page's or the request's address.")
    message: Text | None = Field(None, description="Text that the description or an error contains.")

    @model_validator(mode="after")
    def _check_not_everything(self) -> Self:
        if not (self.type or self.url or self.message):
            raise ValueError("would ignore every finding; give it a type, url or message")
        return self


class Shard(Section):
    index: Annotated[int, Field(ge=1), WHOLE] = Field(description="Which shard this is, from 1.")
    count: Annotated[int, Field(ge=1, le=256), WHOLE] = Field(description="How many shards there are.")

    @model_validator(mode="after")
    def _check_order(self) -> Self:
        if self.index > self.count:
            raise ValueError(f"must be from 1/{self.count} to {self.count}/{self.count}")
        return self


def _pair(separator: str, first: str, second: str, form: str, section: type[Section]) -> BeforeValidator:
    """Lets a section of two numbers be written on one line."""

    def read(written: object) -> object:
        if not isinstance(written, str):
            return written
        if not (found := re.fullmatch(rf"\s*(\d+)\s*{separator}\s*(\d+)\s*", written)):
            raise ValueError(f"must be {form}")
        return {first: found[1], second: found[2]}

    return BeforeValidator(read, json_schema_input_type=section | str)


class Settings(Section):
    """The settings of ABE, usually in abe.yml."""

    url: values.Url = Field(description="Where the app is. ABE starts here and stays on this origin.")
    seed: Annotated[int, Field(ge=0, lt=2**53), WHOLE] = Field(42, description="Drives ABE's choices.")
    max_actions: Annotated[int, Field(ge=0, le=1_000_000), WHOLE] | None = Field(
        None, description="The most actions of the baseline pass, if any. With 0, only `journeys` are followed."
    )
    max_seconds: Annotated[float, Field(ge=1, le=_DAY_SECONDS, allow_inf_nan=False), SECONDS] = Field(
        300, description="The time for the whole run, confirmation included."
    )
    wait_seconds: Annotated[float, Field(ge=0, le=_DAY_SECONDS, allow_inf_nan=False), SECONDS] = Field(
        30, description="How long to wait for an app that is still starting, within `maxSeconds`."
    )
    fail_on: values.Threshold = Field("high", description="The lowest severity of a new finding that gives exit 1.")
    min_coverage: Annotated[float, Field(ge=0, le=100), values.PERCENT] = Field(
        0, description="The percentage of the endpoints seen that must get a verdict; below it, exit 3."
    )
    changed: Changed | None = Field(None, description="What a change touched.")
    only: Only = Field(Only(), description="Tests just this part of the app, for a quick loop.")
    app_origins: values.Origins = Field([], description="More origins that are the app itself, such as its API.")
    workers: Annotated[int, Field(ge=1, le=64), WHOLE] | None = Field(
        None, description="Experiments run side by side. Chosen from the cores and memory by default."
    )
    shard: Annotated[Shard, _pair("(?:/|of)", "index", "count", "I/N, as in 2/4", Shard)] | None = Field(
        None, description="`I/N`: run only the Ith of N parts of the experiments."
    )
    headed: Switch = Field(False, description="Show the browser's window.")
    browser_path: Text | None = Field(None, description="The Chromium to use. `ABE_BROWSER` sets it too.")
    viewport: Annotated[Viewport, _pair("[xX×]", "width", "height", "WIDTHxHEIGHT, as in 1280x720", Viewport)] = Field(
        Viewport(), description="The size of the page, also as `WIDTHxHEIGHT`."
    )
    device: Text | None = Field(None, description="A phone or tablet to emulate, by its name in Playwright.")
    start_paths: Texts = Field([], description="More pages to start from, for parts that nothing links to.")
    openapi: Text | None = Field(
        None, description="The app's OpenAPI file, or its path on the app: the writes that there are to reach."
    )
    fields: dict[str, Verbatim] = Field(
        {}, description="The valid value to type, by a field's name, id, label, placeholder or CSS selector."
    )
    journeys: Annotated[list[NamedJourney], many(NamedJourney)] = Field(
        [], description="Your own steps, which are run and faulted first."
    )
    checks: Annotated[list[Check], many(Check)] = Field(
        [], description="Your own rules, evaluated in the page after each step."
    )
    tests: Annotated[list[values.Language], many(str)] | None = Field(
        None, description="The tests written for each finding. By default python, and typescript beside a package.json."
    )
    auth: Auth | None = Field(None, description="How to log in.")
    writes: values.WhichWrites | None = Field(
        None,
        description="Which of ABE's writes reach the server: none, own or all. By default own on a private host, "
        "or all with `reset`, and none on any other.",
    )
    allow: Allow = Field(Allow(), description="What ABE may do although its safety rules forbid it.")
    exclude: Exclude = Field(Exclude(), description="What ABE never touches.")
    reset: Reset | None = Field(
        None, description="Restores the app's data between passes and before each experiment that writes."
    )
    ignore: Annotated[list[IgnoreRule], many(IgnoreRule)] = Field(
        [], description="Findings to drop. A finding must match every key of a rule."
    )
    known_file: Path = Field(Path("abe-known.yml"), description="Where `abe accept` records known findings.")
    map_file: Path = Field(Path(MAP_FILE), description="What ABE remembers of the app. It is read if it is there.")
    update_map: Switch = Field(False, description="Go on exploring from where the map ends, and write it.")
    compare_url: values.UrlWithoutLogin | None = Field(
        None, description="The base branch's app. A finding that shows there too counts as known."
    )
    network_chaos: NetworkChaos = Field(NetworkChaos(), description="The faults of the second pass.")

    _secrets: dict[str, str] = PrivateAttr(default_factory=dict)
    _warnings: list[str] = PrivateAttr(default_factory=list)

    @model_validator(mode="after")
    def _move_login_out_of_url(self) -> Self:
        # The URL is printed everywhere, and pages cannot fetch from an address that holds a login.
        parts = urlsplit(self.url)
        login, _, host = parts.netloc.rpartition("@")
        if login:
            self.url = self.url.replace(parts.netloc, host, 1)
            basic = BasicAuth(username=unquote(parts.username or ""), password=unquote(parts.password or ""))
            self.auth = (self.auth or Auth()).model_copy(update={"basic": basic})
        return self

    @property
    def explores(self) -> bool:
        return self.max_actions != 0 and not self.only.journeys

    @property
    def is_narrowed(self) -> bool:
        """So it is bound to miss findings."""
        return bool(self.shard or (self.changed and self.changed.only) or self.only.is_set)

    def moved_to(self, url: str) -> str:
        """The start page on another origin."""
        return origin(url) + without_origin(self.url)

    @property
    def secrets(self) -> dict[str, str]:
        """The `${NAME}` values that the settings read for logins, journeys, fields and `reset`, by name."""
        return self._secrets

    @property
    def warnings(self) -> list[str]:
        return self._warnings
