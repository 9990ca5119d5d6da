"""The grid of endpoints by faults, on the results page and in the form."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from abe.faults import meaning_of
from abe.model.cells import cell_id
from abe.model.summary import ExperimentResult, endpoints_judged
from abe.report.templating import templates

# Worst first: the mark and the words of each outcome.
OUTCOMES = {"failed": ("✕", "Failed"), "handled": ("✓", "Handled"), "not_tried": ("?", "No verdict")}
# For an experiment that has no note of its own.
_REASONS = {
    "no_time": "the time ran out first",
    "unreachable": "the steps that send this request could not be repeated",
    "not_sent": "the page did not send this request again",
    "unclear": "what the page did could not be judged",
    "unsafe": "the safety rules forbid this request",
    "implied": "the result follows from another experiment",
    "unmapped": "it is left to the next update of the map",
    "other_shard": "it belongs to another shard",
    "unchanged": "the changed files do not touch it",
    "not_chosen": "the run was for other endpoints",
    "ignored": "an ignore rule drops what it found",
}


def note_of(experiment: ExperimentResult) -> str:
    """A sentence, or nothing."""
    note = experiment.note or _REASONS.get(experiment.reason or "", "")
    return note and note[0].upper() + note[1:].removesuffix(".") + "." * (
        not note.removesuffix(".").endswith((".”", "!”", "?”"))
    )


def cell_title(endpoint: str | None, fault: str) -> str:
    return f"{endpoint} · {fault}" if endpoint else fault


@dataclass
class Cell:
    endpoint: str
    fault: str
    experiments: list[ExperimentResult] = field(default_factory=list)  # worst first

    @cached_property
    def id(self) -> str:
        return cell_id(self.endpoint, self.fault)

    @property
    def key(self) -> str:
        return self.id.removeprefix("cell_")

    @property
    def has_evidence(self) -> bool:
        return any(each.evidence for each in self.experiments)

    @property
    def title(self) -> str:
        return cell_title(self.endpoint, self.fault)

    @property
    def counts(self) -> Counter[str]:
        return Counter(each.outcome for each in self.experiments)

    @property
    def anomaly_ids(self) -> list[str]:
        failed = (each for each in self.experiments if each.outcome == "failed")
        return list(dict.fromkeys(anomaly_id for each in failed for anomaly_id in each.anomaly_ids))

    @property
    def words(self) -> str:
        said = Counter((OUTCOMES[each.outcome][1], note_of(each)) for each in self.experiments)
        return "\n".join(
            f"{outcome}{f' ({times} experiments)' if times > 1 else ''}. {note}".strip()
            for (outcome, note), times in said.items()
        )

    def notes_on(self, anomaly_id: str) -> list[str]:
        notes = (note_of(each) for each in self.experiments if anomaly_id in each.anomaly_ids)
        return list(dict.fromkeys(filter(None, notes)))


class Grid:
    def __init__(self, experiments: Sequence[ExperimentResult], seen: Iterable[str] = ()) -> None:
        self.faults = list(dict.fromkeys(each.fault for each in experiments))
        self.counts = Counter(each.outcome for each in experiments)
        self.rows: dict[str, dict[str, Cell]] = {}
        for each in sorted(experiments, key=lambda each: (list(OUTCOMES).index(each.outcome), each.endpoint)):
            row = self.rows.setdefault(each.endpoint, {})
            row.setdefault(each.fault, Cell(each.endpoint, each.fault)).experiments.append(each)
        # The first two groups are the endpoints that the run's coverage counts.
        writes, reads = (endpoints_judged(experiments, write=write) for write in (True, False))
        others = [endpoint for endpoint in self.rows if endpoint not in writes and endpoint not in reads]
        background = {each.endpoint for each in experiments if each.background}
        self.groups = {
            "Writes": [endpoint for endpoint in self.rows if endpoint in writes],
            "Reads": [endpoint for endpoint in self.rows if endpoint in reads],
            "Background traffic": [endpoint for endpoint in others if endpoint in background],
            "Left to another run": [endpoint for endpoint in others if endpoint not in background],
            "No fault planned": [endpoint for endpoint in seen if endpoint not in self.rows],
        }

    @property
    def size(self) -> int:
        return sum(map(len, self.groups.values()))

    def cells(self) -> Iterator[Cell]:
        return (row[fault] for row in self.rows.values() for fault in self.faults if fault in row)

    def render(self, results_page: str | None) -> str:
        """Cells link to `results_page`. While there is none yet, a failed one links to a page of its finding alone."""
        template = templates().get_template("grid.html")
        return template.render(grid=self, outcomes=OUTCOMES, results_page=results_page, meaning_of=meaning_of)
