"""offline_handling_missing and external_service_crash: a failed request takes the page down with it."""

import re
from collections.abc import Iterator

from abe.detect import causes, http_error
from abe.detect.phrases import error_line, quoted
from abe.detect.scene import Scene, weight
from abe.detect.script_errors import is_apps_fault
from abe.model.anomalies import AnomalyType, Finding, Symptom
from abe.model.observations import View

_ERROR_PAGE = re.compile(r"^\W*(error\W*)?5\d\d(?![\da-z])|internal server error|application error", re.IGNORECASE)


def detect(scene: Scene) -> Iterator[Finding]:
    if not scene.broken and not scene.unsent:
        return
    kind: AnomalyType = "offline_handling_missing" if scene.offline else "external_service_crash"
    left = [text.text for text in scene.final.texts]
    if (scene.failed or scene.unsent) and _is_blank(scene):
        seen = f"the page was left blank but for {quoted(left)}" if left else "the page was left blank"
        yield scene.finding(kind, "high", seen, "Nothing is left to read or do.", Symptom(kind="blank", texts=left))
    elif scene.failed and _is_bare_error_page(scene):
        seen = f"the whole app was replaced by {quoted(left)}, with no way on"
        why = "One failed request takes away all the rest of the app."
        yield scene.finding(kind, "high", seen, why, Symptom(kind="text_shown", texts=left))
    yield from _uncaught(scene, kind)
    usual = {finding.cause for finding in http_error.detect(scene.healthy, scene.typed)}
    for other in http_error.detect(scene.step, scene.typed):
        if other.cause not in usual:
            other_kind = kind if other.severity == "high" else "http_error"
            yield scene.finding(other_kind, other.severity, other.seen, "One failure spreads to others.", other.symptom)


def _is_blank(scene: Scene) -> bool:
    final = scene.final
    if final.pictures or final.loaders or scene.news or not scene.expected.content:
        return False
    if _prose(final, scene) or (final.content and not _prose(scene.before, scene)):
        # A header need not be marked as one: a name and a logo are all that is left of a whole app.
        return len(final.texts) <= 2 and final.controls <= 1 and scene.expected.controls >= 10
    if scene.offline:
        return bool(scene.before.content)
    return not final.words or (bool(scene.before.content) and not scene.is_load) or not final.controls


def _prose(view: View, scene: Scene) -> list[str]:
    """The content without its menu, which need not be marked as one: links that stay, and the signs between them."""
    staying = scene.before.words & scene.expected.words
    return [
        each.text
        for each in view.texts
        if not each.furniture and re.search(r"\w", each.text) and not (each.link and each.text in staying)
    ]


def _is_bare_error_page(scene: Scene) -> bool:
    final = scene.final
    if final.controls or final.loaders or len(final.texts) > 8 or final.words & scene.expected.words or not scene.news:
        return False
    earlier = scene.step.waiting[0] if scene.step.waiting and scene.is_load else scene.before
    had_no_need_of_it = earlier.words & scene.expected.words
    return weight(had_no_need_of_it) >= 20 or any(_ERROR_PAGE.search(word) for word in final.words)


def _uncaught(scene: Scene, kind: AnomalyType) -> Iterator[Finding]:
    usual = {causes.of_error(error) for step in scene.twin.observations for error in step.exceptions}
    since = scene.step.started if scene.unsent else min(each.started for each in scene.broken)
    for error in scene.step.exceptions:
        if causes.of_error(error) in usual or error.at < since or not is_apps_fault(error, scene.step):
            continue
        seen = f"the page threw an uncaught {quoted([error_line(error)], length=160)}"
        symptom = Symptom(kind="exception", texts=[error.message])
        if scene.news and scene.final.controls:
            yield scene.finding("js_exception", "low", seen, "The page shows a message and stays usable.", symptom)
        elif not (scene.failed or scene.unsent) or not (scene.missing or scene.failed_write):
            yield scene.finding("js_exception", "low", seen, "Nothing that the person asked for is affected.", symptom)
        else:
            why = "The failure is not caught, so the person gets neither the result nor an explanation."
            yield scene.finding(kind, "high", f"{seen} and showed no message" if not scene.told else seen, why, symptom)
        return
