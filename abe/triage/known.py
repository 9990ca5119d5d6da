"""Findings that fail no build because people accepted them, and findings that they asked never to see."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime
from functools import cache
from pathlib import Path
from typing import Any

from abe.config.settings import IgnoreRule
from abe.config.yaml_file import with_plain_indentation
from abe.model import patterns
from abe.model.endpoints import endpoint_name
from abe.model.errors import UsageError
from abe.model.report import ID_PATTERN, Anomaly, Report
from abe.model.saved_text import decode
from abe.report.escaping import one_line
from abe.report.files import as_bytes, write_whole
from abe.report.reading import MEGABYTE, read_bytes, read_report
from abe.triage.known_file import MOST_BYTES, MOST_ENTRIES, TRIM, KnownEntry, KnownFile, normalise_id

__all__ = ["KnownEntry", "accept", "best_for", "entry_for", "is_ignored", "load_known", "unmatched"]


def load_known(path: Path) -> dict[str, KnownEntry]:
    return _open(path)[0].entries()


def best_for(entries: Iterable[KnownEntry], anomaly: Anomaly) -> KnownEntry | None:
    """An entry that still holds comes before one that has expired, or was made for something milder."""
    return min(entries, key=lambda entry: (entry.expired, entry.is_outgrown_by(anomaly)), default=None)


def entry_for(known: Mapping[str, KnownEntry], anomaly: Anomaly) -> KnownEntry | None:
    return best_for((known[each] for each in _ids(anomaly) if each in known), anomaly)


def unmatched(
    known: Mapping[str, KnownEntry],
    anomalies: Iterable[Anomaly],
    ids_of: Callable[[KnownEntry], set[str]] = lambda entry: {entry.id},
) -> list[KnownEntry]:
    """The entries that name none of these findings."""
    found = {each for anomaly in anomalies for each in (anomaly.id, *anomaly.aliases)}
    return [entry for entry in known.values() if not found & ids_of(entry)]


def _ids(anomaly: Anomaly) -> list[str]:
    return [anomaly.id, *anomaly.aliases, *filter(None, [anomaly.known_id])]


def accept(out: Path, known_file: Path, ids: Sequence[str], reason: str | None, expires: date | None) -> list[str]:
    """Records findings of the last run, by default all. Returns the ids whose entries were added or changed."""
    if expires and expires < datetime.now(UTC).date():
        raise UsageError(f"The expiry {expires} has passed, so nothing would be accepted. Give today or a later day.")
    file, newline = _open(known_file)
    known, paths = file.entries(), _last_run(out)
    entries: dict[str, KnownEntry] = {}
    added: dict[str, Report] = {}
    worse: dict[str, Report] = {}
    read = cache(read_report)
    for anomaly_id in list(map(normalise_id, ids)) or paths:
        report = _report_of(anomaly_id, paths, read)
        if entry := known.get(anomaly_id) or (entry_for(known, report.anomaly) if report else None):
            entries[entry.id] = entry
            if report and entry.is_outgrown_by(report.anomaly):
                worse[entry.id] = min(report, worse.get(entry.id, report), key=lambda each: each.anomaly.order)
        elif report:
            added[anomaly_id if anomaly_id in paths else report.anomaly.id] = report
        else:
            found = ", ".join(paths) or "nothing"
            raise UsageError(f"The last run in {out} has no finding {one_line(anomaly_id)}. It found {found}.")

    given = {key: value for key, value in (("reason", reason), ("expires", expires)) if value}
    # An entry that still holds is changed only when it is named, and its reason is never replaced otherwise.
    reasons = dict.fromkeys(entries, reason) if ids and reason else {}
    expiries = {each.id: expires or "never" for each in entries.values() if each.expired or (ids and expires)}
    file.set("reason", reasons)
    file.set("expires", expiries)
    for key in ("reproduction", "description", "severity", "type"):
        file.set(key, {anomaly_id: _new_entry(anomaly_id, report, {})[key] for anomaly_id, report in worse.items()})
    if added:
        file.add([_new_entry(anomaly_id, report, given) for anomaly_id, report in added.items()])
    if changed := list(reasons | expiries | worse | added):
        _save(file, newline, expected={*known, *added})
    return changed


def is_ignored(rules: Sequence[IgnoreRule], report: Report) -> bool:
    """A rule holds when all of its parts do."""
    anomaly, symptom = report.anomaly, report.reproduction.symptom
    # Not the console's lines: a rule for a noisy message must not hide another bug on the same page.
    messages = [anomaly.description, anomaly.observed, *(symptom.texts if symptom else ())]
    return any(
        (rule.type or rule.url or rule.message)
        and rule.type in (None, anomaly.type)
        and (not rule.url or any(patterns.matches_narrowly(rule.url, address) for address in _addresses(report)))
        and (not rule.message or any(_holds(message, rule.message) for message in messages))
        for rule in rules
    )


def _addresses(report: Report) -> Iterator[str]:
    """The page, and the requests that the finding is about."""
    yield report.anomaly.url
    symptom = report.reproduction.symptom
    endpoint = (symptom.endpoint or "").partition("#")[0] if symptom else ""
    singled_out = any(fault.endpoint or fault.pattern for fault in report.reproduction.faults)
    for entry in report.evidence.http_log:
        with suppress(ValueError):
            if (entry.injected and singled_out) or endpoint_name(entry.method, entry.url).partition("#")[0] == endpoint:
                yield entry.url


def _holds(message: str, wanted: str) -> bool:
    rest = one_line(message).casefold()
    for part in one_line(wanted).casefold().split("*"):
        if part not in rest:
            return False
        rest = rest[rest.index(part) + len(part) :]
    return True


def _open(path: Path) -> tuple[KnownFile, str]:
    """The file with plain line ends, and the line end that it uses."""
    exists = os.path.lexists(path)
    text = decode(read_bytes(path, MOST_BYTES, TRIM)) if exists else ""
    return KnownFile(path, with_plain_indentation(re.sub(r"\r\n?", "\n", text))), "\r\n" if "\r\n" in text else "\n"


def _save(file: KnownFile, newline: str, expected: set[str]) -> None:
    text = (file.text.removesuffix("\n") + "\n").replace("\n", newline)
    if len(as_bytes(text)) > MOST_BYTES or len(expected) > MOST_ENTRIES:
        raise UsageError(f"{file.path} would grow past {MOST_BYTES // MEGABYTE} MB or {MOST_ENTRIES:,} entries. {TRIM}")
    # YAML has forms, such as anchors, that an edit in place can break.
    with suppress(UsageError):
        if file.entries().keys() == expected:
            write_whole(file.path.resolve(), text)
            return
    raise UsageError(f"Cannot change {file.path} without harming it. Write its entries as a plain list, or edit it.")


def _report_of(anomaly_id: str, paths: Mapping[str, Path], read: Callable[[Path], Report]) -> Report | None:
    if anomaly_id in paths:
        return read(paths[anomaly_id])
    return next((each for each in map(read, paths.values()) if anomaly_id in _ids(each.anomaly)), None)


def _last_run(out: Path) -> dict[str, Path]:
    reports = out / "reports" if (out / "reports").is_dir() else out
    found = {
        path.parent.name: path
        for path in sorted(reports.glob("anom_*/report.json"))
        if re.fullmatch(ID_PATTERN, path.parent.name)
    }
    if not found and not (reports / "summary.json").is_file():
        raise UsageError(f"There are no reports in {out.resolve()}. Do `abe run` first, or name its folder with --out.")
    return found


def _new_entry(anomaly_id: str, report: Report, given: dict[str, Any]) -> dict[str, Any]:
    unneeded = {"login_steps": True, "steps": {"__all__": {"timestamp"}}, "symptom": {"usual_texts"}}
    return {
        "id": anomaly_id,
        "type": report.anomaly.type,
        "severity": report.anomaly.severity,
        "description": one_line(report.anomaly.description),
        **given,
        "reproduction": report.reproduction.model_dump(exclude=unneeded, exclude_defaults=True),  # type: ignore[arg-type]
    }
