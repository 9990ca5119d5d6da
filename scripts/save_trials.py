"""Saves, for each network bug of the test apps, the evidence of its case's fault, and the same of its healthy twin.

The tests of judgement read these. Run `make trials` when an app, or what a trial records, has changed.
"""

import inspect
import os
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from abe.gather.saving import load
from tests.apps.catalogue import CASES, ON_A_BAD_NETWORK, WHEN_WITHHELD
from tests.kit import ROOT, App, explore


def evidence_of(case, bug, writes):
    """The case says which experiment it is about, so a judge that is wrong cannot choose its own test."""
    others = [App({})] if len(inspect.signature(case.build).parameters) > 1 else []
    with tempfile.TemporaryDirectory() as folder:
        os.environ["ABE_KEEP_TRIALS"] = folder
        explore(App(case.build(bug, *others)), Path(folder), maxActions=6, **{**case.settings, "writes": writes})
        texts = [path.read_text() for path in sorted(Path(folder).glob("*.json"))]
    chosen = [text for text in texts if case.is_about(load(text))]
    # Only the live app has evidence of what the server kept, or of a login.
    return next((text for text in chosen if load(text).faulted.fresh), next(iter(chosen), None))


def save(name):
    for half in ("bug", "twin", *(("withheld-bug", "withheld-twin") if name in WHEN_WITHHELD else ())):
        if text := evidence_of(CASES[name], half.endswith("bug"), "none" if "withheld" in half else "all"):
            (ROOT / "tests" / "trials" / f"{name}.{half}.json").write_text(text + "\n")
        else:
            print(f"{name}: ABE did not try its fault on the {half}")


if __name__ == "__main__":
    with ProcessPoolExecutor(3) as pool:
        list(pool.map(save, sys.argv[1:] or ON_A_BAD_NETWORK))
