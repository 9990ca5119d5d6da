"""Failures of the tool, as opposed to findings about the app. Each message names the cause and the fix."""


class AbeError(Exception):
    exit_code = 3


class UsageError(AbeError):
    """Wrong usage, settings or report file."""

    exit_code = 2


class CannotRun(AbeError):
    """ABE could not do its job: no browser, app unreachable, login failed, nothing explored."""
