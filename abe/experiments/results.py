"""The grid: one cell for each endpoint and fault, however many controls call that endpoint."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from abe.evidence.evidence import Evidence
from abe.experiments.grounds import Grounds, grounds_of
from abe.experiments.plan import Experiment
from abe.explore.sightings import Occasion, Sighting
from abe.faults import COLUMNS, KINDS
from abe.judge.cell import Judgement, Verdict
from abe.model.events import ExperimentFinished, Listener
from abe.model.stored_map import State
from abe.model.summary import NOT_ITS_PART, ExperimentResult

NO_TIME = Verdict("not reached in time", "no_time")
UNPROVED = Verdict("something looked wrong, and the run ended before it could be proved", "no_time")
NOT_AGAIN = Verdict("something looked wrong, but not again in a fresh context", "unclear")
_LEFT_OUT = (*NOT_ITS_PART, "unmapped")


@dataclass
class Account:
    """What has become of one experiment."""

    experiment: Experiment
    sighting: Sighting
    verdict: Verdict
    ids: Sequence[Callable[[], str]] = ()  # An id can change while more endpoints join its finding.

    @property
    def state(self) -> State:
        if self.ids or not self.verdict.reason:
            return "failed" if self.ids else "handled"
        return "untried" if self.verdict.reason in ("no_time", *_LEFT_OUT) else "unclear"

    @property
    def rank(self) -> tuple[bool, bool, bool, bool]:
        """The worst counts: failed, then in doubt, then handled. A control that was not tried says nothing."""
        reason = self.verdict.reason
        in_doubt = reason in ("unclear", "ignored") or self.verdict == UNPROVED
        return not self.ids, not in_doubt, reason is not None, reason in ("no_time", "implied", *_LEFT_OUT)


def _keys(experiment: Experiment) -> tuple[tuple[str, str], tuple[Occasion, str]]:
    """Of its cell, and of itself in that."""
    return (experiment.occasion.endpoint, experiment.column), (experiment.occasion, experiment.name)


class Results:
    def __init__(self, emit: Listener) -> None:
        self.pictures: dict[str, bytes] = {}  # by file name
        self._emit = emit
        self._grounds: dict[tuple[Occasion, str], Grounds] = {}
        self._cells: dict[tuple[str, str], dict[tuple[Occasion, str], Account]] = defaultdict(dict)
        self._names: dict[Occasion, set[str]] = defaultdict(set)

    def __len__(self) -> int:
        return len(self._cells)

    def names_for(self, occasion: Occasion) -> set[str]:
        return self._names[occasion]

    def enter(self, experiment: Experiment, sighting: Sighting, verdict: Verdict | None = None) -> None:
        self._names[experiment.occasion].add(experiment.name)
        key, own = _keys(experiment)
        cell = self._cells[key]
        if own not in cell or cell[own].verdict.reason in _LEFT_OUT:
            cell[own] = Account(experiment, sighting, verdict or NO_TIME)

    def forget(self, experiment: Experiment) -> None:
        key, own = _keys(experiment)
        self._cells[key].pop(own, None)
        if not self._cells[key]:
            del self._cells[key]

    def settle(
        self, experiment: Experiment, sighting: Sighting, verdict: Verdict, ids: Sequence[Callable[[], str]] = ()
    ) -> None:
        key, own = _keys(experiment)
        earlier = self._cells[key].get(own)
        if ids or not (earlier and earlier.ids):
            self._cells[key][own] = Account(experiment, sighting, verdict, ids)
        if verdict.reason != "no_time":
            self._emit(ExperimentFinished(result=self._result(key)))

    def keep_grounds(self, experiment: Experiment, judgement: Judgement, evidence: Evidence) -> None:
        self._grounds[_keys(experiment)[1]] = grounds_of(judgement, evidence, self.pictures)

    def grounds_for(self, result: ExperimentResult) -> tuple[Grounds, Sighting]:
        """Those of the experiment that decides the cell. One that had no trial has only its plan."""
        own, account = min(self._cells[result.endpoint, result.fault].items(), key=lambda each: each[1].rank)
        journey, faults = account.experiment.on(account.sighting.route.short)
        return self._grounds.get(own) or Grounds(journey, faults, journey[0].url or ""), account.sighting

    def by_occasion(self) -> dict[Occasion, dict[str, Account]]:
        found: dict[Occasion, dict[str, Account]] = defaultdict(dict)
        for (occasion, name), account in (each for cell in self._cells.values() for each in cell.items()):
            found[occasion][name] = account
        return found

    def all(self) -> list[ExperimentResult]:
        columns = {name: number for number, name in enumerate(COLUMNS)}
        return [self._result(key) for key in sorted(self._cells, key=lambda key: columns.get(key[1], -1))]

    def _unjudged_before(self, experiment: Experiment) -> list[str]:
        """Of the faults that it follows from. A doubt may come later, from a proof or from another control."""
        cells = {name: self._cells.get((experiment.occasion.endpoint, name)) for name in KINDS[experiment.name].follows}
        worst = {name: min(cell.values(), key=lambda each: each.rank) for name, cell in cells.items() if cell}
        return [name for name, account in worst.items() if account.verdict.reason and not account.ids]

    def _result(self, key: tuple[str, str]) -> ExperimentResult:
        outcomes = sorted(self._cells[key].values(), key=lambda each: each.rank)
        verdict, exchanges = outcomes[0].verdict, [each.sighting.exchange for each in outcomes]
        if verdict.reason == "implied" and (open_ones := self._unjudged_before(outcomes[0].experiment)):
            verdict = Verdict(f"it would show what {open_ones[0]} does, and that has no verdict", "implied")
        ids = list(dict.fromkeys(current() for each in outcomes for current in each.ids))
        unasked = [each.background or (each.kind == "script" and not each.own) for each in exchanges]
        return ExperimentResult(
            endpoint=key[0],
            fault=key[1],
            outcome="failed" if ids else "not_tried" if verdict.reason else "handled",
            anomaly_ids=ids,
            note=verdict.note,
            write=any(each.writes and not each.background for each in exchanges),
            reason=None if ids else verdict.reason,
            background=all(unasked),
            withheld=exchanges[0].withheld,
        )
