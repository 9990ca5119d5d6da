"""Joins the output of shards into one set of reports and one verdict."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import get_args

from abe.model.anomalies import FailOn
from abe.model.errors import CannotRun, UsageError
from abe.model.saved_text import decode
from abe.model.summary import Changes, Coverage, ExperimentResult, Result, SinceTheMap, Summary, shares
from abe.report.cell_files import take_cell
from abe.report.files import write_whole, writing
from abe.report.folder import ReportFolder
from abe.report.folder_names import FURTHER_SCREENSHOTS, GENERATED_TESTS, SCREENSHOT
from abe.report.joining import ShardBundle, join_findings
from abe.report.reading import MEGABYTE, read_bytes, read_report, read_summary


def merge_shards(folders: Sequence[Path], out: Path, fail_on: str | None, min_coverage: float | None = None) -> Result:
    """Reads everything before it writes anything, so `out` may be one of `folders`."""
    if fail_on is not None and fail_on.lower() not in get_args(FailOn):
        raise UsageError(f"--fail-on must be one of {', '.join(get_args(FailOn))}.")
    shards = [(folder, _read(folder)) for folder in map(_reports_in, folders)]
    summaries = [summary for _, summary in shards]
    _check_whole(summaries)
    if fail_on is None and len({summary.fail_on for summary in summaries}) > 1:
        raise UsageError("These shards differ in failOn. Run all alike, or give the merge its own --fail-on.")
    bundles = join_findings(
        [[_read_bundle(folder / anomaly.id) for anomaly in summary.anomalies] for folder, summary in shards]
    )
    logs: dict[str, bytes] = {}
    for folder, summary in shards:
        for log in (folder.parent / "logs" / Path(name).name for name in summary.logs):
            if log.is_file() and not log.is_symlink():
                part = (summary.shard or "1/1").partition("/")[0]
                logs[f"logs/{log.stem}_shard{part}.jsonl"] = read_bytes(log, 500 * MEGABYTE, "Download it again.")
    reports = sorted((bundle.report for bundle in bundles), key=lambda report: report.anomaly.order)
    kept_ids = {name: each.anomaly.id for each in reports for name in (each.anomaly.id, *each.anomaly.aliases)}
    summary = _joined(summaries, kept_ids)
    summary.anomalies, summary.shard_logs = [report.anomaly for report in reports], list(logs)
    summary.fixed = [each for each in summary.fixed if each.id not in kept_ids]
    summary.fail_on = fail_on.lower() if fail_on else summary.fail_on  # type: ignore[assignment]
    summary.coverage.unreached = summary.writes_left
    summary.min_coverage = summary.min_coverage if min_coverage is None else min_coverage
    summary.problem = summary.problem or summary.coverage_problem
    summary.exit_code = 1 if summary.failing else CannotRun.exit_code if summary.problem else 0
    result, target = Result(summary, reports, written=True), ReportFolder(out)
    outcomes = {(each.endpoint, each.fault): each.outcome for each in summary.experiments}
    for folder, shard in shards:
        for each in shard.experiments:
            if each.evidence and each.outcome == outcomes[each.endpoint, each.fault]:
                take_cell(result, each, folder)
    target.clear()
    for bundle in bundles:
        target.write(bundle, bundle.tests)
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
            "These shards are of different runs: their count, settings, map or ABE version differ. Run all alike."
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


def _read_bundle(folder: Path) -> ShardBundle:
    def content(name: str) -> bytes:
        if (folder / name).is_symlink():
            raise UsageError(f"{folder / name} is a link, which ABE never writes. Download the shard again.")
        return read_bytes(folder / name, 50 * MEGABYTE, "Download the shard again.")

    report = read_report(folder / "report.json")
    further = {field: content(name) for field, name in FURTHER_SCREENSHOTS.items() if getattr(report.evidence, field)}
    tests = {name: decode(content(name)) for name in GENERATED_TESTS if (folder / name).exists()}
    return ShardBundle(report, content(SCREENSHOT), decode(content("dom.html")), tests=tests, **further)


def _as_merged(experiment: ExperimentResult, kept_ids: Mapping[str, str]) -> ExperimentResult:
    ids = list(dict.fromkeys(kept_ids.get(each, each) for each in experiment.anomaly_ids))
    # An older summary does not say which endpoints change data.
    by_method = experiment.endpoint.startswith(("POST ", "PUT ", "PATCH ", "DELETE "))
    write = experiment.write if "write" in experiment.model_fields_set else by_method
    return experiment.model_copy(update={"anomaly_ids": ids, "write": write})


def _all_experiments(summaries: Sequence[Summary]) -> list[ExperimentResult]:
    """Shards can differ in what they explore, so an experiment that one left to another may have been run by none."""
    listed = [each for summary in summaries for each in summary.experiments]
    taken: dict[tuple[str, str], ExperimentResult] = {}
    for each in (each for each in listed if each.reason != "other_shard"):
        taken[each.endpoint, each.fault] = _worse(taken.get((each.endpoint, each.fault), each), each)
    left = {(each.endpoint, each.fault): each for each in listed if (each.endpoint, each.fault) not in taken}
    why = {"reason": "unreachable", "note": "the shard that it belongs to did not come across this request"}
    return [*taken.values(), *(each.model_copy(update=why) for each in left.values())]


def _worse(one: ExperimentResult, other: ExperimentResult) -> ExperimentResult:
    """With a map, two shards may each come upon the same new endpoint."""
    worse = min(one, other, key=lambda each: (each.outcome != "failed", each.reason != "unclear", bool(each.reason)))
    return worse.model_copy(update={"anomaly_ids": list(dict.fromkeys([*one.anomaly_ids, *other.anomaly_ids]))})


def _since_the_map(parts: Sequence[SinceTheMap], kept_ids: Mapping[str, str]) -> SinceTheMap | None:
    def names(field: str) -> list[str]:
        return sorted({name for part in parts for name in getattr(part, field)})

    regressions = {(each.endpoint, each.fault): each for part in parts for each in part.regressions}
    for cell in regressions.values():
        cell.anomaly_ids = sorted({kept_ids.get(each, each) for each in cell.anomaly_ids})
    joined = SinceTheMap(
        regressions=[regressions[key] for key in sorted(regressions)],
        fixed=[each for part in parts for each in part.fixed],
        new_endpoints=names("new_endpoints"),
        lost_writes=names("lost_writes"),
        lost_reads=names("lost_reads"),
        healed=names("healed"),
        unchecked=sum(each.unchecked for each in parts),
    )
    return joined if parts else None


def _all_changes(changes: Sequence[Changes]) -> Changes | None:
    if not changes:
        return None
    exercised = {name for each in changes for name in each.exercised}
    return Changes(
        exercised=sorted(exercised),
        not_exercised=sorted({name for each in changes for name in each.not_exercised} - exercised),
        full_sweep_reason=next((each.full_sweep_reason for each in changes if each.full_sweep_reason), None),
    )


def _joined(summaries: Sequence[Summary], kept_ids: Mapping[str, str]) -> Summary:
    summaries = sorted(summaries, key=lambda summary: summary.shard or "")
    experiments = [_as_merged(each, kept_ids) for each in _all_experiments(summaries)]
    writes, reads = shares(experiments)
    coverages = [summary.coverage for summary in summaries]
    met = {each.endpoint for each in experiments}
    # With a map, each shard has seen other pages. Without one, each has explored the whole app.
    maps = [summary.map for summary in summaries if summary.map]
    unreached = Counter(name for each in coverages for name in each.unreached if name not in met)
    unexplored = [each.unexplored for each in coverages]
    coverage = Coverage(
        screens=max(each.screens for each in coverages),
        forms=max(each.forms for each in coverages),
        actions=max(each.actions for each in coverages),
        endpoints=sorted({endpoint for each in coverages for endpoint in each.endpoints}),
        skipped=list({skipped.what: skipped for each in coverages for skipped in each.skipped}.values()),
        journeys_skipped=max(each.journeys_skipped for each in coverages),
        writes=writes,
        reads=reads,
        unreached=[name for name, shards in unreached.items() if maps or shards == len(coverages)],
        unexplored=sum(unexplored) if maps else min(unexplored),
        origins=list(dict.fromkeys(origin for each in coverages for origin in each.origins)),
    )
    # minCoverage is a rule about the whole run, so one shard's shortfall alone is no problem.
    problems = [
        f"Shard {summary.shard or '1/1'}: {summary.problem}"
        for summary in summaries
        if summary.problem not in (None, summary.coverage_problem)
    ]
    joined = {
        "shard": None,
        "log": None,
        "coverage": coverage,
        "problem": " ".join(problems) or None,
        "duration_ms": max(summary.duration_ms for summary in summaries),
        "ignored": max(summary.ignored for summary in summaries),
        "warnings": list(dict.fromkeys(warning for summary in summaries for warning in summary.warnings)),
        "experiments": experiments,
        "data_changes": [each for summary in summaries for each in summary.data_changes],
        "min_coverage": max(summary.min_coverage for summary in summaries),
        "changes": _all_changes([summary.changes for summary in summaries if summary.changes]),
        "map": _since_the_map(maps, kept_ids),
        "fixed": list({fixed.id: fixed for summary in summaries for fixed in summary.fixed}.values()),
    }
    return summaries[0].model_copy(update=joined)
