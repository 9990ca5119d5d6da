"""honest, where the person goes on while a write is pending: it is not dropped with no question and no wait."""

from abe.evidence.observations import Exchange, Observation
from abe.evidence.roles import call_of, carries
from abe.judge import causes
from abe.judge.answers import Answer, CannotTell, Holds, violated
from abe.judge.phrases import quoted
from abe.judge.purpose import purpose_in_doubt
from abe.judge.reading import Reading
from abe.judge.unsaved import rows_gone, unsaved_change
from abe.model.anomalies import Finding, Symptom


def judge(reading: Reading) -> Answer:
    evidence = reading.evidence
    held, left = evidence.hit[0], evidence.faulted.leaving
    if not reading.kind.leaves:
        return _of_an_upload(reading, held)
    return _of_a_link(reading, held, left) if left else Holds("no link could be followed while it was pending")


def _of_a_link(reading: Reading, write: Exchange, left: Observation) -> Answer:
    evidence = reading.evidence
    typed = [value for value in evidence.typed if carries(write, value)]
    if left.asked_before_leaving or left.dialogs:
        return Holds("it asked before it let the person leave")
    if write.kept_alive and left.loaded:
        return Holds("the request was kept alive, so it outlives the page", write)
    # A withheld write never ends by itself, so ABE's own fresh load ends it. That is not the link's doing.
    is_dropped = write.aborted and not write.status  # A page that leaves may stop reading an answer that has come.
    if not (is_dropped and (write.ended or 0) <= (left.after.at if left.after else left.ended)):
        stayed = left.url == left.url_before
        return Holds("it kept the person there" if stayed else "the request went on, or the page waited for it", write)
    again = (each for each in left.exchanges if each.method != "GET")
    if any(each.endpoint == write.endpoint or any(carries(each, value) for value in typed) for each in again):
        return Holds("it sent the save again as the person left")
    if any(value in screen.stored for value in typed for screen in (evidence.final, *left.screens)):
        return CannotTell("the request was dropped, but the browser has kept the text, perhaps to send it later")
    fresh, own = evidence.faulted.fresh, [value for value in typed if value in evidence.typed_only_here]
    if fresh and own and all(map(fresh.mentions, own)):
        return Holds("the server has it all the same", fresh.mentions(own[0])[0])
    if not _looks_done(reading):
        return CannotTell(
            "leaving dropped the request, but its result was plainly still to come, which is too slight to call a bug"
        )
    if doubt := purpose_in_doubt(reading, write) or (
        reading.is_incidental and CannotTell("the person had not asked to save yet")
    ):
        return doubt
    link = quoted([left.step.label]) if left.step.label else "a link"
    seen = f"following {link} while {write.endpoint} was pending dropped it, with no question and no wait"
    return violated(
        Finding(
            "input_lost" if typed else "silent_failure",
            "medium" if typed else "low",
            causes.of_leaving(write.endpoint),
            seen + "; loaded afresh, the page lacks the text" * bool(fresh and own),
            "The screen already shows the change, so the person moves on and never learns that it is lost.",
            Symptom(kind="dropped", endpoint=write.endpoint, selector=left.step.selector, texts=typed[:1]),
            mend="leaving a page",  # One handler of `beforeunload` can ask for every save.
        )
    )


def _looks_done(reading: Reading) -> bool:
    """Whoever sees a form that has yet to close, or a row that has yet to come, knows that the save has not ended."""
    evidence = reading.evidence
    if unsaved_change(evidence, evidence.final):
        return True
    if evidence.is_withheld:
        entries = [each for each in evidence.faulted.observations if each.step.action_type == "fill"]
        return bool(entries) and all(each.overwrote for each in entries)
    healthy, still_to_come = evidence.healthy_step, evidence.noise.difference(evidence.final, evidence.expected)
    filled = {node.key for node in evidence.expected.fields if node.value}
    closes = any(node.value and node.key not in filled for node in still_to_come.removed)
    shows = any(
        node.is_text and value in node.text for node in still_to_come.added for value in evidence.typed_when_healthy
    )
    lists = any("row" in node.within for node in still_to_come.added) or rows_gone(still_to_come)
    return not (closes or shows or lists or healthy.loaded or healthy.url != healthy.url_before)


def _of_an_upload(reading: Reading, upload: Exchange) -> Answer:
    evidence = reading.evidence
    sent = [each for each in evidence.step.writes if not each.injected]
    if not sent:
        return reading.told or CannotTell("the form was not sent, and nothing said why")
    if upload.answered and sent[0].started >= upload.answered:
        return Holds("it waited for the upload before it sent the form", sent[0])
    usual = [each for each in evidence.healthy_step.writes if each.endpoint == sent[0].endpoint]
    needed, given = _filled_in(usual), _filled_in(sent)
    if not needed - given:
        return Holds("the form does not need the upload's answer", sent[0])
    if answer := reading.told or (reading.unknown and CannotTell("ABE cannot tell whether the page spoke of the file")):
        return answer
    if not sent[0].succeeded:
        return CannotTell("the form was sent without its file, and the server did not take it")
    return violated(
        Finding(
            "false_success",
            "high",
            causes.of_leaving(upload.endpoint),
            f"with {upload.endpoint} still uploading, {sent[0].endpoint} was sent without the file "
            f"({quoted(sorted(needed - given))} was empty), with no question and no wait",
            "The person believes that the file is saved with the form, and it is not.",
            Symptom(kind="sent_early", endpoint=sent[0].endpoint),
        )
    )


def _filled_in(writes: list[Exchange]) -> set[str]:
    return {key for each in writes for key, value in call_of(each).fields if value not in ("", "null", "undefined")}
