"""Private: pure functions from evidence to findings and verdicts. `cell.py` is the way in for a faulted step, and
`step.py` for a step by itself.

Each of the six properties is one file. The words and thresholds that they go by are in `words.py` and `limits.py`.
"""
