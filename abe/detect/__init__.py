"""Private: pure functions from what was recorded to what is wrong.

A detector is one file here. It names its `TYPES`, and has `inspect(observation, typed)` for what one step shows by
itself, or `compare(pair)` for what a faulted step shows beside the healthy one.
"""
