"""Records a page's uncaught exceptions and logged errors, and finds the statements behind them."""

import dataclasses
import json
import re
from collections.abc import Callable

from playwright.async_api import Error as PlaywrightError

from abe.browser.channel import Channel, Message
from abe.browser.scripts import SCRIPT_NAME
from abe.browser.tab_clock import TabClock
from abe.browser.traffic import is_marked
from abe.evidence.observations import Observation, PageError
from abe.model.statements import fingerprint

MOST_PER_STEP = 50
Sites = dict[tuple[str, int, int], str]
_SCRIPT_FILE = re.compile(r"\.m?js(\?|$)")
_FORMAT = re.compile(r"%[sdifoOc]")


def _shown(value: Message) -> str:
    if "value" in value:
        return value["value"] if isinstance(value["value"], str) else json.dumps(value["value"])
    properties = value.get("preview", {}).get("properties", ())
    if value.get("subtype") != "error" and properties:
        return "{" + ", ".join(f"{each['name']}: {each.get('value', '')}" for each in properties) + "}"
    return re.split(r"\n\s+at ", str(value.get("description", value.get("type", ""))))[0]


def _sentence(values: list[Message]) -> str:
    parts = [_shown(value) for value in values[:10]] or [""]
    rest = iter(parts[1:])
    first = _FORMAT.sub(lambda found: next(rest, "")[: 0 if found[0] == "%c" else None], parts[0])
    return " ".join([first, *rest])


class PageErrors:
    def __init__(
        self, is_own: Callable[[str], bool], time: TabClock, current: Callable[[], Observation], sites: Sites
    ) -> None:
        """`sites` is shared among tabs, because fetching a large script takes seconds."""
        self._is_own, self._time, self._current = is_own, time, current
        self._unplaced: list[tuple[list[PageError], int, str]] = []
        self._scripts: dict[str, tuple[int, int]] = {}
        self._sites_in_files, self._sites_in_page = sites, Sites()

    def listen(self, channel: Channel) -> None:
        channel.on("Runtime.exceptionThrown", self._thrown)
        channel.on("Runtime.consoleAPICalled", self._logged)
        channel.on("Debugger.scriptParsed", self._parsed)

    async def place(self, channel: Channel) -> None:
        """Fills in `site`. The debugger is on only for this, because it slows a page down."""
        unplaced, self._unplaced = self._unplaced, []
        for errors, index, script in unplaced:
            error = errors[index]
            if not error.name and any(each.made_to_fail for each in self._current().exchanges):
                continue  # What is logged of a fault is never a finding.
            is_in_a_file = _SCRIPT_FILE.search(error.url)
            sites = self._sites_in_files if is_in_a_file else self._sites_in_page
            key = (error.url if is_in_a_file else script, error.line, error.column)
            if key not in sites:
                sites[key] = await self._site(channel, script, error)
            errors[index] = dataclasses.replace(error, site=sites[key])

    def document_replaced(self) -> None:
        self._sites_in_page.clear()

    async def _site(self, channel: Channel, script: str, error: PageError) -> str:
        try:
            await channel.send("Debugger.enable")
            await channel.send("Debugger.setSkipAllPauses", skip=True)
            source = (await channel.send("Debugger.getScriptSource", scriptId=script))["scriptSource"]
        except PlaywrightError:
            source = ""
        line, column = self._scripts.get(script, (0, 0))
        self._scripts.clear()
        await channel.send("Debugger.disable")
        if error.line < line:
            return ""
        return fingerprint(source, error.line - line, error.column - (column if error.line == line else 0))

    def _parsed(self, message: Message) -> None:
        self._scripts[message["scriptId"]] = (message["startLine"], message["startColumn"])

    def _thrown(self, message: Message) -> None:
        details = message["exceptionDetails"]
        thrown = details.get("exception", {"value": details["text"]})
        text = re.sub(r"^Uncaught (\(in promise\) )?", "", _shown(thrown))
        named = re.match(r"(\w*(?:Error|Exception))(?:: |$)(.*)", text, re.DOTALL)
        name, said = (named[1], named[2]) if named else ("Error", text)
        stack = str(thrown.get("description", "")) if thrown.get("subtype") == "error" else ""
        self._add(self._current().exceptions, name, said, stack, details.get("stackTrace"), details)

    def _logged(self, message: Message) -> None:
        if message["type"] in ("error", "assert"):
            self._add(self._current().console, "", _sentence(message["args"]), "", message.get("stackTrace"), {})

    def _add(
        self, errors: list[PageError], name: str, said: str, stack: str, trace: Message | None, place: Message
    ) -> None:
        if len(errors) >= MOST_PER_STEP:
            return
        frames = [frame for frame in (trace or {}).get("callFrames", ()) if frame["url"] != SCRIPT_NAME]
        top = frames[0] if frames else place if place.get("url") != SCRIPT_NAME else {}
        urls = [url for frame in frames or [top] if (url := frame.get("url", "")).startswith("http")]
        if "\n" not in stack:
            calls = [
                f"    at {each['url']}:{each['lineNumber'] + 1}:{each['columnNumber'] + 1}" for each in frames[:10]
            ]
            stack = "\n".join([f"{name}: {said}" if name else said, *calls])
        error = PageError(
            name=name,
            message=_whole(said[:1000]),
            at=self._time.now(),
            stack=_whole("\n".join(line for line in stack[:6000].splitlines() if SCRIPT_NAME not in line)),
            url=top.get("url", "")[:1000],
            line=top.get("lineNumber", 0),
            column=top.get("columnNumber", 0),
            own=not urls or any(map(self._is_own, urls)),
            background=is_marked(trace),
        )
        errors.append(error)
        if top.get("scriptId"):
            self._unplaced.append((errors, len(errors) - 1, top["scriptId"]))


def _whole(text: str) -> str:
    return text.encode(errors="replace").decode()
