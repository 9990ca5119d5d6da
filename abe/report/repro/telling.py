"""The assertion that a failure is told. Without it, a fix that only swallows the error would pass."""

import re
from dataclasses import replace

from abe.faults import kind_of
from abe.judge.words import TROUBLE_BY_LANGUAGES
from abe.model.report import Observed
from abe.report.repro import faults
from abe.report.repro.conditions import Assertion, any_of, expect, shows, soon
from abe.report.repro.lines import Line, line
from abe.report.repro.seen import Seen
from abe.report.repro.steps import matches

_HINT = " No message tells of the failure."


def words_of_trouble(observed: Observed) -> list[str]:
    """English, which libraries speak, and the page's own language."""
    wanted = {"en", observed.language}
    known = "|".join(words for codes, words in TROUBLE_BY_LANGUAGES.items() if wanted.intersection(codes.split()))
    return re.findall(r".{1,100}(?:\||$)", known)


def note_notices(seen: Seen) -> list[Line] | None:
    """What looks like a message already, or came with the bug, tells of nothing."""
    notices = seen.observed.notices
    if notices is None or any("[redacted" in each or "${" in each for each in notices):
        return None
    return [
        *seen.healthy_load,
        line("note_notices", texts=list(dict.fromkeys(re.sub(r"\d+", "0", each) for each in notices))),
    ]


def is_told(seen: Seen) -> Line:
    return line("has_a_message", in_view=seen.observed.hides_its_message)


def told(seen: Seen, *others: Line, seconds: int = 0, **fixes: Line) -> Line:
    """One of the `others` ends the wait as a message does. The `fixes` are looked at afterwards."""
    endings, observed = [is_told(seen), *others], seen.observed
    if observed.lost_text and "[redacted" not in observed.lost_text:
        endings.append(shows(observed.lost_text))  # from a cache, or by a retry
    if any(kind_of(each).ends_login for each in seen.faults):
        endings.append(line("is_visible", matches=matches("input[type=password]")))
    if seen.sent_text and seen.symptom.kind != "input_lost":
        fixes["is_kept_for_later"] = line("is_stored", text=seen.sent_text)
    expected = expect(tells_of_it=soon(any_of(*endings), seconds or seen.seconds), **fixes)
    return replace(expected, values={**expected.values, "hint": _HINT})


def is_owed(seen: Seen) -> bool:
    """A request has failed for good. After one that is only slow, or fails once, there may be nothing to tell."""
    lasting = (each for each in seen.faults if not (each.first_only or kind_of(each).hits_once))
    return any(faults.effect_of(each).fails for each in lasting) and not seen.keeps_sockets_down


def with_a_message(seen: Seen, assertion: Assertion | None) -> Assertion | None:
    """The message goes first, since a toast does not stay."""
    if not (assertion and is_owed(seen) and (noted := note_notices(seen))):
        return assertion
    return replace(assertion, after=[told(seen), *assertion.after], before=[*noted, *assertion.before])
