"""Builds the settings from a file and from what wins over it: flags, action inputs or the form."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from abe.config.keys import KeyReader
from abe.config.problems import KeyPath, Problem, SettingsError, explain
from abe.config.settings import Settings
from abe.config.values import parse_slow_endpoint, squash
from abe.config.variables import Variables
from abe.config.yaml_file import read_yaml

__all__ = ["journey_files", "known_file_for", "load_settings", "parse_slow_endpoint", "settings_from"]

_DEFAULT_FILES = (Path("abe.yml"), Path("abe.yaml"))
_NO_URL = "is missing; say where the app is, as in `abe run http://localhost:3000` or `url:` in abe.yml"


def load_settings(config: Path | None, overrides: Mapping[str, object], *, default_url: str | None = None) -> Settings:
    """Reads `config`, or abe.yml if that is None and there is one. Raises UsageError.

    `overrides` is nested like the file. None and "" in it override nothing, and `${NAME}` is not read there.
    """
    return _build(config or _default_file(), overrides, default_url)


def settings_from(values: Mapping[str, object]) -> Settings:
    """Settings that no file has a part in."""
    return _build(None, values, None)


def journey_files(traces: Sequence[str], recordings: Sequence[str]) -> list[dict[str, str]]:
    """As the override of `journeys`."""
    return [*({"trace": each} for each in traces), *({"recording": each} for each in recordings)]


def known_file_for(config: Path | None) -> Path:
    """Reads only `knownFile`, so that accepting findings needs neither a URL nor the login's variables."""
    config = config or _default_file()
    keys, written = _read_file(config)
    variables = Variables(keys.place)
    wanted = variables.expand({key: value for key, value in written.items() if key == "knownFile"})
    _refuse(keys.problems + variables.problems)
    settings = _validate({"url": "localhost", **wanted}, keys, {})
    _anchor_paths(settings, config, wanted)
    return settings.known_file


def _default_file() -> Path | None:
    return next((path for path in _DEFAULT_FILES if path.exists()), None)


def _read_file(config: Path | None) -> tuple[KeyReader, dict[str, Any]]:
    keys = KeyReader(str(config))
    return keys, keys.read(read_yaml(config) if config else {})


def _refuse(problems: list[Problem]) -> None:
    if problems:
        raise SettingsError(problems)


def _build(config: Path | None, overrides: Mapping[str, object], default_url: str | None) -> Settings:
    keys, written = _read_file(config)
    override_keys = KeyReader("")
    given = _switch_chaos_on(_without_blanks(override_keys.read(overrides)))
    # Journeys are added to the file's own.
    added = given.pop("journeys", [])
    # Overridden values go first, so that `url: ${APP_URL}` needs no variable when a flag gives the URL.
    written = _without(written, given)
    variables = Variables(keys.place)
    expanded = variables.expand(written)
    _refuse(keys.problems + override_keys.problems + variables.problems)

    merged = _merge(_merge({"url": default_url} if default_url else {}, expanded), given)
    settings = _validate(merged, keys, given)
    _anchor_paths(settings, config, written)
    settings.journeys += _validate({"url": settings.url, "journeys": added}, override_keys, {}).journeys
    if settings.tests is None:
        has_node = ((config.parent if config else Path()) / "package.json").is_file()
        settings.tests = ["python", "typescript"] if has_node else ["python"]
    state = settings.auth and settings.auth.storage_state
    if state and not os.path.isfile(state):  # noqa: PTH113 (a Path raises where the name is too long)
        path = ("auth", "storageState")
        _refuse([Problem(path, f"names {str(state)[:300]}, which is not a file", keys.place(path))])
    settings.secrets.update(variables.secrets)
    settings.warnings.extend(variables.warnings + _chaos_warnings(settings))
    return settings


def _without_blanks(overrides: dict[str, Any]) -> dict[str, Any]:
    cleaned = {key: _without_blanks(value) if isinstance(value, dict) else value for key, value in overrides.items()}
    return {key: value for key, value in cleaned.items() if value not in (None, "", [], {})}


def _switch_chaos_on(given: dict[str, Any]) -> dict[str, Any]:
    chaos = given.get("networkChaos", {} if "only" in given else None)
    if not isinstance(chaos, dict):
        return given
    only_declines_sweep = chaos.keys() == {"sweep"} and squash(str(chaos["sweep"])) in ("false", "no", "off", "0")
    return given if only_declines_sweep else {**given, "networkChaos": {"enabled": True, **chaos}}


def _without(written: dict[str, Any], given: dict[str, Any]) -> dict[str, Any]:
    kept = {}
    for key, value in written.items():
        if key not in given:
            kept[key] = value
        elif isinstance(given[key], dict):
            kept[key] = _without(value, given[key]) if isinstance(value, dict) else value
    return kept


def _merge(base: dict[str, Any], winner: dict[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in winner.items():
        both_nested = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = _merge(base[key], value) if both_nested else value
    return merged


def _is_given(path: KeyPath, given: object) -> bool:
    if not path or not isinstance(given, dict):
        return True
    return path[0] in given and _is_given(path[1:], given[path[0]])


def _validate(merged: dict[str, Any], keys: KeyReader, given: dict[str, Any]) -> Settings:
    try:
        return Settings.model_validate(merged)
    except ValidationError as failure:
        problems = []
        for error in failure.errors():
            path = error["loc"]
            message = _NO_URL if (path, error["type"]) == (("url",), "missing") else explain(error)
            problems.append(Problem(path, message, "" if _is_given(path, given) else keys.place(path)))
        raise SettingsError(problems) from None


def _anchor_paths(settings: Settings, config: Path | None, written: dict[str, Any]) -> None:
    """Makes the paths that the file names relative to the file."""
    if config is None:
        return

    def anchored(path: Path | str) -> Path:
        # Forward slashes work everywhere, so a file written on Windows also works in the container.
        try:
            return config.parent / Path(str(path).replace("\\", "/")).expanduser()
        except RuntimeError:  # ~name of no user
            return config.parent / path

    if "knownFile" in written or anchored(settings.known_file).exists():
        settings.known_file = anchored(settings.known_file)
    settings.map_file = anchored(settings.map_file)
    if settings.auth and settings.auth.storage_state and "storageState" in written.get("auth", {}):
        settings.auth.storage_state = anchored(settings.auth.storage_state)
    if settings.openapi and "openapi" in written and not settings.openapi.startswith(("/", "http://", "https://")):
        settings.openapi = str(anchored(settings.openapi))
    for journey in settings.journeys:
        journey.trace = journey.trace and str(anchored(journey.trace))
        journey.recording = journey.recording and str(anchored(journey.recording))
    # A bare name is a program on PATH.
    if settings.browser_path and "browserPath" in written and {"/", "\\"} & set(settings.browser_path):
        settings.browser_path = str(anchored(settings.browser_path).absolute())


def _chaos_warnings(settings: Settings) -> list[str]:
    chaos = settings.network_chaos
    if "enabled" not in chaos.model_fields_set and (chaos.names_faults or chaos.sweep):
        return ["The faults under networkChaos did not run, because `enabled: true` is not set there. Add it."]
    if chaos.enabled and not chaos.names_faults and not chaos.sweeps:
        return ["Network chaos is enabled, but no fault is named and sweep is off, so no fault was tried."]
    return []
