"""Turns an export of Chrome's Recorder into steps. Its schema is that of `@puppeteer/replay`."""

import json
import re
from itertools import product
from pathlib import Path
from typing import Self

from pydantic import BaseModel, Field, ValidationError, model_validator

from abe.config.problems import name_of
from abe.imports.draft import MOST_STEPS, CannotTake, Draft
from abe.imports.limits import values_in
from abe.model.errors import UsageError
from abe.model.saved_text import decode
from abe.model.steps import ActionType, Step

MOST_BYTES = 4 * 2**20
_MOST_VALUES = 200_000
_EXPORT = "In the Recorder, export it as JSON."
_POINTING: dict[str, ActionType] = {"click": "click", "doubleClick": "dblclick", "hover": "hover"}
_NEEDS = {
    **dict.fromkeys((*_POINTING, "waitForElement"), ("selectors",)),
    **dict.fromkeys(("keyDown", "keyUp"), ("key",)),
    "change": ("selectors", "value"),
    "navigate": ("url",),
}
# The run has its own window and its own network.
_WITHOUT_EFFECT = ("setViewport", "emulateNetworkConditions", "close")
_MOST_PARTS = 6


class _Navigation(BaseModel):
    url: str = ""


class _Recorded(BaseModel):
    type: str
    target: str = "main"  # or the address of another tab
    selectors: list[str | list[str]] | None = None
    frame: list[int] = []
    url: str | None = None
    value: str | None = None
    key: str | None = None
    name: str = ""
    button: str = "primary"
    operator: str = ">="
    count: int = 1
    visible: bool = True
    asserted_events: list[_Navigation] = Field([], alias="assertedEvents")

    @model_validator(mode="after")
    def _check_whole(self) -> Self:
        for key in _NEEDS.get(self.type, ()):
            if getattr(self, key) in (None, []):
                raise ValueError(f"a {self.type} needs {key}")
        return self


class _Flow(BaseModel):
    title: str = ""
    steps: list[_Recorded]


def read_recording(path: Path) -> Draft:
    flow = _parse(path)
    draft = Draft(flow.title[:200] or path.stem, path)
    for index, recorded in enumerate(flow.steps):
        if _is_part_of_typing(recorded, flow.steps[index + 1 :]):
            continue
        try:
            _take(recorded, draft)
        except CannotTake as reason:
            draft.end(reason)
            break
        for event in recorded.asserted_events:
            draft.pages[len(draft.steps)] = event.url
    return draft


def _parse(path: Path) -> _Flow:
    try:
        if path.stat().st_size > MOST_BYTES:
            raise UsageError(f"{path} is too big to be a recording (over {MOST_BYTES // 2**20} MB). {_EXPORT}")
        saved = path.read_bytes()
        if values_in(saved) > _MOST_VALUES:
            raise UsageError(f"{path} holds more than {_MOST_VALUES:,} values, too many for a recording. {_EXPORT}")
        if "\0" in (text := decode(saved).strip("\ufeff\x1a\x00")):
            raise UsageError(f"{path} holds a control character. Save it as plain text in UTF-8.")
        content = json.loads(text)
        if isinstance(content, dict) and isinstance(steps := content.get("steps"), list) and len(steps) > MOST_STEPS:
            raise UsageError(f"{path} has over {MOST_STEPS} steps. Split it.")
        return _Flow.model_validate(content)
    except OSError as error:
        raise UsageError(f"Cannot read the recording {path}: {error.strerror}.") from None
    except json.JSONDecodeError as error:
        raise UsageError(f"{path}, line {error.lineno}: not valid JSON ({error.msg}). {_EXPORT}") from None
    except ValidationError as failure:
        first = failure.errors()[0]
        where = name_of(first["loc"][:3]) or "the file"
        problem = "should hold keys with values" if first["type"] == "model_type" else first["msg"]
        problem = problem.removeprefix("Value error, ").lower()
        raise UsageError(f"{path} is not a recording ({where}: {problem}). {_EXPORT}") from None
    except (RecursionError, ValueError):
        raise UsageError(f"{path} is too deeply nested, or has too long a number, for a recording. {_EXPORT}") from None


def _is_part_of_typing(recorded: _Recorded, later: list[_Recorded]) -> bool:
    """A `change` holds all that is in the field. The click into it and the keys before it add nothing."""
    edits = recorded.type == "keyDown" and re.fullmatch(r".|Backspace|Delete|CapsLock|Dead", recorded.key or "")
    if not edits and recorded.type != "click":
        return False
    following = next((each for each in later if each.type not in ("keyDown", "keyUp") or each.key == "Enter"), None)
    return bool(following and following.type == "change" and (edits or following.selectors == recorded.selectors))


def _take(recorded: _Recorded, draft: Draft) -> None:
    kind = recorded.type
    if recorded.target != "main":
        draft.left_out.append("changes of tab")
    if kind == "navigate":
        draft.open(recorded.url or "")
    elif kind in _POINTING:
        step = _step(_POINTING[kind], recorded, draft)
        if recorded.button != "primary":
            raise CannotTake(f"a click with another button, on {step.label or step.selector}")
        draft.add(step)
    elif kind == "change":
        # What Chrome gives as the value of a file field.
        file = re.fullmatch(r"C:\\fakepath\\(.+)", recorded.value or "")
        if file:
            draft.add(_step("upload", recorded, draft, file[1]))
        else:
            draft.fill(_step("fill", recorded, draft, recorded.value))
    elif kind == "keyDown":
        draft.key_down(recorded.key or "")
    elif kind == "keyUp":
        draft.key_up(recorded.key or "")
    elif kind == "scroll":
        draft.add(_step("scroll", recorded, draft))
    elif kind == "waitForElement":
        if recorded.visible and recorded.count > 0 and recorded.operator != "<=":
            draft.add(_step("wait", recorded, draft))
    elif kind == "waitForExpression":
        draft.left_out.append(kind)
    elif kind not in _WITHOUT_EFFECT:
        raise CannotTake(f"{kind[:40]} {recorded.name[:80]}".strip())


def _step(action: ActionType, recorded: _Recorded, draft: Draft, value: str | None = None) -> Step:
    chains = [[each] if isinstance(each, str) else each for each in recorded.selectors or ["html"]]
    chains = [chain for chain in chains if 0 < len(chain) <= _MOST_PARTS and all(chain)]
    if not chains:
        raise CannotTake(f"a {recorded.type} without a usable selector")
    # Chrome's CSS finds exactly one element. A name is matched a little differently by Playwright, so it comes later.
    ranked = sorted(chains, key=lambda chain: (chain[0].startswith(("aria/", "text/")), chain[0].startswith("xpath/")))
    first, *others = dict.fromkeys(" >> ".join(parts) for chain in ranked for parts in _translations(chain))
    draft.other_selectors[first] = others
    names = (re.match(r"(?:aria|text)/([^\[]+)", part) for chain in chains for part in reversed(chain))
    label = next((found[1].strip() for found in names if found), None)
    frame = " >>> ".join(f"iframe >> nth={index}" for index in recorded.frame) or None
    return Step(action_type=action, selector=first, value=value, frame=frame, label=label)


def _translations(chain: list[str]) -> list[tuple[str, ...]]:
    # A nameless part after a name is the icon or the text inside that control.
    parts = [part for index, part in enumerate(chain) if not (index and part.startswith("aria/["))]
    *outer, inner = map(_in_playwright, parts)
    return list(product(*[each[:1] for each in outer], inner))


def _in_playwright(selector: str) -> list[str]:
    kind, _, rest = selector.partition("/")
    if kind == "aria":
        role = re.search(r'\[role="(\w+)"\]$', rest)
        name = rest[: role.start()] if role else rest
        exact = json.dumps(name, ensure_ascii=False) + "s"
        if role:
            return [f"internal:role={role[1]}" + (f"[name={exact}]" if name else "")]
        by_role = [f"internal:role={each}[name={exact}]" for each in ("button", "link", "textbox")]
        return [f"internal:label={exact}", *by_role, f"internal:text={exact}"]
    if kind == "text":
        return [f"internal:text={json.dumps(rest, ensure_ascii=False)}i"]
    return [{"xpath": f"xpath={rest}", "pierce": rest}.get(kind, selector)]
