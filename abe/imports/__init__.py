"""Journeys from what a team already has: Playwright traces and exports of Chrome's Recorder. Needs no browser."""

import glob
from pathlib import Path

from abe.config.settings import NamedJourney, Settings
from abe.imports.draft import Draft
from abe.imports.journey import ImportedJourney
from abe.imports.logins import take_login
from abe.imports.recording import read_recording
from abe.imports.trace import read_trace
from abe.model.errors import UsageError

__all__ = ["ImportedJourney", "with_imports"]

MOST_FILES = 2000
_PASSWORD_NAME = "ABE_TYPED_PASSWORD"


def with_imports(settings: Settings) -> Settings:
    """A copy in which every journey has steps, with the login, secrets and warnings that the files add.

    Raises UsageError for a file that is missing, broken, too big or of an unknown version.
    """
    if all(journey.steps for journey in settings.journeys):
        return settings
    ready = settings.model_copy(deep=True)
    entries = [each for journey in settings.journeys for each in _read(journey)]
    drafts = [each for each in entries if isinstance(each, Draft)]
    for draft in drafts:
        draft.move_to(settings.url)
        ready.warnings.extend(draft.warnings())
    _name_passwords(drafts, ready)
    take_login(drafts, ready)

    journeys = (each.finish() if isinstance(each, Draft) else each for each in entries)
    distinct: dict[object, NamedJourney] = {}
    for journey in filter(None, journeys):  # A test leaves a trace for each retry and each browser.
        distinct.setdefault(tuple(journey.steps), journey)
    ready.journeys = list(distinct.values())
    ready.warnings[:] = dict.fromkeys(ready.warnings)
    return ready


def _read(journey: NamedJourney) -> list[NamedJourney | Draft]:
    if journey.trace:
        drafts = [draft for path in _files(journey.trace, "trace", "**/*.zip") for draft in read_trace(path)]
    elif journey.recording:
        drafts = [read_recording(path) for path in _files(journey.recording, "recording", "*.json")]
    else:
        return [journey]
    if journey.name and len(drafts) == 1:
        drafts[0].name = journey.name
    return [*drafts]


def _files(written: str, noun: str, within_a_folder: str) -> list[Path]:
    path = Path(written)
    if path.is_dir():
        found = list(path.glob(within_a_folder))
    else:
        found = [path] if path.exists() else list(map(Path, glob.iglob(written, recursive=True)))  # noqa: PTH207
    files = sorted(each for each in found if each.is_file())
    if not files:
        advice = ", and that the tests ran with `--trace on`" if noun == "trace" else ""
        raise UsageError(f"No {noun} is at {written}. Check the path{advice}.")
    if len(files) > MOST_FILES:
        raise UsageError(f"{written} names {len(files)} files, and ABE takes {MOST_FILES}. Narrow it.")
    return files


def _name_passwords(drafts: list[Draft], settings: Settings) -> None:
    known = {"", *settings.secrets.values(), settings.auth.password if settings.auth else ""}
    typed = dict.fromkeys(each for draft in drafts for each in draft.passwords if each not in known)
    for number, password in enumerate(typed, 1):
        settings.secrets[_PASSWORD_NAME + (f"_{number}" if number > 1 else "")] = password
