"""Evidence that a real browser gathered from the test apps, and ways to tamper with it."""

from dataclasses import replace
from functools import cache

from abe.evidence.screen import Node
from abe.gather.saving import load
from abe.judge.cell import judge
from tests.kit import ROOT


@cache
def _text(name, half):
    return (ROOT / "tests" / "trials" / f"{name}.{half}.json").read_text()


def saved(name, half):
    return load(_text(name, half))


def types_in(evidence):
    """Evidence remembers what it has worked out, so a copy is judged."""
    return [each.type for each in judge(replace(evidence)).findings]


def outcome_of(evidence):
    return judge(replace(evidence)).outcome


def text(words, key=1, **more):
    return Node(key, "text", words, block=key, box=(0, 0, 200, 20), **more)


def with_nodes(screen, *nodes):
    return replace(screen, nodes=(*screen.nodes, *nodes))


def end_with(evidence, *nodes):
    evidence.step.screens[-1] = with_nodes(evidence.final, *nodes)
    return evidence
