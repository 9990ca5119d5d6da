"""What the browser keeps for the app: cookies and storage. This is where a login lives."""

import json
from dataclasses import dataclass, field
from typing import Any

from abe.model.endpoints import origin


@dataclass(frozen=True)
class Storage:
    state: dict[str, Any] = field(default_factory=lambda: {"cookies": [], "origins": []})  # Playwright's format
    session: dict[str, str] = field(default_factory=dict)

    def _of(self, app_origin: str, key: str) -> list[Any]:
        entries = [entry for entry in self.state.get("origins", []) if origin(entry["origin"]) == app_origin]
        return [item for entry in entries for item in entry.get(key, [])]

    def has_databases(self, app_origin: str) -> bool:
        return bool(self._of(app_origin, "indexedDB"))

    def named_values(self) -> list[tuple[str, str, bool]]:
        """Each name and value, and whether it is a cookie."""
        stored = [item for entry in self.state.get("origins", []) for item in entry.get("localStorage", [])]
        return [
            *((cookie["name"], cookie["value"], True) for cookie in self.state.get("cookies", [])),
            *((item["name"], item["value"], False) for item in stored),
            *((name, value, False) for name, value in self.session.items()),
            *(("", json.dumps(entry["indexedDB"]), False) for entry in self.state["origins"] if "indexedDB" in entry),
        ]

    def restoring_script(self, app_origin: str) -> str:
        """Runs at the start of the next document, because the old one may still write as it unloads."""
        local = {item["name"]: item["value"] for item in self._of(app_origin, "localStorage")}
        return f"""if (window === top && location.origin === {json.dumps(app_origin)}) {{
          const stores = [[localStorage, {json.dumps(local)}], [sessionStorage, {json.dumps(self.session)}]];
          for (const [store, items] of stores) {{
            store.clear();
            for (const [name, value] of Object.entries(items)) store.setItem(name, value);
          }}
        }}"""
