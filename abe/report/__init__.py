"""Private: one writer per output format."""
