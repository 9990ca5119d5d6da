"""The evidence of an experiment as a file, so that it can be judged again without a browser. The format is private."""

import json
import re
from dataclasses import fields, is_dataclass
from itertools import count
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter
from pydantic_core import to_jsonable_python

from abe.evidence.evidence import Evidence
from abe.evidence.screen import Node, Screen
from abe.faults import name_of
from abe.redaction import Redactor

_EVIDENCE, _NODES = TypeAdapter(Evidence), TypeAdapter(tuple[Node, ...])
_LEFT_OUT = ("captures", "recording", "survey_before")
_numbers = count(1)


def dump(evidence: Evidence) -> str:
    """Most screens of a trial are alike, so each list of nodes is written once."""
    trees: dict[tuple[Node, ...], int] = {}

    def plain(value: object) -> object:
        if isinstance(value, Screen):
            about = {name: getattr(value, name) for name in ("at", "url", "asks_password", "painted", "stored")}
            return {**about, "tree": trees.setdefault(value.nodes, len(trees))}
        if is_dataclass(value):
            parts = ((each, getattr(value, each.name)) for each in fields(value) if each.name not in _LEFT_OUT)
            return {each.name: plain(part) for each, part in parts if part != each.default}
        if isinstance(value, list | tuple):
            return list(map(plain, value))
        return sorted(value) if isinstance(value, frozenset) else to_jsonable_python(value, exclude_none=True)

    whole = {"evidence": plain(evidence), "trees": plain(list(trees))}
    return json.dumps(whole, ensure_ascii=False, separators=(",", ":"))


def load(text: str) -> Evidence:
    trees = list(map(_NODES.validate_python, json.loads(text)["trees"]))

    def with_nodes(value: dict[str, Any]) -> object:
        return Screen(nodes=trees[value.pop("tree")], **value) if "tree" in value else value

    return _EVIDENCE.validate_python(json.loads(text, object_hook=with_nodes)["evidence"])


def keep(folder: Path, evidence: Evidence, redactor: Redactor) -> None:
    """With its pictures."""
    fault = evidence.faulted.faults[0]
    name = redactor.text(f"{next(_numbers):04} {name_of(fault)} {fault.endpoint or evidence.step.step.label}")
    name = re.sub(r"[^a-zA-Z\d_]+", "-", name)[:100]
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{name}.json").write_text(redactor.text(dump(evidence)), encoding="utf-8")
    for moment, capture in (*evidence.faulted.captures.items(), ("healthy", evidence.healthy.captures.get("end"))):
        if capture:
            (folder / f"{name}.{moment}.png").write_bytes(capture.screenshot)
