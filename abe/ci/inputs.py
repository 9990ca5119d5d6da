"""The action's inputs. One that is left out overrides nothing."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from abe.browser import hosts
from abe.config.loading import journey_files, load_settings, settings_from
from abe.config.settings import Settings
from abe.model.errors import UsageError
from abe.model.summary import Result

SETTINGS: dict[str, tuple[str, ...]] = {
    "url": ("url",),
    "seed": ("seed",),
    "max-actions": ("maxActions",),
    "max-seconds": ("maxSeconds",),
    "fail-on": ("failOn",),
    "min-coverage": ("minCoverage",),
    "writes": ("writes",),
    "openapi": ("openapi",),
    "update-map": ("updateMap",),
    "device": ("device",),
    "journey": ("only", "journeys"),
    "endpoint": ("only", "endpoints"),
    "workers": ("workers",),
    "shard": ("shard",),
    "compare-url": ("compareUrl",),
    "network-chaos": ("networkChaos", "enabled"),
    "profile": ("networkChaos", "profile"),
    "blocked-endpoints": ("networkChaos", "blockedEndpoints"),
    "slow-endpoints": ("networkChaos", "slowEndpoints"),
    "sweep": ("networkChaos", "sweep"),
    "fault": ("networkChaos", "faults"),
    "changed": ("changed", "files"),
    "changed-since": ("changed", "since"),
    "only-changed": ("changed", "only"),
}
_LISTS = ("blocked-endpoints", "slow-endpoints", "fault", "changed", "journey", "endpoint")
JOURNEYS = ("trace", "recording")
OTHERS = ("config", "merge", "comment", "comment-key", "upload-artifact", "artifact-name", "output-dir")
OF_THE_JOB = ("github-token", "job-id")


@dataclass(frozen=True)
class Inputs:
    environment: Mapping[str, str]

    def text(self, name: str) -> str:
        key = f"INPUT_{name.upper()}"
        return (self.environment.get(key) or self.environment.get(key.replace("-", "_"), "")).strip()

    def lines(self, name: str) -> list[str]:
        # People write these as YAML lists out of habit.
        lines = (line.strip().removeprefix("- ").strip().strip("\"'") for line in self.text(name).splitlines())
        return [line for line in lines if line and not line.startswith("#")]

    def switch(self, name: str, default: bool = True) -> bool:
        written = self.text(name).lower()
        if written not in ("", "true", "false", "yes", "no", "on", "off", "1", "0"):
            raise UsageError(f"The input {name} must be true or false.")
        return written in ("true", "yes", "on", "1") if written else default

    @property
    def workspace(self) -> Path:
        return Path(self.environment.get("GITHUB_WORKSPACE") or ".")

    @property
    def out(self) -> Path:
        """Relative where it can be, because later steps have the workspace at another path."""
        out = Path(self.text("output-dir") or "abe-output")
        return out.relative_to(self.workspace) if out.is_relative_to(self.workspace) else out

    @property
    def all_given(self) -> str:
        return repr([self.text(name) for name in (*SETTINGS, *JOURNEYS, *OTHERS)])

    @property
    def app(self) -> str:
        """What names the app alike in every run. A published port or a preview's address does not."""
        host = re.sub(r"^\w+://|[:/].*", "", self.text("url"))
        return repr([self.text("config"), host if hosts.is_service(host) and host != hosts.DOCKER_HOST else ""])

    def shard(self, result: Result) -> str:
        return result.summary.shard or self.text("shard")  # Wrong settings leave none in the summary.

    def artifact_name(self, result: Result) -> str:
        shard = self.shard(result)
        return self.text("artifact-name") or "abe-reports" + (f"-shard-{shard.partition('/')[0]}" if shard else "")

    def settings(self) -> Settings:
        overrides: dict[str, Any] = {"journeys": journey_files(*map(self.lines, JOURNEYS))}
        for name, (*sections, key) in SETTINGS.items():
            value = self.lines(name) if name in _LISTS else self.text(name)
            if name == "fault":
                value = re.findall(r"[^\s,\[\]\"']+", " ".join(value))
            (overrides.setdefault(sections[0], {}) if sections else overrides)[key] = value or None
        return load_settings(Path(self.text("config")) if self.text("config") else None, overrides)

    def min_coverage(self) -> float | None:
        """For a merge, which reads no settings file."""
        written = self.text("min-coverage")
        return settings_from({"url": "localhost", "minCoverage": written}).min_coverage if written else None
