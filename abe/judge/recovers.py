"""recovers: what was typed is kept, the login too, and a paced retry works."""

from collections import defaultdict
from statistics import median
from urllib.parse import parse_qsl, urlsplit

from abe.evidence.difference import but_for_figures, likenesses
from abe.evidence.observations import Exchange, Retry
from abe.evidence.roles import carries
from abe.judge import causes, limits, words
from abe.judge.answers import Answer, CannotTell, Holds, violated
from abe.judge.phrases import quoted
from abe.judge.purpose import purpose_in_doubt
from abe.judge.reading import Reading
from abe.model.anomalies import Cause, Finding, Symptom
from abe.model.endpoints import route
from abe.model.steps import enters_data


def judge(reading: Reading) -> Answer:
    evidence, retried = reading.evidence, reading.evidence.faulted.retried
    if not (evidence.broken or evidence.unsent):
        return violated(_typed_over(reading))
    of_the_retry = _of_the_retry(reading, retried) if retried and not evidence.is_still_trying else None
    return violated(*_storms(reading), _typing_lost(reading), of_the_retry) or Holds()


def _storms(reading: Reading) -> list[Finding]:
    by_endpoint: dict[str, list[Exchange]] = defaultdict(list)
    for exchange in reading.evidence.broken:
        by_endpoint[exchange.endpoint].append(exchange)
    found = []
    for endpoint, tries in by_endpoint.items():
        # A page that asks for many records may try each a few times.
        usual = sum(each.endpoint == endpoint for each in reading.evidence.healthy_step.exchanges)
        if len(tries) < limits.LEAST_TRIES_OF_A_STORM + 4 * max(usual - 1, 0):
            continue
        # Their tries come in turn, so the next try of one request is as many places on.
        rounds = zip(tries, tries[max(usual, 1) :], strict=False)
        if median(later.started - (first.ended or first.started) for first, later in rounds) < limits.LEAST_PAUSE_MS:
            seconds = max((tries[-1].started - tries[0].started) / 1000, 0.1)
            seen = f"with {endpoint} failing, the page sent it {len(tries)} times in {seconds:.1f} s, without pause"
            why = "Every open tab hammers a server that is already in trouble."
            symptom = Symptom(kind="storm", endpoint=endpoint, count=limits.LEAST_TRIES_OF_A_STORM)
            found.append(Finding("retry_storm", "medium", causes.of_failure(endpoint), seen, why, symptom))
    return found


def _typing_lost(reading: Reading) -> Finding | None:
    evidence, write, retried = reading.evidence, reading.evidence.failed_write, reading.evidence.faulted.retried
    before, fresh = evidence.before, evidence.faulted.fresh
    if not write or write.taken or evidence.was_sent_later or reading.is_in_storage or before.asks_password:
        return None
    in_a_field = [value for value in evidence.typed if any(_holds(each, value) for each in before.values)]
    sent = [value for value in in_a_field if carries(write, value) or write in evidence.unsent]
    places = [evidence.final, *([retried.screen] if retried and retried.screen and retried.by == "logging in" else [])]
    for value in sent:
        earlier = sum(node.is_text for node in before.mentions(value))
        is_shown = any(
            any(_holds(each, value) for each in screen.values) or len(screen.mentions(value)) > earlier
            for screen in places
        )
        is_offered = retried and retried.by == "an offer" and any(carries(each, value) for each in retried.sent)
        is_saved = fresh and value in evidence.typed_only_here and fresh.mentions(value)
        if is_shown or is_offered or is_saved:
            return None
    if not sent:
        return None
    seen = f"the typed text {quoted(sent)} was gone although it had not been saved"
    symptom = Symptom(kind="input_lost", texts=sent[:3])
    return reading.finding("input_lost", "medium", seen, "The person has to type it all again.", symptom)


def after_going_back(reading: Reading, form: Exchange) -> Answer:
    """From the error page that a form has led to."""
    evidence, retried = reading.evidence, reading.evidence.faulted.retried
    back = retried.screen if retried else None
    if back is None or back.is_browser_error or route(back.url) != route(evidence.before.url):
        return CannotTell("Back did not bring the form's page")
    sent = [
        value
        for value in evidence.typed
        if carries(form, value) and any(_holds(each, value) for each in evidence.before.values)
    ]
    lost = [value for value in sent if not any(_holds(each, value) for each in back.values)]
    if not lost:
        return Holds(f"the gateway's page told of it, and Back brought the form{' with its text' * bool(sent)}")
    if any(value in back.stored for value in lost):
        return CannotTell("after Back the form was empty, but the browser has kept the text")
    documents = (step.document for step in reversed(evidence.faulted.observations[:-1]))
    is_never_kept = next((each.no_store for each in documents if each), False)
    why = "The person has to type it all again"
    return violated(
        reading.finding(
            "input_lost",
            "medium" if is_never_kept else "low",
            f"Back from the error page brought the form without the typed text {quoted(lost)}",
            f"{why}." if is_never_kept else f"{why}, unless the browser happens to have kept the whole page in memory.",
            Symptom(kind="lost_going_back", texts=lost[:3]),
        )
    )


def _holds(field: str, typed: str) -> bool:
    """Of a long text, ABE reads only the two ends."""
    wanted = " ".join(typed.split())
    return field.startswith(wanted[:300]) or field.endswith(wanted[-200:])


def _typed_over(reading: Reading) -> Finding | None:
    evidence, step = reading.evidence, reading.evidence.step
    if not (step.step.overlaps and step.step.action_type == "fill" and step.waiting) or step.loaded:
        return None
    slow = next((each for each in evidence.faulted.observations[-2].asked if each.injected == "delay"), None)
    value = step.step.value or ""
    usually_stays = (evidence.healthy.journey[-1].value or "") in evidence.expected.values
    if not (slow and usually_stays and value in step.waiting[-1].values) or value in evidence.final.values:
        return None
    return Finding(
        "input_lost",
        "medium",
        Cause("order", slow.endpoint),
        f"the late answer to the earlier {slow.endpoint} wiped out {quoted([value])}, which was typed meanwhile",
        "On a slow network the field undoes the person's typing.",
        Symptom(kind="input_lost", endpoint=slow.endpoint, texts=[value]),
    )


def logged_out(reading: Reading) -> Finding | None:
    retried = reading.evidence.faulted.retried
    if not (retried and retried.by == "opening the page" and retried.screen and retried.screen.asks_password):
        return None
    seen = "the person was logged out, and stayed so once the network was back"
    why = "A passing network failure is taken for an ended login."
    return reading.finding("no_recovery", "medium", seen, why, Symptom(kind="logged_out"), mend="the login")


def _of_the_retry(reading: Reading, retried: Retry) -> Finding | None:
    if retried.by not in ("an offer", "the same control") or not reading.evidence.failed:
        return logged_out(reading)
    if worked := [each for each in retried.sent if each.succeeded]:
        return _skipped_page(reading, worked) or _stale_message(reading, retried)
    if retried.sent or retried.moved or retried.was_stopped or _has_another_way(reading, retried):
        return None
    seen = "the action could not be done again even once the network was back"
    return reading.finding(
        "no_recovery", "medium", seen, "The page offers no way to try again.", Symptom(kind="dead_control")
    )


def _has_another_way(reading: Reading, retried: Retry) -> bool:
    """Doing it again sent nothing, and that may be right."""
    evidence, screen = reading.evidence, retried.screen
    write = evidence.failed_write
    is_needed = (reading.told or not purpose_in_doubt(reading, write)) if write else not reading.loss.is_harmless
    if screen is None or not is_needed:
        return True
    if retried.outcome == "missing":
        return any("disabled" not in node.state for node in screen.controls)
    has_result = any(node.text in screen.words for node in reading.loss.nodes if node.is_text)
    step = evidence.step.step
    return has_result or (retried.outcome == "done" and (enters_data(step) or step.action_type == "scroll"))


def _skipped_page(reading: Reading, sent: list[Exchange]) -> Finding | None:
    failed = reading.evidence.failed[0]
    if failed.writes or any(each.url == failed.url for each in sent):
        return None
    wanted = dict(parse_qsl(urlsplit(failed.url).query))
    for name, value in parse_qsl(urlsplit(sent[0].url).query):
        usual = wanted.get(name, "")
        are_numbers = value.isdecimal() and usual.isdecimal() and len(value + usual) < 15  # and no times
        if words.PAGING.search(name) and are_numbers and int(value) > int(usual):
            seen = f"the next try asked for {name}={value} in place of {name}={usual}, so what had failed was skipped"
            why = "Part of the list is missing, and nothing shows it."
            return reading.finding("no_recovery", "medium", seen, why, Symptom(kind="skipped_page"))
    return None


def _stale_message(reading: Reading, retried: Retry) -> Finding | None:
    """One with a button of its own is the person's to close."""
    evidence, screen = reading.evidence, retried.screen
    if screen is None or len(screen.controls) > len(evidence.expected.controls):
        return None
    stale = [node.text for node in reading.messages if node.is_text and node.text in screen.words]
    result = [node for node in evidence.lost if node.is_text][:3]
    if not (stale and result and all(but_for_figures(node) in likenesses([screen]) for node in result)):
        return None
    seen = f"{quoted(stale, 1)} stayed on screen although the next try had worked"
    why = "The person cannot tell whether it worked, and may do it a third time."
    return reading.finding("no_recovery", "low", seen, why, Symptom(kind="stale_message", texts=stale[:1]))
