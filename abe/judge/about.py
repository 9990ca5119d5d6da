"""What a report says of each type of finding."""

from typing import NamedTuple

from abe.evidence.observations import Transport
from abe.model.anomalies import AnomalyType, Severity, SymptomKind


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

# What it means for each property to hold.
PROPERTY_MEANINGS = {
    "honest": "The screen agrees with the server, or says that this failed",
    "once": "One action makes one save",
    "latest": "The newest action wins",
    "responsive": "A wait shows, and then ends",
    "recovers": "Typing and the login are kept, and a retry works",
    "survives": "The page is not blank, frozen or garbled",
    "your checks": "Your own checks are true",
}

_OUTBOX = (
    "Look at the socket's state before sending. Say that there is no connection, or keep the message, mark it as "
    "unsent and send it once the socket is back."
)
_ONE_KEY = (
    "Give each message an id when the person acts, keep it for every repeat, and have the server drop an id that it "
    "has had."
)
# Where the type's remedy would mislead. A symptom with no transport has the same one for all.
_REMEDIES: dict[tuple[SymptomKind, Transport | None], str] = {
    ("duplicate", "form"): "Disable the button when the form is submitted, and put a token in the form that the "
    "server takes only once.",
    ("duplicate", "socket"): _ONE_KEY,
    ("redone", "socket"): _ONE_KEY,
    ("redone", None): "Remember which parts have worked, and send only the rest at the next try. Or save all in one "
    "request, or give each part an idempotency key.",
    ("false_success", "socket"): _OUTBOX,
    ("silent", "socket"): _OUTBOX,
    ("lost_going_back", None): 'Let the browser restore the form: drop autocomplete="off" and Cache-Control: '
    "no-store. Or keep a draft in the browser until the save has worked.",
    ("dropped", None): "While a save is pending, ask in beforeunload and in the router, or wait for it. A small one "
    "can be sent with keepalive.",
    ("sent_early", None): "Wait for the upload before sending the form, or disable its button until the upload ends.",
    ("logged_out", None): "End a login only when the server refuses it. If its renewal fails in any other way, keep "
    "the login and try again.",
    ("missed_news", None): "Each time the socket connects, read the data again, or ask for all since the last event.",
}
SHORT_STREAM_REMEDY = "Take a stream for whole only once its last record has come. If it ends before that, say so."
DEFERRED_REMEDY = "Catch the failure where the timer sends the save, say that it is not saved, and keep the edit."


def remedy_for(anomaly_type: AnomalyType, symptom: SymptomKind, transport: Transport | None) -> str | None:
    return _REMEDIES.get((symptom, transport)) or _REMEDIES.get((symptom, None)) or ABOUT[anomaly_type].remedy
