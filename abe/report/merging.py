"""Joins the output of shards into one set of reports and one verdict."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import get_args

from abe.model.anomalies import FailOn
from abe.model.errors import CannotRun, UsageError
from abe.model.report import Bundle
from abe.model.saved_text import decode
from abe.model.summary import Coverage, Result, Summary
from abe.report.files import write_whole, writing
from abe.report.folder import FURTHER_SCREENSHOTS, ReportFolder
from abe.report.reading import MEGABYTE, read_bytes, read_report, read_summary


def merge_shards(folders: Sequence[Path], out: Path, fail_on: str | None) -> Result:
    """Reads everything before it writes anything, so `out` may be one of `folders`."""
    if fail_on is not None and fail_on.lower() not in get_args(FailOn):
        raise UsageError(f"--fail-on must be one of {', '.join(get_args(FailOn))}.")
    shards = [(folder, _read(folder)) for folder in map(_reports_in, folders)]
    summaries = [summary for _, summary in shards]
    _check_whole(summaries)
    if fail_on is None and len({summary.fail_on for summary in summaries}) > 1:
        raise UsageError("These shards differ in failOn. Run all alike, or give the merge its own --fail-on.")
    bundles: dict[str, Bundle] = {}
    logs: dict[str, bytes] = {}
    for folder, summary in shards:
        for anomaly in summary.anomalies:
            bundle = _read_bundle(folder / anomaly.id)
            bundles[anomaly.id] = min(bundles.get(anomaly.id, bundle), bundle, key=_weakness)
        for log in (folder.parent / "logs" / Path(name).name for name in summary.logs):
            if log.is_file() and not log.is_symlink():
                part = (summary.shard or "1/1").partition("/")[0]
                logs[f"logs/{log.stem}_shard{part}.jsonl"] = read_bytes(log, 500 * MEGABYTE, "Download it again.")
    reports = sorted((bundle.report for bundle in bundles.values()), key=lambda report: report.anomaly.order)
    summary = _joined(summaries)
    summary.anomalies, summary.shard_logs = [report.anomaly for report in reports], list(logs)
    summary.fixed = [each for each in summary.fixed if each.id not in bundles]
    summary.fail_on = fail_on.lower() if fail_on else summary.fail_on  # type: ignore[assignment]
    summary.exit_code = CannotRun.exit_code if summary.problem else int(bool(summary.failing))
    result, target = Result(summary, reports, written=True), ReportFolder(out)
    target.clear()
    for bundle in bundles.values():
        target.write(bundle)
    with writing(out / "logs"):
        (out / "logs").mkdir(exist_ok=True)
    for name, content in logs.items():
        write_whole(out / name, content)
    target.finish(result)
    return result


def _reports_in(folder: Path) -> Path:
    return folder if (folder / "summary.json").is_file() else folder / "reports"


def _read(folder: Path) -> Summary:
    if not (folder / "summary.json").is_file():
        raise UsageError(
            f"There is no {folder / 'summary.json'}, so there is no verdict. Name the --out folder of each shard, "
            "and check in its log that it reached the app."
        )
    return read_summary(folder / "summary.json")


def _check_whole(summaries: Sequence[Summary]) -> None:
    names = Counter(summary.shard or "1/1" for summary in summaries)
    counts = {name.partition("/")[2] for name in names}
    if len(counts) > 1 or len({summary.settings_digest for summary in summaries}) > 1:
        raise UsageError(
            "These shards are of different runs: their count, settings or ABE version differ. Run all alike."
        )
    if repeated := [name for name, times in names.items() if times > 1]:
        raise UsageError(f"Shard {repeated[0]} is given more than once. Give each job its own --shard I/N.")
    total = counts.pop()
    if not total.isdigit() or int(total) > 256:
        raise UsageError("A summary.json names no valid shard. Use the folders that ABE wrote.")
    if missing := [f"{index}/{total}" for index in range(1, int(total) + 1) if f"{index}/{total}" not in names]:
        raise UsageError(
            f"Shard {', '.join(missing)} is missing, so there is no verdict. Run it, and name its folder too."
        )


def _read_bundle(folder: Path) -> Bundle:
    def content(name: str) -> bytes:
        if (folder / name).is_symlink():
            raise UsageError(f"{folder / name} is a link, which ABE never writes. Download the shard again.")
        return read_bytes(folder / name, 50 * MEGABYTE, "Download the shard again.")

    report = read_report(folder / "report.json")
    further = {field: content(name) for field, name in FURTHER_SCREENSHOTS.items() if getattr(report.evidence, field)}
    return Bundle(report, content("screenshot.png"), decode(content("dom.html")), **further)


def _weakness(bundle: Bundle) -> tuple[object, ...]:
    anomaly = bundle.report.anomaly
    return not anomaly.confirmed, anomaly.order, not anomaly.known, len(bundle.report.reproduction.steps)


def _joined(summaries: Sequence[Summary]) -> Summary:
    summaries = sorted(summaries, key=lambda summary: summary.shard or "")
    coverages = [summary.coverage for summary in summaries]
    coverage = Coverage(
        screens=max(each.screens for each in coverages),
        forms=max(each.forms for each in coverages),
        actions=max(each.actions for each in coverages),
        endpoints=sorted({endpoint for each in coverages for endpoint in each.endpoints}),
        skipped=list({skipped.what: skipped for each in coverages for skipped in each.skipped}.values()),
        journeys_skipped=max(each.journeys_skipped for each in coverages),
    )
    problems = [f"Shard {summary.shard or '1/1'}: {summary.problem}" for summary in summaries if summary.problem]
    joined = {
        "shard": None,
        "log": None,
        "coverage": coverage,
        "problem": " ".join(problems) or None,
        "duration_ms": max(summary.duration_ms for summary in summaries),
        "ignored": max(summary.ignored for summary in summaries),
        "warnings": list(dict.fromkeys(warning for summary in summaries for warning in summary.warnings)),
        "experiments": [experiment for summary in summaries for experiment in summary.experiments],
        "fixed": list({fixed.id: fixed for summary in summaries for fixed in summary.fixed}.values()),
    }
    return summaries[0].model_copy(update=joined)
