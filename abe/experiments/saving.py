"""A pair of trials as a file, so that it can be judged again without a browser. The format is private."""

import re
from dataclasses import replace
from itertools import count
from pathlib import Path

from pydantic import TypeAdapter

from abe.detect.judge import judge_fault
from abe.detect.pair import Pair
from abe.detect.verdict import verdict_on
from abe.faults import name_of
from abe.model.observations import Trial
from abe.redaction import Redactor

_FORMAT = TypeAdapter(tuple[Trial, Trial])
_numbers = count(1)


def dump_pair(trial: Trial, twin: Trial) -> str:
    bare = [
        replace(each, capture=None, capture_before=None, capture_reloaded=None, recording=None, screen_before=None)
        for each in (trial, twin)
    ]
    return _FORMAT.dump_json((bare[0], bare[1]), exclude_defaults=True).decode()


def load_pair(text: str) -> Pair:
    return Pair(*_FORMAT.validate_json(text))


def save_pair(folder: Path, trial: Trial, twin: Trial, redactor: Redactor) -> None:
    """With its screenshots, under a name that tells the result."""
    findings = judge_fault(trial, twin, ()) if trial.complete else []
    result = findings[0].type if findings else verdict_on(Pair(trial, twin)).reason or "handled"
    fault = trial.faults[0]
    name = redactor.text(f"{next(_numbers):04} {result} {name_of(fault)} {fault.endpoint or trial.last.step.label}")
    name = re.sub(r"[^a-zA-Z\d_]+", "-", name)[:100]
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{name}.json").write_text(redactor.text(dump_pair(trial, twin)), encoding="utf-8")
    for half, capture in (("faulted", trial.capture), ("healthy", twin.capture)):
        if capture:
            (folder / f"{name}.{half}.png").write_bytes(capture.screenshot)
