"""The `reports/` folder: one folder for each finding, and the files about the whole run."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from abe.model import cells
from abe.model.report import ID_PATTERN, Bundle
from abe.model.stored_map import MAP_FILE
from abe.model.summary import Result
from abe.report import index, junit, markdown, rendering, repro, sarif
from abe.report.cell_files import remove_cells, write_cells
from abe.report.files import PARTIAL_PREFIX, as_bytes, as_json, discard, partial, write_whole, writing
from abe.report.folder_names import FURTHER_SCREENSHOTS, RENDERED_REPORT, SCREENSHOT, TEXT_FILES

LOGIN_SCREENSHOT = "login-failed.png"
RUN_FILES = ("summary.json", "index.html", "junit.xml", "report.sarif", MAP_FILE, LOGIN_SCREENSHOT)
HEALTHY_SCREENSHOT = FURTHER_SCREENSHOTS["healthy_screenshot"]
_REPORT_FILES = (*TEXT_FILES, RENDERED_REPORT, SCREENSHOT, *FURTHER_SCREENSHOTS.values())
_LEFT_BY_PYTEST = ("__pycache__", ".pytest_cache")


class ReportFolder:
    def __init__(self, out: Path, languages: Sequence[str] | None = None) -> None:
        self.path = out / "reports"
        self._languages = ["python"] if languages is None else languages
        self._earlier: list[Path] = []

    def clear(self) -> None:
        """Marks an earlier run's files, which go once this run has something to put in their place."""
        with writing(self.path):
            self.path.mkdir(parents=True, exist_ok=True)
            if not (self.path / LOGIN_SCREENSHOT).is_dir():
                discard(self.path / LOGIN_SCREENSHOT)
            self._earlier = list(self.path.iterdir())

    def _remove_earlier(self) -> None:
        """What people put here stays, also inside a finding's folder."""
        earlier, self._earlier = self._earlier, []
        with writing(self.path):
            for entry in earlier:
                if re.fullmatch(ID_PATTERN, entry.name):
                    self.remove(entry.name)
                elif entry.name == cells.FOLDER:
                    remove_cells(entry)
                elif entry.name.startswith(PARTIAL_PREFIX) or (entry.name in RUN_FILES and not entry.is_dir()):
                    discard(entry)

    def write(self, bundle: Bundle, tests: Mapping[str, str] | None = None) -> None:
        """Writes a finding's folder, or replaces it. `tests`, by file name, stand in for newly generated ones."""
        self._remove_earlier()
        report = bundle.report.model_copy(deep=True)
        evidence = report.evidence
        evidence.screenshot, evidence.dom_snapshot = SCREENSHOT, "dom.html"
        pictures: dict[str, bytes] = {}
        for field, name in FURTHER_SCREENSHOTS.items():
            if picture := getattr(bundle, field):
                pictures[name] = picture
            setattr(evidence, field, name if picture else None)
        files: dict[str, str | bytes] = {
            "report.json": as_json(report),
            "report.md": (text := markdown.render(report)),
            RENDERED_REPORT: rendering.page_of(text, report.anomaly.id),
            **(tests or {repro.FILE_NAMES[each]: repro.render(report, each) for each in self._languages}),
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
        """Writes the files about the whole run. `summary.json` is last: where it is, the rest is too.

        A run that ends badly with no finding or verdict leaves an earlier run's results, and is not `written`.
        """
        summary = result.summary
        has_verdicts = any(each.outcome != "not_tried" for each in summary.experiments)
        if summary.exit_code > 1 and not has_verdicts and self.path / "summary.json" in self._earlier:
            result.written = False
            return
        self._remove_earlier()
        write_cells(result, self.path)
        login_screenshot = LOGIN_SCREENSHOT if (self.path / LOGIN_SCREENSHOT).is_file() else None
        write_whole(self.path / "index.html", index.render(result, self.path, login_screenshot))
        write_whole(self.path / "junit.xml", junit.render(result))
        write_whole(self.path / "report.sarif", as_json(sarif.build(result)))
        if result.map_text:
            write_whole(self.path / MAP_FILE, result.map_text)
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
