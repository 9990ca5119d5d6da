"""Fills `changed.files` from the pull request, where nothing else says what changed."""

from abe.ci import runner
from abe.ci.github import GitHub
from abe.ci.http import PublishFailed
from abe.config.settings import Changed, Settings


def fill_in(settings: Settings, github: GitHub) -> None:
    changed = settings.changed or Changed()
    if changed.files or changed.since:
        return
    settings.changed = None
    # Most pushes have no pull request, and their jobs no permission to ask for one.
    is_push = github.environment.get("GITHUB_EVENT_NAME") == "push"
    if not changed.only and (is_push or not settings.network_chaos.enabled):
        return
    try:
        files = github.changed_files()
    except PublishFailed as failure:
        remedy = " Give the job `permissions: pull-requests: read`." if failure.status in (403, 404) else ""
        _warn(settings, f"The pull request's files could not be listed ({failure}), so this is a full sweep.{remedy}")
        return
    if files:
        settings.changed = changed.model_copy(update={"files": files})
    elif changed.only:
        _warn(settings, "No pull request names changed files, so this is a full sweep. Give changed or changed-since.")


def _warn(settings: Settings, message: str) -> None:
    settings.warnings.append(message)
    runner.command("warning", message)
