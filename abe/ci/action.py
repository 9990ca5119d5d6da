"""The action from start to end: run, then publish whatever the verdict."""

import glob
import os
import signal
import sys
import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

from abe import __version__
from abe.ci import artifact, changes, comment_text, runner
from abe.ci.comment import Commenter
from abe.ci.github import GitHub
from abe.ci.http import Caller, PublishFailed
from abe.ci.inputs import Inputs
from abe.model.errors import AbeError, CannotRun, UsageError
from abe.model.summary import Result, Summary
from abe.report.escaping import log_line
from abe.report.merging import merge_shards
from abe.report.streams import tolerate_any_text
from abe.terminal import print_result, run_in_terminal

_LISTING_SECONDS = 20
_PUBLISH_SECONDS = 90
_CANCELLED_SECONDS = 2  # GitHub kills a cancelled step after ten
_TOKENS = ("INPUT_GITHUB-TOKEN", "INPUT_GITHUB_TOKEN", "ACTIONS_RUNTIME_TOKEN", "ACTIONS_ID_TOKEN_REQUEST_TOKEN")


def main() -> int:
    with job({}) as inputs:
        result = work(inputs)
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda number, _: sys.exit(128 + number))
        if inputs.environment.get("GITHUB_ACTIONS") == "true":
            publish(result, inputs, caller_for(result))
    return result.summary.exit_code


@contextmanager
def job(further_variables: Mapping[str, str]) -> Iterator[Inputs]:
    tolerate_any_text()
    inputs = Inputs({**os.environ, **further_variables})
    # Neither a child process nor `${NAME}` in a pull request's abe.yml gets to see these.
    for name in _TOKENS:
        os.environ.pop(name, None)
    if inputs.workspace.is_dir():
        os.chdir(inputs.workspace)
    try:
        yield inputs
    finally:
        runner.hand_over(inputs.out)


def caller_for(result: Result) -> Caller:
    return Caller(_CANCELLED_SECONDS if result.summary.exit_code > 128 else _PUBLISH_SECONDS)


def work(inputs: Inputs) -> Result:
    try:
        for name in ("comment", "upload-artifact"):
            inputs.switch(name)  # Refuses a typo before the run, not after it.
        if not inputs.lines("merge"):
            settings = inputs.settings()
            changes.fill_in(settings, _github(inputs, Caller(_LISTING_SECONDS)))
            result = run_in_terminal(settings, inputs.out)
            runner.hand_over(inputs.out, *[settings.map_file] * settings.update_map)
            return result
        folders = [Path(found) for line in inputs.lines("merge") for found in sorted(glob.glob(line)) or [line]]  # noqa: PTH207
        result = merge_shards(folders, inputs.out, inputs.text("fail-on") or None, inputs.min_coverage())
    except AbeError as error:
        result = _without_verdict(error)
    except Exception as error:  # A crash must neither exit as a finding does nor leave the last comment standing.
        print(*map(log_line, traceback.format_exc().splitlines()), sep="\n", file=sys.stderr)
        result = _without_verdict(CannotRun(f"ABE itself failed ({type(error).__name__}). Please report this."))
    print_result(result, inputs.out)
    return result


def _without_verdict(error: AbeError) -> Result:
    started = datetime.now(UTC).isoformat(timespec="seconds")
    summary = Summary(abe_version=__version__, target_url="", seed=0, fail_on="high", started_at=started)
    summary.problem, summary.exit_code = str(error), error.exit_code
    return Result(summary, [], written=False)


def _is_on(inputs: Inputs, name: str, default: bool = True) -> bool:
    try:
        return inputs.switch(name, default)
    except UsageError:
        return default


def _github(inputs: Inputs, caller: Caller) -> GitHub:
    return GitHub(inputs.environment, inputs.text("github-token"), caller)


def files_to_upload(result: Result, inputs: Inputs) -> list[Path]:
    if not _is_on(inputs, "upload-artifact"):
        return []
    reports = sorted((inputs.out / "reports").rglob("*")) if result.written else []
    return reports + [inputs.out / log for log in result.summary.logs]


def warn_of_no_upload(inputs: Inputs, reason: str) -> None:
    runner.command("warning", f"The reports stay in {inputs.out} and were not uploaded: {reason}")


def publish(result: Result, inputs: Inputs, caller: Caller) -> None:
    artifact_url = None
    if files := files_to_upload(result, inputs):
        try:
            artifact_url = artifact.upload(files, inputs.out, inputs.artifact_name(result), inputs.environment, caller)
        except PublishFailed as failure:
            warn_of_no_upload(inputs, str(failure))
    announce(result, inputs, artifact_url, caller.renewed())


def announce(result: Result, inputs: Inputs, artifact_url: str | None, caller: Caller) -> None:
    """Annotations, the step summary, the comment and the outputs."""
    environment, summary, out = inputs.environment, result.summary, inputs.out
    runner.annotate(result)
    text, comment_url = comment_text.render(result, artifact_url), None
    runner.append(environment, "GITHUB_STEP_SUMMARY", text)
    # A shard knows only part of the verdict; the merge step comments.
    if _is_on(inputs, "comment", default=not inputs.shard(result)):
        clean = not (summary.new or comment_text.problem_of(summary) or (summary.map and summary.map.has_news))
        try:
            commenter = Commenter(_github(inputs, caller), inputs, inputs.artifact_name(result))
            comment_url = commenter.publish(text, only_update=clean)
        except PublishFailed as failure:
            runner.command("warning", f"No comment was written: {failure}")
    counts = (len(summary.anomalies), len(summary.new), summary.highest_severity or "none")
    runner.set_outputs(environment, (*counts, out / "reports", artifact_url or "", comment_url or ""))
