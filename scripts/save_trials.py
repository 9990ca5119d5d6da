"""Saves, for each network bug of the test apps, the trial that shows it and the same trial on its healthy twin.

The tests of judgement read these. Run `make trials` when an app, or what a trial records, has changed.
"""

import inspect
import os
import sys
import tempfile
from pathlib import Path

from abe.detect.judge import judge_fault
from abe.experiments.saving import load_pair
from tests.apps.catalogue import CASES
from tests.kit import ROOT, App, explore


def trials_of(case, bug):
    others = [App({})] if len(inspect.signature(case.build).parameters) > 1 else []
    with tempfile.TemporaryDirectory() as folder:
        os.environ["ABE_KEEP_TRIALS"] = folder
        explore(App(case.build(bug, *others)), Path(folder), maxActions=6, **case.settings)
        texts = [path.read_text() for path in sorted(Path(folder).glob("*.json"), reverse=True)]
    return [(text, load_pair(text)) for text in texts]


def what_was_tried(pair):
    return [(fault.kind, fault.pattern) for fault in pair.trial.faults], pair.trial.journey[-1].overlaps


def save(name):
    case = CASES[name]
    bug, shown = next(
        (text, pair)
        for text, pair in trials_of(case, True)
        if pair.trial.complete and case.type in [each.type for each in judge_fault(pair.trial, pair.twin, ())]
    )
    twin = next(text for text, pair in trials_of(case, False) if what_was_tried(pair) == what_was_tried(shown))
    for half, text in (("bug", bug), ("twin", twin)):
        (ROOT / "tests" / "trials" / f"{name}.{half}.json").write_text(text + "\n")


if __name__ == "__main__":
    for name in sys.argv[1:] or [name for name, case in CASES.items() if "networkChaos" in case.settings]:
        try:
            save(name)
        except StopIteration:
            print(f"{name}: no trial shows it, or the twin was not tried alike")
