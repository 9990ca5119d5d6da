"""A small shop with real bugs, for `abe demo`."""
