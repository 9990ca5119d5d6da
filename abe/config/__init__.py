"""Private: the settings model and the ways to fill it."""
