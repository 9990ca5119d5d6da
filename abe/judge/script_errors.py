"""js_exception and console_error."""

from collections.abc import Collection, Iterator

from abe.evidence.observations import Observation, PageError
from abe.judge import causes, words
from abe.judge.meaning import meaning_of
from abe.judge.phrases import error_line, quoted
from abe.model.anomalies import Finding, Symptom


def is_apps_fault(error: PageError, observation: Observation) -> bool:
    if not error.own or error.name == "AbortError" or words.BROWSERS_NOTICE.search(error.message):
        return False
    if observation.lacks_third_party and error.name == "ReferenceError":
        return False
    if any(each.made_to_fail for each in observation.exchanges):
        return True
    unreachable = observation.loaded or error.background or any(each.error for each in observation.exchanges)
    return not (unreachable and words.NO_ANSWER.search(error.message))


def _explained_on_screen(observation: Observation) -> bool:
    before, after = observation.before, observation.after
    if not before or not after or not after.controls or observation.loaded:
        return False
    return bool(observation.dialogs) or any(
        meaning_of(node) == "trouble" and node.text not in before.words for node in after.texts
    )


def inspect(observation: Observation, typed: Collection[str]) -> Iterator[Finding]:
    yield from _exceptions(observation, typed)
    yield from _logged(observation, typed)


def _exceptions(observation: Observation, typed: Collection[str]) -> Iterator[Finding]:
    explained = _explained_on_screen(observation)
    for error in observation.exceptions:
        if is_apps_fault(error, observation) and not _follows_server_error(error, observation):
            yield Finding(
                "js_exception",
                "low" if explained else "high",
                causes.of_error(error, typed),
                f"the page threw an uncaught {quoted([error_line(error)], length=160)}",
                "The page shows a message and stays usable." if explained else "The page's script stopped halfway.",
                Symptom(kind="exception", texts=[error.message]),
                hard_fact=True,
            )


def _follows_server_error(error: PageError, observation: Observation) -> bool:
    return any(
        each.status >= 500 and not each.injected and each.started < error.at < (each.ended or each.started) + 500
        for each in observation.exchanges
    )


def _logged(observation: Observation, typed: Collection[str]) -> Iterator[Finding]:
    # After a failed request or an exception, a log line is only its echo.
    failed = any(each.status >= 400 or each.error for each in observation.exchanges if each.kind != "other")
    if failed or observation.exceptions or observation.step.edited or _explained_on_screen(observation):
        return
    for error in observation.console:
        is_only_slow = words.TOOK_LONG.search(error.message) and not words.TROUBLE.search(error.message)
        if is_apps_fault(error, observation) and error.message.strip() and not is_only_slow:
            yield Finding(
                "console_error",
                "low",
                causes.of_error(error, typed),
                f"the app logged the error {quoted([error_line(error)], length=160)}",
                "Nothing shows on screen, but the app itself calls it an error.",
                Symptom(kind="console", texts=[error.message]),
            )
