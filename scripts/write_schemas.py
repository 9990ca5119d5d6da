"""Writes the JSON Schemas of abe.yml and report.json."""

import json
from pathlib import Path
from typing import Any

from abe.config.settings import Settings
from abe.model.report import Report

FOLDER = Path(__file__).parent.parent / "schemas"


def schemas() -> dict[str, dict[str, Any]]:
    settings = Settings.model_json_schema(by_alias=True)
    settings.pop("required", None)  # The URL may come from a flag or an input.
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return {"abe.schema.json": dialect | settings, "report.schema.json": dialect | Report.model_json_schema()}


if __name__ == "__main__":
    for name, schema in schemas().items():
        (FOLDER / name).write_text(json.dumps(schema, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")
