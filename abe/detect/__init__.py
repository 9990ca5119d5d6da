"""Detectors: pure functions from what was recorded to what is wrong."""
