"""The phone or tablet that `device` names."""

import difflib
from collections.abc import Mapping
from typing import Any, NamedTuple

from abe.config.values import squash
from abe.model.errors import UsageError


class Device(NamedTuple):
    name: str
    size: tuple[int, int]
    has_touch: bool
    options: dict[str, Any]  # of a context


def device_called(name: str, known: Mapping[str, Mapping[str, Any]]) -> Device:
    """It keeps one pixel for each of CSS, so that pictures are small and their marks fit."""
    names = {squash(each): each for each in known}
    if squash(name) not in names:
        close = difflib.get_close_matches(squash(name[:100]), names, 3, 0)
        raise UsageError(
            f"device is none of Playwright's names. The nearest are {', '.join(names[each] for each in close)}."
        )
    about = known[found := names[squash(name)]]
    options = {key: about[key] for key in ("user_agent", "is_mobile", "has_touch")}
    return Device(found, (about["viewport"]["width"], about["viewport"]["height"]), about["has_touch"], options)
