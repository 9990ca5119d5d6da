"""A journey that came from a file."""

from pydantic import Field

from abe.config.settings import NamedJourney


class ImportedJourney(NamedJourney):
    """Nobody chose its steps for ABE, so the safety rules apply to them."""

    other_selectors: dict[str, list[str]] = Field({}, description="What to try where a step's selector finds nothing.")
