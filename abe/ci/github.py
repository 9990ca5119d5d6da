"""What GitHub's API knows of the job: its pull request, and the files that this changes."""

import json
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import httpx

from abe.ci.http import Caller, PublishFailed, body_of
from abe.model.endpoints import origin

_PAGE_SIZE = 100
_MOST_PAGES = 30
MOST_FILES = 3000  # GitHub lists no more
# What reading an answer of the wrong shape raises.
MISSHAPEN = (LookupError, TypeError, AttributeError, ValueError)


class GitHub:
    def __init__(self, environment: Mapping[str, str], token: str, caller: Caller) -> None:
        self.environment, self._token, self._caller = environment, token, caller
        self.api = environment.get("GITHUB_API_URL", "https://api.github.com").rstrip("/")
        self.repository = f"{self.api}/repos/{environment.get('GITHUB_REPOSITORY', '')}"

    @cached_property
    def event(self) -> dict[str, Any]:
        try:
            return dict(json.loads(Path(self.environment.get("GITHUB_EVENT_PATH", "")).read_bytes()))
        except (OSError, ValueError):
            return {}

    def call(self, method: str, url: str, **request: Any) -> httpx.Response:
        if not self._token:
            raise PublishFailed("there is no token", 401)
        headers = {"Authorization": f"Bearer {self._token}", "Accept": "application/vnd.github+json"}
        return self._caller.call(method, url, headers=headers, **request)

    def listing(self, path: str, **query: str) -> Iterator[dict[str, Any]]:
        page: str | None = f"{self.repository}/{path}?{urlencode({**query, 'per_page': _PAGE_SIZE})}"
        for _ in range(_MOST_PAGES):
            if not page or origin(page) != origin(self.api):  # The token goes nowhere else.
                return
            response = self.call("GET", page)
            yield from body_of(response)
            page = response.links.get("next", {}).get("url")

    def pull_request(self) -> int | None:
        """Where the event names only a commit, the open pull request of this repository that ends in it."""
        event = self.event
        if pull := event.get("pull_request"):
            return int(pull["number"])
        if "pull_request" in (issue := event.get("issue") or {}):
            return int(issue["number"])
        if run := event.get("workflow_run"):
            # The event's own list lacks pull requests from forks, and has those that forks opened for themselves.
            head = f"{run['head_repository']['owner']['login']}:{run['head_branch']}"
            commit, pulls = run["head_sha"], self.listing("pulls", state="open", head=head)
        elif event.get("deployment") or self.environment.get("GITHUB_EVENT_NAME") == "push":
            commit = event["deployment"]["sha"] if event.get("deployment") else self.environment["GITHUB_SHA"]
            pulls = self.listing(f"commits/{commit}/pulls")
        else:
            return None
        for pull in pulls:
            is_here = pull["base"]["repo"]["full_name"] == self.environment.get("GITHUB_REPOSITORY")
            if is_here and pull["state"] == "open" and commit in (pull["head"]["sha"], pull.get("merge_commit_sha")):
                return int(pull["number"])
        return None

    def changed_files(self) -> list[str] | None:
        """None where there is no pull request. Raises PublishFailed rather than give part of the list."""
        try:
            number = self.pull_request()
            if number is None:
                return None
            files = [str(file["filename"]) for file in self.listing(f"pulls/{number}/files")]
        except MISSHAPEN:
            raise PublishFailed("GitHub's answer was not as documented") from None
        if len(files) >= MOST_FILES:
            raise PublishFailed(f"GitHub lists only the first {MOST_FILES}")
        return files
