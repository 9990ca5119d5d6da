"""What holds of the judge whatever the app."""

from dataclasses import replace

from hypothesis import assume, given
from hypothesis import strategies as st

from abe.evidence.difference import Noise, without
from abe.evidence.screen import Screen
from abe.judge.answers import Holds
from abe.judge.cell import judge
from abe.judge.meaning import meaning_of
from tests.apps.catalogue import ON_A_BAD_NETWORK
from tests.logic.saved import outcome_of, saved, text, with_nodes

HARMLESS = ["Saved just now", "Ben is browsing this page", "3 new", "Tip: press ?", "12:30", "All done", "Loading…"]
WORDS = st.sampled_from(HARMLESS) | st.text("abcdefghijklmnopqrstuvwxyzäñя語 0123456789", min_size=1, max_size=30)
NOISE = st.lists(
    st.builds(
        text,
        WORDS,
        st.integers(1, 20),
        within=st.frozensets(st.sampled_from(["furniture", "floating", "row", "link"]), max_size=2),
        looks=st.frozensets(st.sampled_from(["green", "success", "small print"]), max_size=1),
    ),
    min_size=1,
    max_size=9,
)
TROUBLE = st.sampled_from(["Could not save", "Error", "Offline"]).map(
    lambda words: text(words, 99, looks=frozenset({"red"}))
)
ANSWERED = [name for name in ON_A_BAD_NETWORK if saved(name, "twin").broken and not saved(name, "twin").is_offline]


@given(st.sampled_from(ON_A_BAD_NETWORK), NOISE, st.booleans(), st.booleans())
def test_noise_never_turns_a_bug_into_handled(name, noise, from_the_start, in_the_healthy_half):
    assume(not any(meaning_of(node) == "trouble" for node in noise))
    evidence = saved(name, "bug")
    # Words of work during a wait are no noise: they are what mends it.
    assume(evidence.broken or not from_the_start or not any(meaning_of(node) == "work" for node in noise))
    for step in (evidence.step, *([evidence.healthy_step] if in_the_healthy_half else [])):
        first = 0 if from_the_start else -1
        step.screens[first:] = [with_nodes(screen, *noise) for screen in step.screens[first:]]
    assert outcome_of(evidence) != "handled"


@given(st.sampled_from(ANSWERED), st.sampled_from(["bug", "twin"]), NOISE, st.lists(TROUBLE, max_size=1))
def test_a_page_that_never_learned_of_a_failure_is_never_said_to_have_told_of_it(name, half, chatter, shown_anyway):
    """Such a page shows what it shows while the request is pending, however alarming that is."""
    assume(not any(meaning_of(node) == "trouble" for node in chatter))
    evidence = saved(name, half)
    assume(evidence.pending_screens)
    step, pending = evidence.step, evidence.pending
    waiting = with_nodes(evidence.pending_screens[0], *shown_anyway)
    pending.screens = [replace(waiting, at=pending.started)]
    step.screens, step.dialogs = [replace(with_nodes(waiting, *chatter), at=screen.at) for screen in step.screens], []
    step.waiting = []
    honest = judge(replace(evidence)).answers.get("honest")
    assert not (isinstance(honest, Holds) and honest.note.startswith(("it said", "it marked")))


@given(
    st.sampled_from(["comment_posted_twice", "refund_is_paid_twice", "retry_after_a_lost_answer_saves_twice"]),
    st.from_regex(r"/api/[a-z]{3,9}(/\*)?(/(add|update|search|settings))?", fullmatch=True),
    st.sampled_from([200, 201, 204]),
    st.none() | st.text(max_size=10),
    st.booleans(),
)
def test_a_repeated_create_with_no_key_is_never_handled(name, path, status, label, overwrote):
    evidence = saved(name, "bug")
    for trial in (evidence.faulted, evidence.healthy):
        for step in trial.observations:
            step.step, step.overwrote = step.step.model_copy(update={"label": label}), overwrote
            for exchange in (each for each in step.exchanges if each.writes):
                exchange.endpoint, exchange.status = f"POST {path}", exchange.status and status
        trial.journey = tuple(step.step for step in trial.observations)
    assert outcome_of(evidence) in ("failed", "unclear")


@given(NOISE, NOISE, st.randoms(use_true_random=False))
def test_a_difference_is_what_was_added_wherever_the_rest_has_moved(kept, added, chance):
    moved = [replace(node, key=node.key + 100) for node in chance.sample(kept, len(kept))]
    difference = Noise().difference(Screen(0, nodes=tuple(kept)), Screen(0, nodes=(*moved, *added)))
    assert (difference.removed, len(difference.added), without(difference.added, added)) == ([], len(added), [])
