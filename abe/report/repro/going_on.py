"""Assertions on what lies beyond the steps: Back, a link, a form that does not wait, and a second tab."""

from abe.report.repro import faults
from abe.report.repro.conditions import PATIENCE_SECONDS, SETTLE_MS, Assertion, expect, is_not, or_after, soon, unless
from abe.report.repro.lines import escape, line, settle
from abe.report.repro.seen import Seen
from abe.report.repro.steps import control, url_of


def lost_going_back(seen: Seen) -> Assertion | None:
    if not seen.texts:
        return None
    text = seen.texts[0][:100]
    holds = line("holds", text=text)
    # A form that is now sent by a script stays on its page.
    back = [settle(seen.wait_ms), seen.lift_faults, unless(line("is_same_document"), line("go_back"))]
    fixed = expect(is_in_a_field=soon(holds, PATIENCE_SECONDS), is_stored=line("is_stored", text=text))
    return Assertion([*back, fixed], [line("mark_document")])


def dropped(seen: Seen) -> Assertion | None:
    if not seen.symptom.selector:
        return None
    follow = line("attempt", statement=line("click", control=control(seen.symptom.selector)))
    leave = [settle(SETTLE_MS), line("note_questions"), follow, settle(SETTLE_MS), line("release")]
    fixes = {
        "asks_first": line("has_asked"),
        "outlives_the_page": line("is_kept_alive"),
    }
    if seen.texts:
        fixes["is_kept_for_later"] = line("is_stored", text=seen.texts[0][:100])
    first = [line("note_kept_alive", address=seen.aim()["address"])]
    # A page that has waited for the answer leaves only then, and can be asked nothing meanwhile.
    answered = expect(is_answered=soon(line("was_sent", times=1), PATIENCE_SECONDS))
    return Assertion(
        [*leave, or_after(answered, [settle(2 * SETTLE_MS)], **fixes)],
        [line("count_successes", **seen.aim())],
        first=first,
    )


def sent_early(seen: Seen) -> Assertion | None:
    if (usual := seen.usual) is None:
        return None
    fixes = {"waits": is_not(soon(line("was_sent", times=1), PATIENCE_SECONDS)), "tells_of_it": line("has_news")}
    if (name := seen.observed.empty_field) and not seen.is_of_a_message:
        # In JSON, in a form's encoding, or as a part.
        filled = rf'\b{escape(name)}(":\s*|=|"\r\n\r\n)(?!\s|null|undefined|""|\[\]|&|$)'
        fixes["needs_no_answer"] = line("has_sent", expression=filled)
    fixed = or_after(expect(waits=fixes.pop("waits")), [settle(2 * SETTLE_MS)], **fixes)
    return Assertion([fixed], [*usual, seen.count_requests], last_step_may_fail=True)


def missed_news(seen: Seen) -> Assertion | None:
    usual, url = seen.usual, seen.observed.fresh_url
    if not (usual and url and any(seen.texts) and (afresh := seen.copies_afresh(seen.texts[0][:100]))):
        return None
    shown = line("copies", text=seen.texts[0][:100])
    watch = [line("goto", url=url_of(url, seen.home), waits=True, has_hash=False), settle(3 * SETTLE_MS), *usual]
    watch += [line("note_copies", copies=shown), *faults.take_sockets_down(seen.observed), line("switch_to_new_tab")]
    back = [settle(seen.wait_ms), line("switch_back"), seen.lift_faults]
    caught_up = soon(line("has_grown", copies=shown, most=0), 2 * PATIENCE_SECONDS)
    is_saved = unless(line("has_grown", copies=afresh, most=0), line("cannot_tell_now"))
    return Assertion([*back, is_saved, expect(catches_up=caught_up, tells_of_it=line("has_news"))], first=watch)
