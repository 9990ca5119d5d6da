"""Speaks to the Actions runner: annotations, outputs, the step summary, and who owns the files."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from abe.model.summary import Result
from abe.report.escaping import log_line, shorten
from abe.report.wording import TITLES

OUTPUTS = ("anomalies", "new-anomalies", "highest-severity", "reports-dir", "artifact-url", "comment-url")
_MOST_PER_LEVEL = 9  # of GitHub's ten; one is left for ABE's own trouble


def command(level: str, message: str, **properties: object) -> None:
    def escaped(value: object) -> str:
        return log_line(str(value)).replace("%", "%25")

    listed = ",".join(
        f"{key}={escaped(value).replace(':', '%3A').replace(',', '%2C')}" for key, value in properties.items()
    )
    print(f"::{level}{' ' if listed else ''}{listed}::{escaped(message)}", flush=True)


def annotate(result: Result) -> None:
    failing = {anomaly.id for anomaly in result.summary.failing}
    new = [report for report in result.reports if not report.anomaly.known]
    for level in ("error", "warning"):
        for report in [each for each in new if (each.anomaly.id in failing) == (level == "error")][:_MOST_PER_LEVEL]:
            anomaly, source = report.anomaly, report.anomaly.source or report.evidence.source
            place: dict[str, object] = {}
            if source and (source.mapped or os.path.isfile(source.file)):  # noqa: PTH113 (never raises)
                place = {"file": source.file, "line": source.line}
            command(level, f"{shorten(anomaly.description, 500)} ({anomaly.id})", title=TITLES[anomaly.type], **place)
    if result.summary.problem:
        command("error", result.summary.problem, title="ABE could not finish")


def append(environment: Mapping[str, str], variable: str, text: str) -> None:
    if path := environment.get(variable):
        try:
            with Path(path).open("a", encoding="utf-8") as file:
                file.write(text)
        except OSError as error:
            command("warning", f"Could not write {variable} ({error.strerror}). Check the runner's disk.")


def set_outputs(environment: Mapping[str, str], values: Iterable[object]) -> None:
    lines = (f"{name}={log_line(str(value))}\n" for name, value in zip(OUTPUTS, values, strict=True))
    append(environment, "GITHUB_OUTPUT", "".join(lines))


def hand_over(out: Path, *files: Path) -> None:
    """Files that root leaves in the workspace break the next checkout."""
    if not hasattr(os, "geteuid") or os.geteuid() != 0:
        return
    with suppress(OSError):
        workspace = Path.cwd()
        owner, out = workspace.stat(), out.resolve()
        made = [folder for folder in (out, *out.parents) if workspace in folder.parents]
        for folder in (out / "reports", out / "logs"):
            made += [folder, *folder.rglob("*")] if folder.is_dir() else []
        for path in (*made, *files):
            with suppress(OSError):
                if path.lstat().st_uid == 0:
                    os.chown(path, owner.st_uid, owner.st_gid, follow_symlinks=False)
