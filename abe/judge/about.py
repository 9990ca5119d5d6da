"""What a report says of each type of finding."""

from typing import NamedTuple

from abe.model.anomalies import AnomalyType, Severity


class About(NamedTuple):
    title: str
    usual_severity: Severity
    remedy: str | None = None


ABOUT: dict[AnomalyType, About] = {
    "page_hang": About(
        "The page freezes",
        "critical",
        "Look for a loop that never ends in this step's handler, or move long work to a worker.",
    ),
    "page_crash": About(
        "The tab crashes",
        "critical",
        "Look for memory that grows without bound in this step's handler.",
    ),
    "offline_handling_missing": About(
        "The page breaks when offline",
        "high",
        "Catch the failed request, keep what was on screen, say so and offer a retry.",
    ),
    "external_service_crash": About(
        "The page breaks when an endpoint is down",
        "high",
        "Check the status and catch the failure where the request is sent, or put an error boundary around the part"
        " that needs it.",
    ),
    "http_error": About("A request of the app fails", "high"),
    "js_exception": About("An error goes uncaught", "high"),
    "duplicate_submission": About(
        "One save is made twice",
        "high",
        "Send an idempotency key that stays the same for a repeat, and disable the control until the request ends.",
    ),
    "false_success": About(
        "A failed save looks as if it worked",
        "high",
        "Check the answer's status and body. Confirm only once the server has; if the screen changed early, change "
        "it back and say so.",
    ),
    "retry_storm": About(
        "A failed request is repeated without pause",
        "medium",
        "Wait longer before each retry, honour Retry-After, and give up after a few.",
    ),
    "stale_response": About(
        "A slow request overwrites a newer one",
        "medium",
        "Abort the older request, or drop an answer that is no longer the latest. Send saves one at a time.",
    ),
    "garbled_content": About(
        "The page shows garbled text",
        "medium",
        "Show a message in place of the data when the request fails.",
    ),
    "stuck_loading": About(
        "A loader never goes away",
        "medium",
        "Take the loader away also when the request fails, as in a `finally`, and show a message with a retry.",
    ),
    "input_lost": About(
        "Typed text is lost",
        "medium",
        "Clear the form only once the save has succeeded, and keep a draft across a login.",
    ),
    "no_recovery": About(
        "The page does not recover with the network",
        "medium",
        "Restore the control and its state when the request fails, clear the message when a retry works, and end a "
        "login only on a 401.",
    ),
    "silent_failure": About(
        "An action fails without a word",
        "medium",
        "Give a failure a state of its own, apart from empty: say that it failed, and let the person try again.",
    ),
    "slow_network_no_feedback": About(
        "A long wait shows no sign of work",
        "medium",
        "Show a spinner or a skeleton at once; for a first load, put it in the HTML itself.",
    ),
    "console_error": About("The app logs an error", "low"),
    "check_failed": About("One of your own checks is false", "high"),
}
