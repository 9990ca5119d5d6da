"""Decides which of ABE's writes reach the server, and keeps the account of those that did. Pure."""
