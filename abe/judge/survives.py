"""survives: the page is not blank, frozen or garbled, and throws nothing in place of a message."""

from dataclasses import replace

from abe.evidence.observations import PageError
from abe.evidence.screen import Node, Screen, without_figures
from abe.judge import causes, http_errors, limits, words
from abe.judge.answers import Answer, CannotTell, Holds, violated
from abe.judge.loss import weight
from abe.judge.meaning import meaning_of
from abe.judge.phrases import error_line, quoted
from abe.judge.reading import Reading
from abe.judge.script_errors import is_apps_fault
from abe.judge.step import judge_step
from abe.model.anomalies import AnomalyType, Finding, Symptom


def judge(reading: Reading) -> Answer:
    evidence = reading.evidence
    if not (evidence.broken or evidence.unsent):
        return violated(*_errors_of_a_wait(reading)) or Holds()
    answer = violated(_lost_page(reading), _uncaught(reading), _garbled(reading), *_spread(reading))
    if not answer and reading.unknown and _left_unexplained(reading):
        return CannotTell(f"it threw an error, and {quoted([reading.unknown[0].text])} may or may not tell of that")
    return answer or Holds()


def _type(reading: Reading) -> AnomalyType:
    return "offline_handling_missing" if reading.evidence.is_offline else "external_service_crash"


def _errors_of_a_wait(reading: Reading) -> list[Finding]:
    """Such as an exception that comes only when one answer is later than another."""
    evidence = reading.evidence
    if evidence.is_cut_off or any(each.made_to_fail for each in evidence.hit):
        return []
    healthy = [*evidence.healthy.observations, *filter(None, [evidence.again])]
    usual = {finding.cause for each in healthy for finding in judge_step(each, evidence.typed)}
    found = judge_step(evidence.step, evidence.typed)
    return [replace(each, hard_fact=False) for each in found if each.cause not in usual and each.type != "check_failed"]


def _lost_page(reading: Reading) -> Finding | None:
    evidence = reading.evidence
    left = [node.text for node in evidence.final.texts]
    if not evidence.lacking:
        return None
    if _is_blank(reading):
        seen = f"the page was left blank but for {quoted(left)}" if left else "the page was left blank"
        symptom = Symptom(kind="blank", texts=left)
        return reading.finding(_type(reading), "high", seen, "Nothing is left to read or do.", symptom)
    if _is_bare_error_page(reading):
        seen, why = f"{quoted(left)}, with no way on", "One failed request takes away all the rest of the app."
    elif evidence.failed_write and _is_all_replaced(reading):
        seen, why = quoted(left, 1), "One failed save takes away the page that the person was working on."
    else:
        return None
    symptom, mend = Symptom(kind="text_shown", texts=left), without_figures(" ".join(left))
    return reading.finding(_type(reading), "high", f"the whole app was replaced by {seen}", why, symptom, mend)


def _substance(screen: Screen, staying: frozenset[str]) -> list[Node]:
    """The content without its menu, which need not be marked as one: links that stay, and the signs between them."""
    content = [node for node in screen.nodes if node.is_content and node.role != "link"]
    content = [node for node in content if not ("link" in node.within and node.text in staying)]
    return [node for node in content if weight([node]) and (not node.is_text or any(map(str.isalnum, node.text)))]


def _is_blank(reading: Reading) -> bool:
    evidence = reading.evidence
    final, staying = evidence.final, evidence.before.words & evidence.expected.words
    if reading.told or reading.unknown or any(meaning_of(node) == "work" for node in final.nodes):
        return False
    left, due = (evidence.noise.steady(_substance(each, staying)) for each in (final, evidence.expected))
    if left:
        # A header need not be marked as one: a name and a logo may be all that is left of a whole app.
        is_a_title = sum(len(node.shown) for node in left) <= limits.LONGEST_TITLE and len(final.controls) <= 1
        return is_a_title and not final.fields and len(due) >= limits.LEAST_NODES_OF_AN_APP
    if evidence.is_load:
        return bool(due) and not (final.texts and final.controls)  # With its menu, the person can go on.
    return bool(due) and (bool(_substance(evidence.before, staying)) or not final.texts)


def _is_bare_error_page(reading: Reading) -> bool:
    evidence = reading.evidence
    final = evidence.final
    is_bare = 0 < len(final.texts) <= limits.MOST_TEXTS_OF_AN_ERROR_PAGE and not final.controls
    if not is_bare or final.words & evidence.expected.words or not (reading.messages or reading.unknown):
        return False
    earlier = evidence.step.waiting[0] if evidence.step.waiting and evidence.is_load else evidence.before
    had_no_need_of_it = weight(node for node in earlier.texts if node.text in evidence.expected.words)
    return had_no_need_of_it >= limits.LEAST_WEIGHT_OF_A_SECTION or any(
        map(words.SERVERS_ERROR_PAGE.search, final.words)
    )


def _is_all_replaced(reading: Reading) -> bool:
    """A page that did not load may well say so and no more. After a save, there was a page to say it on."""
    evidence = reading.evidence
    final, usual = evidence.final, evidence.before.words & evidence.expected.words
    is_bare = 0 < len(final.texts) <= limits.MOST_TEXTS_OF_AN_ERROR_PAGE and not (final.fields or final.words & usual)
    is_same_page = final.url == evidence.before.url and not evidence.is_load
    return is_bare and is_same_page and len(usual) >= limits.LEAST_TEXTS_OF_A_PAGE and not reading.work_on(final)


def _left_unexplained(reading: Reading) -> PageError | None:
    """An uncaught error, where the person lacks something and gets no word of it."""
    evidence = reading.evidence
    if (
        reading.told
        or reading.hidden_messages
        or not evidence.lacking
        or not (evidence.failed_write or reading.loss.matters)
    ):
        return None
    healthy = [*evidence.healthy.observations, *filter(None, [evidence.again])]
    usual = {causes.of_error(error) for step in healthy for error in step.exceptions}
    since = min((each.started for each in evidence.broken), default=evidence.step.started)
    thrown = (each for each in evidence.step.exceptions if each.at >= since and is_apps_fault(each, evidence.step))
    return next((error for error in thrown if causes.of_error(error) not in usual), None)


def _uncaught(reading: Reading) -> Finding | None:
    error = _left_unexplained(reading)
    if error is None or reading.unknown:
        return None
    request = reading.evidence.lacking[0]
    return reading.finding(
        _type(reading),
        "high",
        f"the page threw an uncaught {quoted([error_line(error)], length=160)} and showed no message",
        "The failure is not caught, so the person gets neither the result nor an explanation.",
        Symptom(kind="exception", texts=[error.message]),
        # Whatever is thrown from one statement, one handler can catch.
        mend=f"{error.name} {error.site}" if error.site else causes.sender(request) if request.role else "",
    )


def _garbled(reading: Reading) -> Finding | None:
    evidence = reading.evidence
    usual_screens = (evidence.before, *evidence.healthy_step.screens, *evidence.step.waiting)
    usual = {found for screen in usual_screens for node in screen.nodes for found in words.GARBLED.findall(node.shown)}
    garbled = [
        node for node in evidence.extra if "code" not in node.within and set(words.GARBLED.findall(node.shown)) - usual
    ]
    texts = [*(node.shown for node in garbled), *filter(words.GARBLED.search, reading.new_dialogs)]
    if not texts:
        return None
    seen, symptom = f"the page showed {quoted(texts)}", Symptom(kind="text_shown", texts=texts[:3])
    if all(meaning_of(node) == "trouble" for node in garbled):
        why, part = "The failure is told, but not in words for people.", words.GARBLED.findall(texts[0])[0]
        return reading.finding("garbled_content", "low", seen, why, symptom, mend=f"{part} in a message")
    return reading.finding("garbled_content", "medium", seen, "The person reads nonsense as data.", symptom)


def _spread(reading: Reading) -> list[Finding]:
    evidence = reading.evidence
    usual = {finding.cause for finding in http_errors.inspect(evidence.healthy_step, evidence.typed)}
    return [
        reading.finding(
            _type(reading) if other.severity == "high" else "http_error",
            other.severity,
            other.seen,
            "One failure spreads to others.",
            other.symptom,
        )
        for other in http_errors.inspect(evidence.step, evidence.typed)
        if other.cause not in usual
    ]
