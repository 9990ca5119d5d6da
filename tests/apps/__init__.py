"""Importing any of these fills `catalogue.CASES` with them all."""

from tests.apps import catalogue, misleading_screens, network_bugs, reported_bugs, ways_of_saving

__all__ = ["catalogue", "misleading_screens", "network_bugs", "reported_bugs", "ways_of_saving"]
