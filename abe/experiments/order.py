"""The order of all work but the walk.

Proofs go first, the gravest first. Then come the faults that the settings name, and then one verdict for each endpoint.
Further faults come last, the likeliest to find a bug first. Among equals, a write goes before a read.
"""

from abe.experiments.queue import Priority, Tier
from abe.explore.sightings import Sighting
from abe.faults.kind import Kind
from abe.model.anomalies import FailOn, Finding, reaches
from abe.model.stored_map import State

# Places among the further faults, whose kinds have their own from 0 to 12.
_BACKGROUND = 2  # A poll or a beacon gets its first verdict after the likeliest faults of what people ask for.
_SECOND_OPINION = 4  # is added for another way to a read whose cell is taken, and for a request that has shown a bug
_OF_THE_TEAM = -2  # is added for the team's own journeys, and for changed code
_OF_A_READ = 4  # is added to a proof that fails no build, so that it follows those of all writes
_LOW_PROOF = -0.5
_TRIED_BEFORE = 25  # is added in an update, which puts it after all others
_FAILED_BEFORE: Priority = (Tier.FIRST_VERDICT, 2, False)
SEARCH_FOR_POLLS: Priority = (Tier.FURTHER, 3.5, True)
SHRINKING: Priority = (Tier.FURTHER, 4.5, False)


def is_worth_ending_the_walk(priority: Priority) -> bool:
    """Exploring stops early to make room for it."""
    return priority <= (Tier.FURTHER, 3, True)


def is_worth_more_than_new_saves(priority: Priority) -> bool:
    """Proofs and named faults are, and so are a first verdict and a second click for each save that is known."""
    tier, _, reads = priority
    return tier < Tier.FIRST_VERDICT or (not reads and priority <= (Tier.FURTHER, 1, False))


def gives_a_first_verdict(priority: Priority) -> bool:
    return priority < _FAILED_BEFORE


def given_the_map(priority: Priority, state: State | None, *, is_an_update: bool) -> Priority:
    """A plain run soon repeats what has failed, to give the same findings. An update first tries what is untried."""
    tier, place, reads = priority
    if is_an_update and state not in (None, "untried"):
        return Tier.FURTHER, _TRIED_BEFORE + (place if tier == Tier.FURTHER else -1), reads
    if state != "failed":
        return priority
    # Its proof mostly waits, so the sooner it starts, the more of it runs beside other work.
    return (tier, place - 0.5, reads) if tier == Tier.FIRST_VERDICT else min(priority, (*_FAILED_BEFORE[:2], reads))


def of_a_proof(finding: Finding, fail_on: FailOn, writes: bool, *, is_owed: bool = False) -> Priority:
    """Every endpoint gets its verdict before a low finding is proved that fails no build, unless it `is_owed`.

    A plain run owes the map's verdicts, and a proof mostly waits, so it is best begun beside other work.
    """
    if reaches(finding.severity, fail_on):
        return Tier.PROOF, finding.rank[0], not writes
    if finding.severity == "low":
        return (Tier.FIRST_VERDICT, 0, not writes) if is_owed else (Tier.FURTHER, _LOW_PROOF, not writes)
    return Tier.PROOF, finding.rank[0] + _OF_A_READ * (not writes), not writes


def of_a_named_fault(*, is_a_page: bool, is_the_first: bool, is_combined: bool, writes: bool) -> Priority:
    """The first page's load, then what people do, and then further pages and all the faults together."""
    return Tier.NAMED, 0 if is_a_page and is_the_first else 1 + is_a_page + is_combined, not writes


def of_a_fault(kind: Kind, sighting: Sighting, *, is_first: bool, is_second_opinion: bool) -> Priority:
    """It `is_first` if it is to give its endpoint, or a Save button, the first verdict."""
    exchange, is_preferred = sighting.exchange, sighting.team is not None or sighting.in_focus
    reads = not exchange.writes
    if is_first and not exchange.background:
        return Tier.FIRST_VERDICT, not is_preferred, reads or exchange.may_be_a_read
    place = (
        kind.order[reads]
        + _BACKGROUND * (exchange.background or exchange.may_be_a_read)
        + _SECOND_OPINION * is_second_opinion
    )
    return Tier.FURTHER, place + _OF_THE_TEAM * is_preferred, reads
