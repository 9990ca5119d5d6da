"""Importing any of these fills `catalogue.CASES` with them all."""

from tests.apps import catalogue, network_bugs, reported_bugs

__all__ = ["catalogue", "network_bugs", "reported_bugs"]
