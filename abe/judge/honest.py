"""honest: the screen agrees with the server, or says that this failed and shows no unsaved change as saved."""

import math

from abe.evidence.difference import but_for_figures
from abe.evidence.observations import Exchange
from abe.evidence.roles import carries
from abe.evidence.screen import Node
from abe.judge import causes, withheld
from abe.judge.answers import Answer, CannotTell, Holds, violated
from abe.judge.loss import is_minor
from abe.judge.meaning import meaning_of
from abe.judge.phrases import quoted
from abe.judge.purpose import purpose_in_doubt
from abe.judge.reading import Reading
from abe.judge.unsaved import Sign, moved_on, unsaved_change
from abe.model.anomalies import Finding, Symptom
from abe.model.faults import PATIENCE_MS
from abe.model.streams import is_a_stream

_UNTOLD = "The person cannot tell that it failed, or why."
_TAKEN_FOR_AN_ANSWER = "The person takes the failure for an answer."
_BELIEVES_IT_SAVED = "The person believes that it is saved, and it is not."


def judge(reading: Reading) -> Answer:
    evidence = reading.evidence
    if evidence.step.sockets_cut:
        return _of_a_socket(reading)
    if not (evidence.broken or evidence.is_cut_off):
        return None
    if any(each.taken for each in evidence.broken):
        return None  # The server has what the person sent, so thanks and an emptied form are right.
    if evidence.asks_to_log_in:
        return Holds("it asked to log in again") if reading.kind.ends_login else CannotTell("it asked for a login")
    if reading.kind.is_of_a_poll:
        return _of_a_poll(reading)
    write = (
        None if reading.was_cut else evidence.failed_write
    )  # What is cut off is an answer, and the server has done its part.
    return _of_a_write(reading, write) if write else _of_a_read(reading)


def _in_doubt(reading: Reading) -> CannotTell | None:
    """Why a screen with no message is not yet a silent one."""
    if reading.unknown:
        return CannotTell(
            f"ABE cannot tell whether {quoted([reading.unknown[0].text])} speaks of the failure", reading.unknown[0]
        )
    evidence = reading.evidence
    # Retries that nothing shows are no excuse for a read, once a person would have stopped waiting.
    waited = evidence.final.at - min((each.started for each in evidence.broken), default=0)
    if evidence.is_still_trying and (evidence.failed_write or waited < PATIENCE_MS or reading.work_on(evidence.final)):
        return CannotTell("the app was still trying again when ABE stopped watching")
    return CannotTell("it still seemed to be at work") if reading.work_on(evidence.final) else None


def _silent(reading: Reading, lacking: str, why: str = _UNTOLD, symptom: Symptom | None = None) -> Answer:
    symptom, hidden = symptom or reading.symptom("silent", reading.loss.texts), reading.hidden_messages
    if not hidden:
        return violated(
            reading.finding("silent_failure", "medium", f"{lacking}, and no message said why", why, symptom)
        )
    sight, said = hidden[0].sight, quoted([hidden[0].text])
    where = "scrolled out of view" if sight == "scrolled away" else "behind a dialog"
    seen = f"{lacking}, and the message {said} was {where}"
    if sight == "dimmed":
        why = "The message shows only faintly, and is easy to miss."
    mend = "" if sight == "scrolled away" else "messages behind dialogs"
    return violated(
        reading.finding("silent_failure", "low" if sight == "dimmed" else "medium", seen, why, symptom, mend)
    )


# A read that failed


def _of_a_read(reading: Reading) -> Answer:
    evidence, loss = reading.evidence, reading.loss
    if told := reading.told:
        return told
    if reading.has_caught_up and reading.work_on(evidence.final):
        return Holds("it showed that it was working, and asked again by itself once the network was back")
    if doubt := _in_doubt(reading):
        is_whole = loss.extent == "nothing" and not reading.work_on(evidence.final)
        return _whole(reading) if is_whole else doubt
    if evidence.lacking and not reading.is_incidental and (misleading := _misleading(reading)):
        return misleading
    if loss.is_harmless:
        return _whole(reading)
    is_third_party = all(each.kind == "script" and not each.own for each in evidence.broken) and not evidence.unsent
    if loss.matters and evidence.lacking and not (reading.is_incidental or is_third_party):
        if reading.was_cut:
            return _silent(
                reading, "half of the answer was shown as if it were whole", "The person takes a part for the whole."
            )
        instead = [node.text for node in evidence.extra if node.has_words] if reading.is_another_page else []
        lacking = f"{quoted(instead)} stood in place of {loss.named}" if instead else f"{loss.named} never came"
        return _silent(reading, lacking)
    return CannotTell(f"{loss.named} was missing with no word of it, which is too slight to call a bug")


def _whole(reading: Reading) -> Answer:
    evidence = reading.evidence
    if evidence.healthy_step.ends_at_the_gate and evidence.lacking:
        return CannotTell(
            f"the step was still waiting for {evidence.healthy_step.withheld[0].endpoint}, which ABE withheld"
        )
    if retry := next(filter(None, map(evidence.made_good, evidence.broken)), None):
        return Holds("it tried again, and that worked", retry)
    if reading.loss.extent == "a detail":
        return Holds(f"it did without a detail, {reading.loss.named}", reading.loss.nodes[0])
    return Holds("the screen is as whole as the healthy one")


def _misleading(reading: Reading) -> Answer:
    """However little of the screen it is, something on it says what is not so."""
    evidence = reading.evidence
    final, lost = evidence.final, reading.loss.nodes
    claims = [
        node.text for node in evidence.extra if node.has_words and but_for_figures(node) in evidence.of_the_empty_state
    ]
    if claims and not reading.loss.is_harmless:
        seen = f"the page showed {quoted([max(claims, key=len)])}, just as it does when there is truly nothing"
        return _silent(reading, seen, _TAKEN_FOR_AN_ANSWER)
    in_place = [(node, final.by_key[node.key]) for node in lost if node.key in final.by_key]
    in_place = [(due, shown) for due, shown in in_place if shown in evidence.extra]
    stored = [due.shown for due, shown in in_place if due.is_field and due.shown and "disabled" not in shown.state]
    if stored and any(map(_can_save, final.controls)):
        symptom = reading.symptom("defaults", stored)
        seen = f"the form was offered for saving without its stored {quoted(stored)}"
        return _silent(reading, seen, "Saving it would overwrite the real values.", symptom)
    for due, shown in ((due, shown) for due, shown in in_place if not is_minor(due)):
        if due.is_text and but_for_figures(due) == but_for_figures(shown):
            return _silent(
                reading,
                f"the page showed {quoted([shown.text])} in place of {quoted([due.text])}",
                _TAKEN_FOR_AN_ANSWER,
            )
        if "disabled" in shown.state - due.state and due.role == "button" and due.text == shown.text:
            return _silent(reading, f"{quoted([due.text or 'a button'])} stayed disabled")
    return None


def _can_save(control: Node) -> bool:
    return control.role == "button" and control.is_content and "disabled" not in control.state


# A write that failed


def _of_a_write(reading: Reading, write: Exchange) -> Answer:
    evidence = reading.evidence
    if evidence.was_sent_later:
        return Holds("it sent the request again by itself once the network was back")
    fresh, sent = evidence.faulted.fresh, [value for value in evidence.typed_only_here if carries(write, value)]
    if fresh and sent and all(map(fresh.mentions, sent)) and not any(each.succeeded for each in evidence.step.writes):
        return Holds("the server has it all the same", fresh.mentions(sent[0])[0])
    change = unsaved_change(evidence, evidence.final)
    is_in_doubt = any(each.may_be_a_read for each in evidence.healthy_step.withheld)
    if told := reading.told:
        # A question stays above the place of its streamed answer, and nobody takes that for a claim that it is saved.
        # Nor is a new view one, where the request may only have been for its data.
        is_a_question = any(is_a_stream(each.content_type) for each in evidence.healthy_step.writes)
        return (
            _beside_a_message(reading, change)
            if change and not (is_a_question or is_in_doubt or _is_marked(reading, change))
            else told
        )
    if doubt := purpose_in_doubt(reading, write):
        return doubt
    if reading.is_in_storage:
        return CannotTell("it said nothing, and kept the text in the browser, perhaps to send it later")
    if evidence.is_withheld:
        change = change or withheld.done_after_the_failure(evidence, write)
    is_at_work = reading.work_on(evidence.final) or evidence.is_still_trying
    if reading.confirmations and not is_at_work:
        return _false_success(reading, change or _thanks(reading))
    if change and not is_at_work and not _is_marked(reading, change):
        return _false_success(reading, change)
    if doubt := _in_doubt(reading):
        return doubt
    if sign := (withheld.moved_on if evidence.is_withheld else moved_on)(evidence):
        return _false_success(reading, sign)
    early = [*evidence.step.waiting, *evidence.step.screens]
    if undone := next(filter(None, (unsaved_change(evidence, screen) for screen in early)), None):
        return _of_a_change_that_went(reading, write, undone)
    return _silent(reading, "nothing came of it" if is_in_doubt else "nothing was saved")


def _thanks(reading: Reading) -> Sign:
    """A toast tells it best, then that the page moved on, and only then whatever else came."""
    notices = [node for node in reading.confirmations if node.looks & {"alert", "success", "green"}]
    texts = [node.text for node in notices or reading.confirmations]
    sign = Sign(f"the page showed {quoted(texts)}", "false_success", texts)
    has_left = reading.evidence.step.url != reading.evidence.step.url_before and not notices
    return (moved_on(reading.evidence) if has_left else None) or sign


def _of_a_change_that_went(reading: Reading, write: Exchange, undone: Sign) -> Answer:
    """A page that takes a change back knows of the failure. One that only happens to read the record again need not."""
    evidence = reading.evidence
    reads = (each for each in evidence.step.exchanges if each.role and each.succeeded and not each.writes)
    read_at = min((each.answered or 0 for each in reads if each.started > write.started), default=math.inf)
    last = next((screen for screen in reversed(evidence.step.screens) if screen.at < read_at), None)
    if last and not unsaved_change(evidence, last) and last.at > (write.answered or write.ended or 0):
        return Holds("it took the change back", next(iter(undone.nodes), None))
    seen = f"{undone.seen} until the page read its data again, and no message said why"
    why = "The change undoes itself, which a person who has looked away never learns."
    return violated(reading.finding("silent_failure", "low", seen, why, reading.symptom("silent")))


def _is_marked(reading: Reading, change: Sign) -> bool:
    """A row may stay if it says itself that it is not saved, as a chat's does."""
    final = reading.evidence.final
    rows = {each.key for node in change.nodes for each in final.around(node) if "row" in each.within}
    blocks = {node.block for node in change.nodes if node.is_text and change.symptom != "gone"}
    notes = [node for node in (*reading.messages, *reading.unknown) if node in final.nodes]
    if any(node in change.nodes and "moved" in node.within for node in notes):
        return True
    return any(node.block in blocks or any(each.key in rows for each in final.around(node)) for node in notes)


def _beside_a_message(reading: Reading, change: Sign) -> Answer:
    retried = reading.evidence.faulted.retried
    if (
        reading.evidence.is_still_trying
        or reading.is_in_storage
        or (retried and retried.by == "an offer" and retried.sent)
    ):
        return CannotTell(f"it told of the failure, but {change.seen}, perhaps to be sent later")
    said = [
        *reading.new_dialogs,
        *(node.text for node in reading.messages if meaning_of(node) == "trouble" and node.is_text),
    ]
    seen = f"{change.seen} as if it had worked, beside {quoted(said, 1) or 'a mark of the failure'}"
    why = "The screen contradicts its own message, and goes on showing what the server does not have."
    return violated(reading.finding("false_success", "medium", seen, why, _symptom(reading, change)))


def _false_success(reading: Reading, sign: Sign) -> Answer:
    fresh, afresh = reading.evidence.faulted.fresh, ""
    # A toast is gone after any reload, and a closed form takes its text with it. Neither proves anything.
    lasting = [text for text in sign.texts if any(value in text for value in reading.evidence.typed_only_here)]
    if fresh and sign.symptom == "gone" and set(sign.texts) <= fresh.words:
        afresh = "; loaded afresh, the page shows it again"
    elif fresh and sign.symptom != "gone" and lasting and not set(lasting) & fresh.words:
        afresh = "; loaded afresh, the page lacks it"
    seen = f"{sign.seen} as if it had worked{afresh}"
    return violated(reading.finding("false_success", "high", seen, _BELIEVES_IT_SAVED, _symptom(reading, sign)))


def _symptom(reading: Reading, sign: Sign) -> Symptom:
    step = reading.evidence.step.step
    return reading.symptom(sign.symptom, sign.texts, selector=step.selector if sign.nodes and not sign.texts else None)


# What keeps a page up to date


def _of_a_poll(reading: Reading) -> Answer:
    evidence, failed = reading.evidence, reading.evidence.broken[0]
    later = (
        each for each in evidence.step.exchanges if each.endpoint == failed.endpoint and each.started > failed.started
    )
    if again := next(later, None):
        return Holds("it went on asking", again)
    if answer := reading.told or _in_doubt(reading):
        return answer
    fills_the_page = any(each.endpoint == failed.endpoint for each in evidence.healthy_step.asked)
    return violated(
        reading.finding(
            "silent_failure",
            "medium" if fills_the_page else "low",
            "the page never asked again, and did not say that it is no longer up to date",
            "Old data stays on screen as if it were live.",
            reading.symptom("polling_stopped", endpoint=failed.endpoint),
        )
    )


def _of_a_socket(reading: Reading) -> Answer:
    evidence, step = reading.evidence, reading.evidence.step
    if step.sockets_opened:
        return Holds("it connected again")
    usual = {each.endpoint for each in evidence.healthy_step.exchanges if each.background}
    cut_at = step.screens[0].at if step.screens else step.started
    if poll := next((each for each in step.exchanges if each.started > cut_at and each.endpoint not in usual), None):
        return reading.told or Holds("it began to poll instead", poll)
    endpoint = next(fault.endpoint or "" for fault in evidence.faulted.faults if fault.kind == "socket_close")
    seen = f"with the connection {endpoint} cut, the page neither reconnected nor said that it is no longer live"
    symptom = reading.symptom("silent", endpoint=endpoint)
    finding = Finding("silent_failure", "medium", causes.of_failure(endpoint), seen, _UNTOLD, symptom)
    return reading.told or _in_doubt(reading) or violated(finding)
