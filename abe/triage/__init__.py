"""Private: from findings to reports. Identity, confirmation, shrinking, known findings."""
