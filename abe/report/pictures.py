"""Screenshots as a strip: which to show, what to mark in them, and which part to enlarge."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from PIL import Image, ImageChops

from abe.model.cells import CellEvidence
from abe.model.report import Report
from abe.report.folder_names import FURTHER_SCREENSHOTS, SCREENSHOT

_NOISE = 4  # of 255: Chromium does not always smooth an edge the same way
_NEAR = 32  # pixels; marks that are closer are one
_MOST_MARKS = 6
_MARGIN = 48
_NARROWEST_VIEW = 480
# Of the screenshot and of the page loaded afresh, where more was done than the steps.
_CAPTIONS = {
    "lost_going_back": ("After the error page and Back", "After a reload"),
    "dropped": ("With the save still pending", "After the link and a reload"),
    "redone": ("With the fault, before the next try", "After the next try and a reload"),
    "missed_news": ("In the second tab, connected again", "Loaded afresh"),
}


class Box(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int

    @property
    def width(self) -> int:
        return self.right - self.left

    @property
    def height(self) -> int:
        return self.bottom - self.top


@dataclass
class Picture:
    file: str
    caption: str
    width: int
    height: int
    identical: list[str] = field(default_factory=list)  # the captions of the pictures that it also stands for
    control: Box | None = None
    marks: list[Box] = field(default_factory=list)

    def mark(self, control: Sequence[int] | None = None, marks: Iterable[Sequence[int]] = ()) -> "Picture":
        """Each is left, top, width and height."""
        self.control = next(iter(self._within([control] if control else [])), None)
        self.marks = _joined(self._within(marks))
        return self

    def _within(self, boxes: Iterable[Sequence[int]]) -> list[Box]:
        cut = (
            Box(max(left, 0), max(top, 0), min(left + width, self.width), min(top + height, self.height))
            for left, top, width, height in boxes
        )
        return [each for each in cut if each.width > 0 and each.height > 0]


class Strip(NamedTuple):
    pictures: list[Picture]
    view: Box | None  # holds all that is marked; None for the whole of each


def strip_of(report: Report, folder: Path) -> Strip:
    evidence, images = report.evidence, {}

    def read(file: str, caption: str) -> Picture | None:
        try:
            with Image.open(folder / file, formats=["PNG"]) as image:
                images[file] = image.convert("RGB")
                return Picture(file, caption, *image.size)
        except (OSError, SyntaxError, ValueError, Image.DecompressionBombError):
            return None  # the finding has no such picture, or the tab gave none

    kind = report.reproduction.symptom.kind if report.reproduction.symptom else ""
    usual = "With the fault" if report.anomaly.network_related else "With the bug", "After a reload"
    caption, later_caption = _CAPTIONS.get(kind, usual)
    before = read(FURTHER_SCREENSHOTS["before_screenshot"], "Before the step")
    healthy = read(FURTHER_SCREENSHOTS["healthy_screenshot"], "On a healthy network")
    faulted, reloaded = read(SCREENSHOT, caption), read(FURTHER_SCREENSHOTS["reloaded_screenshot"], later_caption)
    shown: list[Picture] = []
    for picture in filter(
        None,
        (
            faulted and faulted.mark(marks=evidence.marks),
            healthy and healthy.mark(marks=evidence.healthy_marks),
            before and before.mark(evidence.control_box),
            reloaded,
        ),
    ):
        if same := next((each for each in shown if _look_alike(images[each.file], images[picture.file])), None):
            same.identical.append(picture.caption)
            same.control = same.control or picture.control
        else:
            shown.append(picture)
    return _strip([each for each in (before, healthy, faulted, reloaded) if each and each in shown])


def strip_of_a_cell(cell: CellEvidence) -> Strip:
    width, height = (max(side, 1) for side in cell.reproduction.viewport)
    return _strip(
        [Picture(each.file, each.caption, width, height).mark(each.control, each.marks) for each in cell.pictures]
    )


def _strip(pictures: list[Picture]) -> Strip:
    marks = [box for each in pictures for box in each.marks]
    controls, sizes = (
        [each.control for each in pictures if each.control],
        {(each.width, each.height) for each in pictures},
    )
    is_cut = marks and len(pictures) > 1 and len(sizes) == 1
    return Strip(pictures, _view(_around([*marks, *controls]), *sizes.pop()) if is_cut else None)


def _look_alike(first: Image.Image, second: Image.Image) -> bool:
    if first.size != second.size:
        return False
    return not ImageChops.difference(first, second).point(lambda value: 255 * (value > _NOISE)).getbbox()


def _joined(boxes: list[Box]) -> list[Box]:
    def is_near(one: Box, other: Box) -> bool:
        both = _around([one, other])
        return both.width <= one.width + other.width + _NEAR and both.height <= one.height + other.height + _NEAR

    parts: list[Box] = []
    for box in boxes:
        while near := [each for each in parts if is_near(each, box)]:
            parts, box = [each for each in parts if each not in near], _around([box, *near])
        parts.append(box)
    return sorted(parts) if len(parts) <= _MOST_MARKS else [_around(parts)]


def _around(boxes: list[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return Box(min(lefts), min(tops), max(rights), max(bottoms))


def _view(telling: Box, width: int, height: int) -> Box:
    across = min(width, max(telling.width + 2 * _MARGIN, _NARROWEST_VIEW))
    down = min(height, max(telling.height + 2 * _MARGIN, across * 9 // 16))
    across = min(width, max(across, down * 4 // 3))
    left = max(0, min(width - across, (telling.left + telling.right - across) // 2))
    top = max(0, min(height - down, (telling.top + telling.bottom - down) // 2))
    return Box(left, top, left + across, top + down)
