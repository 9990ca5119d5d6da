"""What one cell of the grid rests on: the content of a file in `reports/cells/`."""

import hashlib
from typing import Literal

from pydantic import BaseModel, Field

from abe.model.report import Box, Reproduction

CELL_PATTERN = r"^cell_[0-9a-f]{10}$"
PICTURE_PATTERN = r"^[0-9a-f]{16}\.webp$"
FOLDER = "cells"


def cell_id(endpoint: str, fault: str) -> str:
    """The same in every run, so that a link to it lasts."""
    name = f"{endpoint}\n{fault}".encode(errors="replace")
    return f"cell_{hashlib.sha256(name).hexdigest()[:10]}"


class PropertyAnswer(BaseModel):
    name: str
    outcome: Literal["holds", "violated", "cannot_tell"]
    note: str = Field("", description="What shows it, in words.")
    request: str | None = Field(None, description="The request that shows it, if one does.")


class CellPicture(BaseModel):
    file: str = Field(pattern=PICTURE_PATTERN, description="Beside the cell's own file. Cells share pictures.")
    caption: str
    control: Box | None = Field(None, description="The last step's, in pixels of the viewport.")
    marks: list[Box] = Field(default_factory=list, description="What the verdict rests on.")


class CellEvidence(BaseModel):
    version: Literal["1.0"] = "1.0"
    id: str = Field(pattern=CELL_PATTERN)
    endpoint: str
    fault: str
    outcome: Literal["handled", "failed", "not_tried"]
    target_url: str
    page: str = Field(description="Where the last step is done.")
    reproduction: Reproduction
    properties: list[PropertyAnswer] = Field(default_factory=list, description="Those that apply.")
    pictures: list[CellPicture] = Field(default_factory=list)

    @property
    def path(self) -> str:
        """Under `reports/`."""
        return f"{FOLDER}/{self.id}.json"
