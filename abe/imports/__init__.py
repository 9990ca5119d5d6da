"""Journeys from what a team already has: Playwright traces and exports of Chrome's Recorder. Needs no browser."""

import glob
import zlib
from pathlib import Path

from abe.config.settings import NamedJourney, Settings
from abe.imports.draft import Draft
from abe.imports.journey import ImportedJourney
from abe.imports.logins import take_login
from abe.imports.recording import read_recording
from abe.imports.trace import read_trace
from abe.model.errors import UsageError
from abe.model.steps import Step
from abe.model.summary import first_few

__all__ = ["ImportedJourney", "password_name", "with_imports"]

MOST_FILES = 2000
_PASSWORD_NAME = "ABE_TYPED_PASSWORD"
_Tree = dict[Step, "_Tree"]


def with_imports(settings: Settings) -> Settings:
    """A copy in which every journey has steps, with the login, secrets and warnings that the files add.

    Raises UsageError for a file that is missing, broken, too big or of an unknown version.
    """
    if all(journey.steps for journey in settings.journeys) and not settings.only.journeys:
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
    ready.journeys = _without_repeats(_chosen([each for each in journeys if each], settings.only.journeys))
    ready.warnings[:] = dict.fromkeys(ready.warnings)
    return ready


def password_name(step: Step) -> str:
    """For a password that only the page shows to be one. A replay finds it again by this name."""
    return f"{_PASSWORD_NAME}_{zlib.crc32((step.selector or '').encode(errors='replace')):08X}"


def _chosen(journeys: list[NamedJourney], names: list[str]) -> list[NamedJourney]:
    def is_called(journey: NamedJourney, name: str) -> bool:
        """A test goes by its own title too, without its file."""
        return f" › {journey.name}".casefold().endswith(f" › {name}".casefold())

    for name in (name for name in names if not any(is_called(each, name) for each in journeys)):
        known = first_few([f"“{each.name}”" for each in journeys if each.name], 20)
        advice = f"Choose one of {known}." if known else "Give it that `name` under `journeys` in the settings."
        raise UsageError(f"There is no journey “{name}”. {advice}")
    return [each for each in journeys if not names or any(is_called(each, name) for name in names)]


def _without_repeats(journeys: list[NamedJourney]) -> list[NamedJourney]:
    """A test leaves a trace for each retry and each browser, and one test may be the beginning of another."""
    first_steps: _Tree = {}
    ends = []
    for journey in journeys:
        following = first_steps
        for step in journey.steps:
            following = following.setdefault(step, {})
        ends.append(following)
    earliest = {id(end): journey for journey, end in zip(journeys[::-1], ends[::-1], strict=True) if not end}
    kept = set(map(id, earliest.values()))
    return [each for each in journeys if id(each) in kept or not isinstance(each, ImportedJourney)]


def _read(journey: NamedJourney) -> list[NamedJourney | Draft]:
    if journey.trace:
        drafts = [draft for path in _files(journey.trace, "trace", "**/*.zip") for draft in read_trace(path)]
        drafts.sort(key=lambda draft: draft.place)  # A test may need the data that the one above it leaves.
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
