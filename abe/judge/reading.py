"""What the screens of one experiment say. Every property reads them through this, so none can disagree with another."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from abe.evidence.difference import but_for_figures, likenesses, without
from abe.evidence.evidence import Appearance, Evidence
from abe.evidence.screen import NOTHING, Node, Screen
from abe.faults import kind_of
from abe.faults.kind import Kind
from abe.judge import causes, limits, withheld, words
from abe.judge.answers import Holds
from abe.judge.loss import Loss, loss_on
from abe.judge.meaning import is_marked_as_trouble, meaning_of
from abe.judge.phrases import quoted
from abe.model.anomalies import AnomalyType, Finding, Severity, Symptom

_MOST_USUAL_TEXTS = 400


@dataclass(frozen=True)
class Reading:
    evidence: Evidence

    @cached_property
    def kind(self) -> Kind:
        """Of the fault that makes requests fail, if one does."""
        faults = self.evidence.faulted.faults
        return kind_of(next((each for each in faults if each.kind not in ("delay", "throttle")), faults[0]))

    @cached_property
    def loss(self) -> Loss:
        return loss_on(self.evidence, self.evidence.final)

    @property
    def was_cut(self) -> bool:
        return any(self.kind.effect(self.evidence.faulted.faults[0], each).cuts for each in self.evidence.broken[:1])

    @cached_property
    def _news(self) -> list[Appearance]:
        """Without what has another explanation than the failure."""
        evidence = self.evidence
        # Where the words change by themselves, only markup can set a message apart.
        healthy = (evidence.expected, evidence.expected_again or NOTHING)
        marked = {node.block for each in healthy for node in each.nodes if is_marked_as_trouble(node)}
        wholes = [node.text for node in evidence.lost] if self.was_cut else []
        return [
            Appearance(node, screen)
            for node, screen in evidence.news
            if node.block not in evidence.noise.blocks or (is_marked_as_trouble(node) and node.block not in marked)
            if but_for_figures(node) not in evidence.of_the_empty_state and node.text not in evidence.typed
            if not any(whole.startswith(node.text[:-1]) for whole in wholes)
        ]

    @cached_property
    def is_another_page(self) -> bool:
        """Whether more has come than a message would bring, such as a set-up wizard in place of the project."""
        evidence = self.evidence
        staying = [node for node, _ in self._news if node.has_words and node.text in evidence.final.words]
        known = evidence.expected.by_key.keys() | evidence.before.by_key.keys()
        is_a_form = not self.loss.is_harmless and any(node.key not in known for node in evidence.final.fields)
        return len(staying) > limits.MOST_TEXTS_OF_A_MESSAGE or (
            is_a_form and not evidence.failed_write and bool(staying)
        )

    def _is_trouble(self, node: Node) -> bool:
        """Among many new texts, a lone "Errors" is a label."""
        is_a_label = self.is_another_page and " " not in node.text and node.text.isascii()
        return meaning_of(node) == "trouble" and (is_marked_as_trouble(node) or not is_a_label)

    @cached_property
    def _troubles(self) -> list[Appearance]:
        return [each for each in self._news if self._is_trouble(each.node)]

    def _is_in_sight(self, node: Node) -> bool:
        """Whoever scrolls to what is missing comes across a message that stands in its place."""
        lost = [each for each in self.evidence.lost if each.is_text and each.is_content]
        is_all_away = bool(lost) and all(each.sight == "scrolled away" for each in lost)
        return node.sight == "seen" or (
            node.sight == "scrolled away" and is_all_away and not self.evidence.failed_write
        )

    @cached_property
    def _other_failure_at(self) -> float | None:
        """A message that follows the failure of another request may be about that one."""
        evidence = self.evidence
        usual = {each.endpoint for each in evidence.healthy_step.exchanges if not each.succeeded}
        failed = {each.endpoint for each in evidence.broken}
        others = [each for each in evidence.step.exchanges if each.own and each.role and not each.injected]
        ends = (each.ended for each in others if each.failed and each.endpoint not in usual | failed)
        return min(filter(None, ends), default=None)

    @cached_property
    def messages(self) -> list[Node]:
        """What a person can see, came with this failure, and means trouble. Words go first."""
        other = self._other_failure_at
        seen = [
            node for node, screen in self._troubles if self._is_in_sight(node) and not (other and screen.at > other)
        ]
        return sorted(
            seen, key=lambda node: (not node.is_text, "control" in node.within, not words.TROUBLE.search(node.text))
        )

    @cached_property
    def hidden_messages(self) -> list[Node]:
        return [node for node, _ in self._troubles if node.is_text and not self._is_in_sight(node)]

    @cached_property
    def new_dialogs(self) -> list[str]:
        """Those of the browser, such as `alert()`."""
        evidence = self.evidence
        usual = [*evidence.healthy_step.dialogs, *(evidence.again.dialogs if evidence.again else ())]
        return [text for text in evidence.step.dialogs if text[:20] not in {each[:20] for each in usual}]

    @property
    def told(self) -> Holds | None:
        texts = [*self.new_dialogs, *(node.text for node in self.messages if node.is_text)]
        first = self.messages[0] if self.messages else None
        if texts:
            return Holds(f"it said {quoted([' '.join(texts[:3])], length=120)}", first)
        return Holds("it marked the failure on screen", first) if first else None

    @cached_property
    def unknown(self) -> list[Node]:
        """New text that may or may not tell of the failure. It neither accuses nor acquits."""
        evidence, healthy = self.evidence, self.evidence.healthy_step
        # Trouble that the second healthy try or the pending one shows too may have any cause.
        usual = likenesses([evidence.before, *healthy.waiting, *healthy.screens]) | evidence.of_the_empty_state
        last = [node for node in evidence.final.texts if but_for_figures(node) not in usual]
        troubles = [*(node for node, _ in self._troubles), *(node for node in last if self._is_trouble(node))]
        said = {node.text for node in self.messages}
        unexplained = [node for node in troubles if self._is_in_sight(node) and node.text not in said]
        if self.is_another_page:
            return unexplained
        return unexplained + [
            node for node, _ in self._news if meaning_of(node) == "unknown" and self._is_in_sight(node)
        ]

    def work_on(self, screen: Screen) -> list[Node]:
        """The loaders, and the words to that effect, that came with the step and go once it is done."""
        evidence = self.evidence
        at_work = [node for node in evidence.noise.steady(screen.nodes) if meaning_of(node) == "work"]
        at_rest = (evidence.expected,) if evidence.is_on_a_new_page(screen) else (evidence.expected, evidence.before)
        if evidence.is_withheld and evidence.expected.url == evidence.before.url:
            at_rest = (evidence.before,)  # That step never came to rest.
        for still in at_rest:
            at_work = without(at_work, still.nodes, but_for_figures)
        # A box whose class says "loading" may by now hold the message.
        holders = {each.key for node in self.messages if node in screen.nodes for each in screen.around(node)}
        return [
            node
            for node in at_work
            if node.key not in holders and but_for_figures(node) not in evidence.of_the_empty_state
        ]

    @cached_property
    def confirmations(self) -> list[Node]:
        """What the page shows once the server has agreed, and showed now as well."""
        evidence, healthy = self.evidence, self.evidence.healthy_step
        if evidence.is_withheld:
            return withheld.thanks(evidence)
        waiting = [
            *evidence.pending_screens,
            *healthy.waiting[:1],
            *([] if evidence.is_cut_off else evidence.step.waiting),
        ]
        unconfirmed = likenesses([*waiting, evidence.before, *filter(None, [healthy.before])])
        answered = min((each.answered or 0 for each in healthy.asked if each.writes), default=0)
        thanks = likenesses(screen for screen in healthy.screens if screen.at > answered) - unconfirmed
        shown = (node for screen in evidence.step.screens for node in evidence.noise.steady(screen.texts))
        said = [node for node in shown if but_for_figures(node) in thanks and not words.TROUBLE.search(node.text)]
        said = [node for node in said if not evidence.is_of_the_healthy_half(node)]
        dialogs = [
            text for text in evidence.step.dialogs if text in healthy.dialogs[-1:] and text not in healthy.questions
        ]
        said += [Node(0, "text", text, looks=frozenset({"alert"})) for text in dialogs]
        return list({node.text: node for node in said if node.has_words and meaning_of(node) != "work"}.values())

    @property
    def has_caught_up(self) -> bool:
        """Whether it asked again by itself once the network was back, and that ended the wait."""
        retried = self.evidence.faulted.retried
        return bool(retried and retried.by == "itself" and not (retried.screen and self.work_on(retried.screen)))

    @property
    def lacks_the_app_itself(self) -> bool:
        """A script failed without which none of the app had been drawn, so no code of it was there to speak."""
        evidence = self.evidence
        is_own_script = bool(evidence.lacking) and all(each.kind == "script" and each.own for each in evidence.lacking)
        has_started = any(screen.controls for screen in (*evidence.step.waiting, *evidence.step.screens))
        return is_own_script and evidence.is_load and not has_started

    @property
    def is_incidental(self) -> bool:
        """Typing in one field of a form asks for nothing, whatever it sets off."""
        action = self.evidence.step.step.action_type
        return action == "hover" or (action == "fill" and len(self.evidence.before.fields) > 2)

    @property
    def is_in_storage(self) -> bool:
        evidence = self.evidence
        stored = evidence.final.stored
        return stored != evidence.before.stored and any(value in stored for value in evidence.typed)

    @property
    def mishap(self) -> str:
        """What ABE did, for the start of a finding's sentence."""
        evidence = self.evidence
        first = (evidence.lacking or evidence.broken)[0].endpoint
        if second := evidence.second_failure:
            return f"{kind_of(evidence.faulted.faults[1]).mishap(first)}, and then {second.endpoint} failing"
        return self.kind.mishap(first)

    def symptom(self, kind: str, texts: Sequence[str] = (), **more: object) -> Symptom:
        """Of a bug that any word of the failure would mend."""
        step = self.evidence.step
        usual = {word for screen in (*step.screens, *step.waiting, self.evidence.before) for word in screen.words}
        return Symptom.model_validate(
            {"kind": kind, "texts": list(texts)[:3], "usual_texts": sorted(usual)[:_MOST_USUAL_TEXTS], **more}
        )

    def finding(
        self, kind: AnomalyType, severity: Severity, seen: str, why: str, symptom: Symptom, mend: str = ""
    ) -> Finding:
        """A finding whose cause is that the failed request is not handled."""
        evidence = self.evidence
        culprits = [evidence.second_failure] if evidence.second_failure else evidence.lacking or evidence.broken
        data = [each for each in culprits if each.role or each.kind == "script"] or culprits
        endpoints = sorted({each.endpoint for each in data})
        symptom.endpoint = symptom.endpoint or endpoints[0]
        suspects = tuple(endpoints) if len(endpoints) > 1 else ()
        cause = causes.of_failure(endpoints[0])
        return Finding(kind, severity, cause, f"{self.mishap}, {seen}", why, symptom, suspects=suspects, mend=mend)
