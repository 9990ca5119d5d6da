"""Checks replay and both generated tests on each way of saving: they fail on the bug, and pass on each fix.

It is too slow for CI. Run `make generated`, or name some apps. What it makes stays in `build/generated/`.
"""

import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial

from abe.browser.launch import find_executable
from tests.apps.catalogue import CASES
from tests.apps.other_fixes import MORE_CASES, OTHER_FIXES
from tests.kit import ROOT, App, explore

FOLDER = ROOT / "build" / "generated"
APPS = {
    **{name: (case.build, case.type, case.settings) for name, case in CASES.items()},
    **{build.__name__: (build, *rest) for build, rest in MORE_CASES.items()},
}
USUAL = [name for name, (build, *_) in APPS.items() if build.__module__.endswith(("ways_of_saving", "other_fixes"))]
USUAL.remove("question_stays_beside_an_error_and_is_no_stream")  # Its twin is another sort of app, and no fix.


@contextmanager
def serving(build):
    built = build()
    app = App(built) if isinstance(built, dict) else built
    try:
        yield app.url
    finally:
        app.stop()


def run(command, folder, url, log):
    environment = {"ABE_URL": url, "PYTHONPATH": str(ROOT), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    environment |= {"ABE_BROWSER": find_executable(None) or ""}
    done = subprocess.run(command, cwd=folder, env=os.environ | environment, capture_output=True, text=True)
    log.write_text(done.stdout + done.stderr)
    return done.returncode, done.stdout


def in_python(folder, report, url, log):
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "-c", os.devnull, "test_repro.py"]
    return outcome_of(*run(command, folder, url, log), f"AssertionError: {report.anomaly.description[:20]}")


def in_typescript(folder, report, url, log):
    command = [FOLDER / "node_modules/.bin/playwright", "test", "--reporter=line", f"--output={log}.files"]
    return outcome_of(*run(command, folder, url, log), f"Error: {report.anomaly.description[:20]}")


def outcome_of(code, output, failure):
    """A test must fail by its own assertion."""
    if code:
        return "fails" if failure in output else "broken"
    return "skips" if "1 skipped" in output else "passes"


def in_replay(folder, report, url, log):
    command = [sys.executable, "-m", "abe", "replay", "--report", folder / "report.json", "--url", url]
    code, _ = run([*command, "--writes", "all"], log.parent, url, log)
    return {0: "passes", 1: "fails"}.get(code, f"exit {code}")


def check(name):
    (build, kind, settings), out = APPS[name], FOLDER / name
    shutil.rmtree(out, ignore_errors=True)
    out.mkdir(parents=True)
    with serving(partial(build, True)) as url:
        result = explore(url, out, maxActions=6, **{"writes": "all", "tests": ["python", "typescript"], **settings})
    if [each.anomaly.type for each in result.reports] != [kind]:
        print(f"WRONG {name}: ABE found {[each.anomaly.type for each in result.reports]}", flush=True)
        return False
    report, is_right = result.reports[0], True
    (out / "abe.yml").write_text(json.dumps({"url": url, **settings}))
    os.environ.update(dict.fromkeys(report.reproduction.secret_names, settings.get("auth", {}).get("password", "")))
    versions = {"bug": partial(build, True), "twin": partial(build, False)}
    for version, app in (versions | {fix.__name__: fix for fix in OTHER_FIXES.get(name, ())}).items():
        outcomes = {}
        for way, attempt in {"python": in_python, "typescript": in_typescript, "replay": in_replay}.items():
            with serving(app) as url:
                outcomes[way] = attempt(out / "reports" / report.anomaly.id, report, url, out / f"{version}.{way}.log")
        as_due = set(outcomes.values()) == {"fails" if version == "bug" else "passes"}
        said = ", ".join(f"{way} {outcome}" for way, outcome in outcomes.items())
        print(f"{'ok   ' if as_due else 'WRONG'} {name}, {version}: {said}", flush=True)
        is_right &= as_due
    return is_right


if __name__ == "__main__":
    with ProcessPoolExecutor(2) as pool:
        sys.exit(not all(list(pool.map(check, sys.argv[1:] or USUAL))))
