"""Reading ABE's own files back. They may come from elsewhere, and through any editor."""

import json
import os
import re
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from abe.model.cells import CellEvidence
from abe.model.errors import UsageError
from abe.model.report import Report, Reproduction
from abe.model.saved_text import decode
from abe.model.stored_map import StoredMap
from abe.model.summary import Summary, first_few
from abe.report.escaping import one_line, shorten

MEGABYTE = 1024 * 1024
_MOST_BYTES = 20 * MEGABYTE
_MOST_VALUES = 100_000
_MOST_VALUES_OF_A_MAP = 400_000
_SEPARATOR_OR_TEXT = re.compile(r'([,\[{])|"(?:[^"\\]++|\\.)*+"?', re.DOTALL)
_Model = TypeVar("_Model", bound=BaseModel)


def read_report(path: Path) -> Report:
    """`path` is a `report.json`, its folder, or the `report.md` beside it."""
    if os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises for a name that is too long)
        path = path / "report.json"
    elif path.name == "report.md":
        path = path.with_name("report.json")
    advice = "Give the report.json that ABE wrote in reports/anom_…/."
    report = _read_model(path, Report, advice, "report")
    _check_steps(report.reproduction, path, advice)
    return report


def find_report(reports: Path, anomaly_id: str) -> Report:
    """Also by an id that it had earlier in the run."""
    paths = {each.parent.name: each for each in sorted(reports.glob("anom_*/report.json"))}
    if anomaly_id in paths:
        return read_report(paths[anomaly_id])
    if found := next((each for each in map(read_report, paths.values()) if anomaly_id in each.anomaly.aliases), None):
        return found
    raise UsageError(
        f"{reports} has no finding {shorten(one_line(anomaly_id), 40)}. It has {first_few(list(paths), 20) or 'none'}. "
        "Name the run's folder with --out."
    )


def read_cell(path: Path) -> CellEvidence:
    advice = "Give a file that ABE wrote in reports/cells/."
    cell = _read_model(path, CellEvidence, advice, "cell")
    _check_steps(cell.reproduction, path, advice)
    return cell


def _check_steps(reproduction: Reproduction, path: Path, advice: str) -> None:
    steps = reproduction.steps
    if steps[0].action_type != "navigate":
        raise UsageError(f"{path}: the first step must be `navigate`. {advice}")
    for number, step in enumerate(steps, 1):
        if step.action_type == "navigate" and not (step.url or "").lower().startswith(("http://", "https://")):
            raise UsageError(f"{path}: step {number} must navigate to an http or https address. {advice}")
        if step.action_type not in ("navigate", "press", "scroll", "wait") and not step.selector:
            raise UsageError(f"{path}: step {number} has no selector. {advice}")
        if step.action_type == "drag" and not step.to:
            raise UsageError(f"{path}: step {number} drags to nowhere. {advice}")


def read_summary(path: Path) -> Summary:
    return _read_model(path, Summary, "Give the output folder of a run that came to its end.", "summary")


def read_map(path: Path) -> StoredMap:
    advice = "Restore it from version control, or delete it and run with --update-map."
    return _read_model(path, StoredMap, advice, "map", _MOST_VALUES_OF_A_MAP)


def read_bytes(path: Path, limit: int, advice: str) -> bytes:
    try:
        if path.exists() and not path.is_file():
            raise UsageError(f"{path} is not a regular file. {advice}")
        with path.open("rb") as file:
            content = file.read(limit + 1)
    except (OSError, ValueError) as error:
        raise UsageError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}. {advice}") from error
    if len(content) > limit:
        raise UsageError(f"{path} is larger than {limit // MEGABYTE} MB. {advice}")
    return content


def first_problem(error: ValidationError) -> str:
    problem = error.errors(include_url=False)[0]
    where = ".".join(map(str, problem["loc"])) or "the top level"
    return shorten(one_line(f"{where}: {problem['msg']}"), 400)


def _holds_too_much(text: str, most: int) -> bool:
    """Counted before parsing, since a million empty steps take little room in a file and gigabytes in memory."""
    values = 0
    for number, token in enumerate(_SEPARATOR_OR_TEXT.finditer(text)):
        values += bool(token[1])
        # A value has at most two texts: its key and itself.
        if values > most or number > 3 * most:
            return True
    return False


def _read_model(path: Path, model: type[_Model], advice: str, what: str, most: int = _MOST_VALUES) -> _Model:
    text = decode(read_bytes(path, _MOST_BYTES, advice))
    if not text.strip():
        raise UsageError(f"{path} is empty. {advice}")
    if "\0" in text:
        raise UsageError(f"{path} holds a control character. Save it as plain text in UTF-8.")
    if _holds_too_much(text, most):
        raise UsageError(f"{path} holds more than {most:,} values. {advice}")
    try:
        return model.model_validate(json.loads(text))
    except json.JSONDecodeError as error:
        raise UsageError(f"{path}, line {error.lineno}: not valid JSON ({error.msg}). {advice}") from error
    except ValidationError as error:
        problem = first_problem(error)
        if problem.startswith("version: "):
            advice = "A newer ABE may have written it: upgrade ABE."
        raise UsageError(f"{path} is not a {what} ({problem}). {advice}") from error
    except (RecursionError, ValueError) as error:
        raise UsageError(f"{path} is nested too deeply, or holds too long a number. {advice}") from error
