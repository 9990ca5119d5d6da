"""Keeps one comment for each pull request and job."""

import hashlib
import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import httpx

from abe.ci.http import Caller, PublishFailed, body_of
from abe.model.endpoints import origin

_MOST_PAGES = 30


def marker(environment: Mapping[str, str], *names: str) -> str:
    """GITHUB_JOB is the same for all jobs of a matrix, so `names` must tell those apart."""
    key = "\n".join((environment.get("GITHUB_WORKFLOW", ""), environment.get("GITHUB_JOB", ""), *names))
    return f"<!-- abe:{hashlib.sha256(key.encode()).hexdigest()[:12]} -->"


class Commenter:
    def __init__(self, environment: Mapping[str, str], token: str, caller: Caller) -> None:
        self._environment, self._token, self._caller = environment, token, caller
        self._api = environment.get("GITHUB_API_URL", "https://api.github.com").rstrip("/")
        self._repository = f"{self._api}/repos/{environment.get('GITHUB_REPOSITORY', '')}"

    def publish(self, mark: str, text: str, only_update: bool) -> str | None:
        """Returns the comment's link, or None where there is no pull request or nothing to say."""
        try:
            number = self._pull_request()
            if number is None:
                return None
            url, body = f"{self._repository}/issues/{number}/comments", {"body": f"{mark}\n{text}"}

            def already_there() -> httpx.Response | None:
                return httpx.Response(200, json=found) if (found := self._find(url, mark)) else None

            if earlier := self._find(url, mark):
                response = self._call("PATCH", f"{self._repository}/issues/comments/{earlier['id']}", json=body)
            elif only_update:
                return None
            else:
                response = self._call("POST", url, json=body, before_retry=already_there)
            return str(body_of(response)["html_url"])
        except (LookupError, TypeError, AttributeError):
            raise PublishFailed("GitHub's answer was not as documented. Run the job again.") from None
        except PublishFailed as failure:
            raise PublishFailed(f"{failure}. {_remedy(failure.status)}") from None

    def _call(self, method: str, url: str, **request: Any) -> httpx.Response:
        if not self._token:
            raise PublishFailed("there is no token", 401)
        headers = {"Authorization": f"Bearer {self._token}", "Accept": "application/vnd.github+json"}
        return self._caller.call(method, url, headers=headers, **request)

    def _pull_request(self) -> int | None:
        event: dict[str, Any] = {}
        with suppress(OSError, ValueError):
            event = json.loads(Path(self._environment.get("GITHUB_EVENT_PATH", "")).read_text(encoding="utf-8"))
        issue = event.get("issue") or {}
        pulls = [event.get("pull_request"), issue if "pull_request" in issue else None]
        pulls += (event.get("workflow_run") or {}).get("pull_requests") or []
        if not any(pulls) and self._environment.get("GITHUB_EVENT_NAME") == "push":
            listed = body_of(self._call("GET", f"{self._repository}/commits/{self._environment['GITHUB_SHA']}/pulls"))
            pulls = [pull for pull in listed if pull.get("state") == "open"]
        return next((int(pull["number"]) for pull in pulls if pull), None)

    def _find(self, url: str, mark: str) -> dict[str, Any] | None:
        page: str | None = f"{url}?per_page=100"
        for _ in range(_MOST_PAGES):
            if not page or origin(page) != origin(self._api):
                break
            response = self._call("GET", page)
            for comment in body_of(response):
                # Anyone can paste the marker into a comment of their own.
                if (comment.get("body") or "").startswith(mark) and self._is_mine(comment.get("user") or {}):
                    return dict(comment)
            page = response.links.get("next", {}).get("url")
        return None

    def _is_mine(self, author: Mapping[str, Any]) -> bool:
        try:
            return bool(author.get("login") == body_of(self._call("GET", f"{self._api}/user"))["login"])
        except PublishFailed as failure:
            if failure.status not in (401, 403, 404):
                raise
            return author.get("type") == "Bot"  # The token of a workflow or an app belongs to no user.


def _remedy(status: int) -> str:
    if status == 401:
        return "Pass a valid `github-token`, or set `comment: false`."
    if status in (403, 404):
        return (
            "Give the job `permissions: pull-requests: write`. A pull request from a fork cannot comment even so: "
            "read the step summary, and see the manual's recipe for forks."
        )
    return "Run the job again later. The step summary has the same text."
