"""What the form may set, and the same settings as abe.yml and as a workflow step."""

from typing import Any

import yaml

from abe.ci.inputs import SETTINGS
from abe.config.loading import settings_from
from abe.config.problems import Problem, SettingsError
from abe.config.settings import Settings

# Never a command, a file or a login: whatever else the browser sends is refused.
_KEYS = ("url", "seed", "maxActions", "maxSeconds", "networkChaos")


def read(sent: object) -> Settings:
    if not isinstance(sent, dict):
        raise SettingsError([Problem((), "The form must be sent as a JSON object")])
    if strangers := [key for key in sent if key not in _KEYS]:
        raise SettingsError([Problem((key,), "cannot be set from the form") for key in strangers])
    return settings_from(sent)


def in_words(problem: Problem) -> str:
    """Beside its field, a message needs no key name and no advice about files."""
    if not problem.path or problem.path[0] not in _KEYS:
        return str(problem)
    return (
        "Say where the app is." if problem.message.startswith("is missing; say where") else f"This {problem.message}."
    )


def _chosen(settings: Settings) -> dict[str, Any]:
    chaos = settings.network_chaos
    seconds = int(settings.max_seconds) if settings.max_seconds % 1 == 0 else settings.max_seconds
    chosen = {"url": settings.url, "seed": settings.seed, "maxActions": settings.max_actions, "maxSeconds": seconds}
    return (
        {**chosen, "networkChaos": chaos.model_dump(by_alias=True, exclude_defaults=True)} if chaos.enabled else chosen
    )


def as_yaml(settings: Settings) -> str:
    return yaml.safe_dump(_chosen(settings), sort_keys=False, allow_unicode=True)


class _StepDumper(yaml.SafeDumper):
    def represent_str(self, data: str) -> yaml.ScalarNode:
        return self.represent_scalar("tag:yaml.org,2002:str", data, style="|" if "\n" in data else None)


_StepDumper.add_representer(str, _StepDumper.represent_str)


def as_workflow_step(settings: Settings) -> str:
    chosen, inputs = _chosen(settings), {}
    for name, path in SETTINGS.items():
        value = (chosen.get(path[0], {}) if len(path) > 1 else chosen).get(path[-1])
        if isinstance(value, list):
            value = "".join(
                f"{each['pattern']}={each['delayMs']}\n" if isinstance(each, dict) else f"{each}\n" for each in value
            )
        if value is not None:
            inputs[name] = value
    return yaml.dump(
        [{"uses": "OWNER/abe@v1", "with": inputs}], Dumper=_StepDumper, sort_keys=False, allow_unicode=True
    )
