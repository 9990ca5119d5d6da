"""Keeps one comment for each pull request and job."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import astuple, dataclass
from functools import cached_property
from typing import Any

import httpx

from abe.ci.github import MISSHAPEN, GitHub
from abe.ci.http import PublishFailed, body_of
from abe.ci.inputs import Inputs

_STAMP = re.compile(r"\n<!-- by (\w+) (\w+) (\w+) (\w+) (\w+) -->\n")


def _digest(*parts: str) -> str:
    return hashlib.sha256("\n".join(parts).encode(errors="replace")).hexdigest()[:12]


@dataclass(frozen=True)
class _Stamp:
    """Who wrote a comment. GitHub gives all calls of a reusable workflow the same workflow and job names."""

    app: str
    inputs: str
    run: str
    attempt: str
    job: str

    def distance_to(self, earlier: "_Stamp | None") -> int | None:
        """The lower, the surer that `earlier` is this job's own. None if it is another's."""
        if earlier is None:  # from a release that wrote no stamp
            return 2
        same_inputs = earlier.inputs == self.inputs
        if earlier.run == self.run:
            return 0 if same_inputs and (earlier.job == self.job or earlier.attempt != self.attempt) else None
        # A preview's address changes with every commit, so other inputs do not make it another job's.
        return None if earlier.app != self.app else 1 if same_inputs else 2


class Commenter:
    def __init__(self, github: GitHub, inputs: Inputs, artifact_name: str) -> None:
        environment = github.environment
        workflow, job, run, attempt = (
            environment.get(f"GITHUB_{name}", "") for name in ("WORKFLOW", "JOB", "RUN_ID", "RUN_ATTEMPT")
        )
        # GITHUB_JOB is the same for all jobs of a matrix, and for the deployments of all apps of a repository.
        names = [workflow, job, inputs.text("comment-key"), artifact_name]
        if deployment := github.event.get("deployment"):
            names.append(str(deployment.get("environment")))
        self._github, self._marker = github, f"<!-- abe:{_digest(*names)} -->"
        self._stamp = _Stamp(*map(_digest, (inputs.app, inputs.all_given, run, attempt, inputs.text("job-id"))))

    def publish(self, text: str, only_update: bool) -> str | None:
        """Returns the comment's link, or None where there is no pull request or nothing to say."""
        github = self._github
        body = {"body": f"{self._marker}\n<!-- by {' '.join(astuple(self._stamp))} -->\n{text}"}
        try:
            number = github.pull_request()
            if number is None:
                return None

            def already_there() -> httpx.Response | None:
                return httpx.Response(200, json=found) if (found := self._find(number)) else None

            if earlier := self._find(number):
                response = github.call("PATCH", f"{github.repository}/issues/comments/{earlier['id']}", json=body)
            elif only_update:
                return None
            else:
                url = f"{github.repository}/issues/{number}/comments"
                response = github.call("POST", url, json=body, before_retry=already_there)
            return str(body_of(response)["html_url"])
        except MISSHAPEN:
            raise PublishFailed("GitHub's answer was not as documented. Run the job again.") from None
        except PublishFailed as failure:
            raise PublishFailed(f"{failure}. {_remedy(failure.status)}") from None

    def _find(self, number: int) -> dict[str, Any] | None:
        candidates = []
        for comment in self._github.listing(f"issues/{number}/comments"):
            text = comment.get("body") or ""
            # Anyone can paste the marker into a comment of their own.
            if text.startswith(self._marker) and self._is_mine(comment.get("user") or {}):
                stamp = _STAMP.match(text, len(self._marker))
                distance = self._stamp.distance_to(_Stamp(*stamp.groups()) if stamp else None)
                candidates += [] if distance is None else [(distance, comment)]
        return min(candidates, key=lambda candidate: candidate[0])[1] if candidates else None

    def _is_mine(self, author: Mapping[str, Any]) -> bool:
        return bool(author.get("login") == self._login if self._login else author.get("type") == "Bot")

    @cached_property
    def _login(self) -> str | None:
        """None for the token of a workflow or an app, which belongs to no user."""
        try:
            return str(body_of(self._github.call("GET", f"{self._github.api}/user"))["login"])
        except PublishFailed as failure:
            if failure.status not in (401, 403, 404):
                raise
            return None


def _remedy(status: int) -> str:
    if status == 401:
        return "Pass a valid `github-token`, or set `comment: false`."
    if status in (403, 404):
        return (
            "Give the job `permissions: pull-requests: write`. A pull request from a fork cannot comment even so: "
            "read the step summary, and see the manual's recipe for forks."
        )
    return "Run the job again later. The step summary has the same text."
