"""A finding's screenshots as a strip: which to show, what to mark in them, and which part to enlarge."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from PIL import Image, ImageChops

from abe.model.report import Report
from abe.report.folder_names import FURTHER_SCREENSHOTS, SCREENSHOT

_NOISE = 4  # of 255: Chromium does not always smooth an edge the same way
_TILE = 16  # pixels; differences up to two tiles apart are one part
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
    image: Image.Image
    identical: list[str] = field(default_factory=list)  # the captions of the pictures that it also stands for
    control: Box | None = None
    differences: list[Box] = field(default_factory=list)


class Strip(NamedTuple):
    pictures: list[Picture]
    view: Box | None  # holds all that differs between the pictures; None for the whole of each


def strip_of(report: Report, folder: Path) -> Strip:
    def read(file: str, caption: str) -> Picture | None:
        try:
            with Image.open(folder / file, formats=["PNG"]) as image:
                return Picture(file, caption, image.convert("RGB"))
        except (OSError, SyntaxError, ValueError, Image.DecompressionBombError):
            return None  # the finding has no such picture, or the tab gave none

    before = read(FURTHER_SCREENSHOTS["before_screenshot"], "Before the step")
    healthy = read(FURTHER_SCREENSHOTS["healthy_screenshot"], "On a healthy network")
    kind = report.reproduction.symptom.kind if report.reproduction.symptom else ""
    usual = "With the fault" if report.anomaly.network_related else "With the bug", "After a reload"
    caption, later_caption = _CAPTIONS.get(kind, usual)
    faulted = read(SCREENSHOT, caption)
    reloaded = read(FURTHER_SCREENSHOTS["reloaded_screenshot"], later_caption)
    if before and report.evidence.control_box:
        left, top, width, height = report.evidence.control_box
        before.control = Box(left, top, left + width, top + height)

    shown: list[Picture] = []
    telling = [before.control] if before and before.control else []
    for picture in filter(None, (faulted, healthy, before, reloaded)):
        masks = [_differing_pixels(picture.image, other.image) for other in shown]
        bounds = [mask.getbbox() for mask in masks]
        telling += [Box(*each) for each in bounds if each]
        if None in bounds:
            same = shown[bounds.index(None)]
            same.identical.append(picture.caption)
            same.control = same.control or picture.control
            continue
        # What looks saved differs from the healthy screen only in the word that ABE typed.
        if picture is healthy and faulted and report.anomaly.type != "false_success":
            picture.differences = faulted.differences = _parts(masks[0])
        shown.append(picture)
    in_order = [each for each in (before, healthy, faulted, reloaded) if each and any(each is other for other in shown)]
    sizes = {picture.image.size for picture in shown}
    return Strip(in_order, _view(_around(telling), *sizes.pop()) if len(shown) > 1 and len(sizes) == 1 else None)


def _differing_pixels(first: Image.Image, second: Image.Image) -> Image.Image:
    if first.size != second.size:
        return Image.new("L", first.size, 255)
    red, green, blue = ImageChops.difference(first, second).split()
    return ImageChops.lighter(red, ImageChops.lighter(green, blue)).point(lambda value: 255 * (value > _NOISE))


def _parts(mask: Image.Image) -> list[Box]:
    small = mask.reduce(_TILE)
    tiles = {divmod(at, small.width) for at, value in enumerate(small.tobytes()) if value}
    parts = []
    while tiles:
        part = [tiles.pop()]
        for row, column in part:  # which grows as neighbours are found
            near = tiles & {(row + down, column + across) for down in range(-2, 3) for across in range(-2, 3)}
            tiles -= near
            part += near
        rough = _around([Box(x * _TILE, y * _TILE, (x + 1) * _TILE, (y + 1) * _TILE) for y, x in part])
        left, top, right, bottom = mask.crop(rough).getbbox() or (0, 0, 0, 0)
        parts.append(Box(rough.left + left, rough.top + top, rough.left + right, rough.top + bottom))
    outermost = [
        part for part in parts if not any(other != part and _around([other, part]) == other for other in parts)
    ]
    return sorted(outermost) if len(outermost) <= _MOST_MARKS else [_around(outermost)]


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
