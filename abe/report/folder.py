"""The `reports/` folder: one folder for each finding, and the files about the whole run."""

import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from abe.model.report import ID_PATTERN, Bundle
from abe.model.summary import Result
from abe.report import index, junit, markdown, repro_test, sarif
from abe.report.files import PARTIAL_PREFIX, as_bytes, as_json, discard, partial, write_whole, writing

LOGIN_SCREENSHOT = "login-failed.png"
RUN_FILES = ("summary.json", "index.html", "junit.xml", "report.sarif", LOGIN_SCREENSHOT)
HEALTHY_SCREENSHOT = "healthy.png"
# By their field, which has the same name in `Bundle` and in `Evidence`.
FURTHER_SCREENSHOTS = {
    "before_screenshot": "before.png",
    "healthy_screenshot": HEALTHY_SCREENSHOT,
    "reloaded_screenshot": "reloaded.png",
}
_REPORT_FILES = (
    "report.json",
    "report.md",
    "screenshot.png",
    "dom.html",
    "test_repro.py",
    *FURTHER_SCREENSHOTS.values(),
)
_LEFT_BY_PYTEST = ("__pycache__", ".pytest_cache")


class ReportFolder:
    def __init__(self, out: Path) -> None:
        self.path = out / "reports"

    def clear(self) -> None:
        """Removes an earlier run's files. What people put here stays, also inside a finding's folder."""
        with writing(self.path):
            self.path.mkdir(parents=True, exist_ok=True)
            for entry in list(self.path.iterdir()):
                if re.fullmatch(ID_PATTERN, entry.name):
                    self.remove(entry.name)
                elif entry.name.startswith(PARTIAL_PREFIX) or (entry.name in RUN_FILES and not entry.is_dir()):
                    discard(entry)

    def write(self, bundle: Bundle) -> None:
        """Writes a finding's folder, or replaces it."""
        report = bundle.report.model_copy(deep=True)
        evidence = report.evidence
        # These names are fixed, so a report from elsewhere cannot choose where a file goes.
        evidence.screenshot, evidence.dom_snapshot = "screenshot.png", "dom.html"
        pictures: dict[str, bytes] = {}
        for field, name in FURTHER_SCREENSHOTS.items():
            if picture := getattr(bundle, field):
                pictures[name] = picture
            setattr(evidence, field, name if picture else None)
        files: dict[str, str | bytes] = {
            "report.json": as_json(report),
            "report.md": markdown.render(report),
            "test_repro.py": repro_test.render(report),
            evidence.screenshot: bundle.screenshot,
            evidence.dom_snapshot: bundle.dom,
            **pictures,
        }
        self._put_in_place(self.path / report.anomaly.id, files)

    def remove(self, anomaly_id: str) -> None:
        if not re.fullmatch(ID_PATTERN, anomaly_id):
            raise ValueError(f"{anomaly_id!r} is not the id of an anomaly")
        folder = self.path / anomaly_id
        with writing(folder):
            if folder.is_symlink():
                folder.unlink()
            elif folder.is_dir():
                for name in (*_REPORT_FILES, *_LEFT_BY_PYTEST):
                    discard(folder / name)
                if not any(folder.iterdir()):
                    folder.rmdir()

    def finish(self, result: Result) -> None:
        """Writes the files about the whole run. `summary.json` is last: where it is, the rest is too."""
        write_whole(self.path / "index.html", index.render(result))
        write_whole(self.path / "junit.xml", junit.render(result))
        write_whole(self.path / "report.sarif", as_json(sarif.build(result)))
        write_whole(self.path / "summary.json", as_json(result.summary))

    def _put_in_place(self, folder: Path, files: Mapping[str, str | bytes]) -> None:
        draft = partial(folder)
        with writing(folder):
            try:
                draft.mkdir(parents=True, exist_ok=True)
                for name, content in files.items():
                    (draft / name).write_bytes(as_bytes(content))
                if folder.is_dir() and not folder.is_symlink():
                    # The folder may hold somebody's notes, so it stays and its files are swapped.
                    for name in files:
                        (draft / name).replace(folder / name)
                    for name in set(_REPORT_FILES) - files.keys():
                        discard(folder / name)
                else:
                    self.remove(folder.name)
                    draft.rename(folder)
            finally:
                with suppress(OSError):
                    discard(draft)
