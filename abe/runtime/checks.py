"""Evaluates the team's own rules once a step has ended."""

from abe.browser.evaluating import ExpressionFailed
from abe.browser.tab import Tab
from abe.evidence.observations import FailedCheck, Observation
from abe.model.errors import UsageError
from abe.runtime.runtime import Runtime


async def apply_checks(runtime: Runtime, tab: Tab, observation: Observation) -> None:
    for check in runtime.settings.checks:
        # The browser's own error page, and a login on another origin, are not the app.
        if observation.outcome != "done" or not tab.usable or not runtime.rules.is_own(tab.url):
            return
        try:
            if await tab.is_false(check.expression):
                observation.failed_checks.append(FailedCheck(check.name, check.expression, check.severity))
        except ExpressionFailed as failure:
            problem = f"The check “{check.name}” {failure}, on {tab.url}."
            raise UsageError(f"{problem} Correct its expression, which has to work on every page.") from None
