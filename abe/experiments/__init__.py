"""Private: what to try next. The plan, one queue, and the results."""
