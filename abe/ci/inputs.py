"""The action's inputs. One that is left out overrides nothing."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from abe.config.loading import load_settings
from abe.config.settings import Settings
from abe.model.errors import UsageError

SETTINGS: dict[str, tuple[str, ...]] = {
    "url": ("url",),
    "seed": ("seed",),
    "max-actions": ("maxActions",),
    "max-seconds": ("maxSeconds",),
    "fail-on": ("failOn",),
    "workers": ("workers",),
    "shard": ("shard",),
    "compare-url": ("compareUrl",),
    "network-chaos": ("networkChaos", "enabled"),
    "profile": ("networkChaos", "profile"),
    "blocked-endpoints": ("networkChaos", "blockedEndpoints"),
    "slow-endpoints": ("networkChaos", "slowEndpoints"),
    "sweep": ("networkChaos", "sweep"),
}
OTHERS = ("config", "merge", "comment", "comment-key", "upload-artifact", "artifact-name", "github-token", "output-dir")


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

    def artifact_name(self, shard: str) -> str:
        return self.text("artifact-name") or "abe-reports" + (f"-shard-{shard.partition('/')[0]}" if shard else "")

    def settings(self) -> Settings:
        chaos: dict[str, object] = {}
        overrides: dict[str, object] = {"networkChaos": chaos}
        for name, path in SETTINGS.items():
            value = self.lines(name) if name.endswith("-endpoints") else self.text(name)
            (chaos if len(path) > 1 else overrides)[path[-1]] = value or None
        return load_settings(Path(self.text("config")) if self.text("config") else None, overrides)
