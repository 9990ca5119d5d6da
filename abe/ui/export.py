"""The form's settings as abe.yml and as a workflow step. A password is named, never written."""

from typing import Any

import yaml

from abe.ci.inputs import SETTINGS
from abe.config.settings import Settings
from abe.redaction import PASSWORD_NAME

_BASIC_PASSWORD_NAME = "ABE_BASIC_PASSWORD"


class _Dumper(yaml.SafeDumper):
    def represent_str(self, data: str) -> yaml.ScalarNode:
        return self.represent_scalar("tag:yaml.org,2002:str", data, style="|" if "\n" in data else None)


_Dumper.add_representer(str, _Dumper.represent_str)


def _dump(content: object) -> str:
    return yaml.dump(content, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=1000)


def _replaced(content: Any, old: str, new: str) -> Any:
    if isinstance(content, dict):
        return {key: _replaced(value, old, new) for key, value in content.items()}
    if isinstance(content, list):
        return [_replaced(item, old, new) for item in content]
    return content.replace(old, new) if isinstance(content, str) else content


def _chosen(settings: Settings) -> dict[str, Any]:
    seconds = int(settings.max_seconds) if settings.max_seconds % 1 == 0 else settings.max_seconds
    chosen = {"url": settings.url, "seed": settings.seed, "maxActions": settings.max_actions, "maxSeconds": seconds}
    chosen["writes"] = settings.writes
    chosen = {key: value for key, value in chosen.items() if value is not None}
    if settings.auth:
        chosen["auth"] = settings.auth.model_dump(by_alias=True, exclude_defaults=True)
    if settings.network_chaos.enabled:
        chosen["networkChaos"] = settings.network_chaos.model_dump(by_alias=True, exclude_defaults=True)
    return chosen


def variables(settings: Settings) -> list[str]:
    """The environment variables that the exported file reads."""
    auth = settings.auth
    return [PASSWORD_NAME] * bool(auth and auth.password) + [_BASIC_PASSWORD_NAME] * bool(
        auth and auth.basic and auth.basic.password
    )


def as_yaml(settings: Settings) -> str:
    chosen = _replaced(_chosen(settings), "${", "$${")  # or else the file would read a variable there
    login = chosen.get("auth", {})
    for holder, name in ((login, PASSWORD_NAME), (login.get("basic"), _BASIC_PASSWORD_NAME)):
        if name in variables(settings):
            holder["password"] = f"${{{name}}}"
    return _dump(chosen)


def as_workflow_step(settings: Settings) -> str:
    # In a container action, localhost is the container itself.
    step: dict[str, object] = {"uses": "OWNER/abe/runner@v1"}
    # No input takes a login, so the step reads the file.
    step["with"] = {"config": "abe.yml"} if settings.auth else _replaced(_inputs(settings), "${{", "${{ '${{' }}")
    if names := variables(settings):
        step["env"] = {name: f"${{{{ secrets.{name} }}}}" for name in names}
    return _dump([step])


def _inputs(settings: Settings) -> dict[str, object]:
    chosen, inputs = _chosen(settings), {}
    for name, path in SETTINGS.items():
        value = (chosen.get(path[0], {}) if len(path) > 1 else chosen).get(path[-1])
        if isinstance(value, list):
            value = "".join(
                f"{each['pattern']}={each['delayMs']}\n" if isinstance(each, dict) else f"{each}\n" for each in value
            )
        if value is not None:
            inputs[name] = value
    return inputs
