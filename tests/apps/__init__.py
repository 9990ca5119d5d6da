"""Importing any of these fills `catalogue.CASES` with them all."""

from tests.apps import catalogue, misleading_screens, network_bugs, reported_bugs

__all__ = ["catalogue", "misleading_screens", "network_bugs", "reported_bugs"]
