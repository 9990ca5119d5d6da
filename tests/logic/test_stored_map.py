"""The map as a file, its split among shards, and what a run makes of it, without a browser."""

import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from abe.evidence.observations import Exchange
from abe.experiments import order
from abe.experiments.plan import Experiment
from abe.experiments.queue import Tier
from abe.experiments.results import NO_TIME, Results
from abe.explore.app_map import AppMap
from abe.explore.memory import Memory
from abe.explore.routes import Route
from abe.explore.sharing import split
from abe.explore.sightings import Occasion, Sighting
from abe.judge.cell import Verdict
from abe.model.errors import UsageError
from abe.model.steps import Step
from abe.model.stored_map import MOST_STEPS, Sent, StoredMap, Way
from abe.model.summary import ExperimentResult, endpoints_judged
from abe.remembering.comparing import compare, unjudged
from abe.report.reading import read_map
from tests.kit import abe

LEND = "PUT /books/*"


def way(number, url="/", **more):
    return {"id": f"{number:08}", "steps": [{"action_type": "navigate", "url": url}], **more}


def map_of(*ways):
    return StoredMap.model_validate({"version": 1, "ways": ways})


@given(st.text(), st.text())
def test_any_text_of_a_page_comes_back_from_the_file_as_it_was(label, endpoint):
    stored = map_of(way(1, sends={endpoint: {"handled": [label]}}))
    stored.ways[0].steps.append(Step(action_type="click", selector="a", label=label))
    assert StoredMap.model_validate(json.loads(stored.as_text())).model_dump() == stored.model_dump()
    assert stored.as_text().count("\n") == 15


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ('{"version": 1,\n<<<<<<< HEAD\n', "line 2: not valid JSON"),
        ({"version": 2, "ways": []}, "upgrade ABE"),
        ({"version": 1}, "ways: Field required"),
        ([way(1, "https://elsewhere.test/")], "must navigate to a path of the app"),
        ([way(1, "javascript:alert(1)")], "must navigate to a path of the app"),
        ([way(1), way(1)], "the same id"),
        ([way(1, "/{{00000002.id1}}")], "00000002, which is missing"),
        ([way(1, "/{{00000002.id1}}"), way(2, "/{{00000001.id1}}")], "needs its own record"),
        ([way(0), *(way(each + 1, f"/{{{{{each:08}.id1}}}}") for each in range(2000))], "more than 12 records"),
        ([{"id": "0" * 8, "steps": way(1)["steps"] * (MOST_STEPS + 1)}], "at most 100 items"),
        ([{"id": "0" * 8, "steps": [{"action_type": "click", "selector": "a"}]}], "first step must be"),
        ([{}] * 500_000, "more than 400,000 values"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_broken_map_is_refused_with_its_cause(content, said, tmp_path):
    content = {"version": 1, "ways": content} if isinstance(content, list) else content
    (tmp_path / "abe-map.json").write_text(content if isinstance(content, str) else json.dumps(content))
    with pytest.raises(UsageError, match=said):
        read_map(tmp_path / "abe-map.json")


def test_a_broken_map_is_exit_2_and_an_update_leaves_it_alone(tmp_path):
    (tmp_path / "abe-map.json").write_text("{")
    done = abe("run", "http://127.0.0.1:9", "--update-map", cwd=tmp_path)
    assert (done.returncode, (tmp_path / "abe-map.json").read_text()) == (2, "{")
    assert "delete it and run with --update-map" in done.stderr


@given(st.lists(st.tuples(st.integers(0, 5), st.sets(st.integers(0, 30), max_size=3)), max_size=40), st.integers(1, 5))
def test_each_way_and_endpoint_has_one_shard_which_goes_a_way_to_it(listed, shards):
    ways = [
        Way(**way(number, f"/{page}", sends={f"GET /{each}": Sent(handled=["503"]) for each in endpoints}))
        for number, (page, endpoints) in enumerate(listed)
    ]
    of_ways, of_endpoints = split(ways, shards)
    assert of_ways.keys() == {each.id for each in ways} and set(of_ways.values()) <= set(range(1, shards + 1))
    for endpoint in (name for each in ways for name in each.sends):
        assert of_endpoints[endpoint] in {of_ways[each.id] for each in ways if endpoint in each.sends}


@pytest.mark.parametrize("pages", [1, 40])
def test_shards_get_equal_parts_also_of_an_app_with_one_page(pages):
    ways = [Way(**way(each, f"/{each % pages}", sends={f"GET /{each}": Sent(handled=["503"])})) for each in range(200)]
    assert [list(split(ways, 4)[1].values()).count(each) for each in (1, 2, 3, 4)] == [50] * 4


def met(memory, endpoint=LEND, **about):
    exchange = Exchange("http://a/books/3", "PUT", "fetch", endpoint, 0, writes=True, status=200)
    return memory.place(Occasion(endpoint, "write"), Sighting(exchange, Route(names=frozenset({"today"})), **about))


def test_failures_of_one_fault_are_spread_over_the_shards():
    faults = ["503", "delay"] * 4
    ways = [
        Way(id=f"{number:08x}", steps=[Step.navigate(f"/{number}")], sends={f"GET /{number}": Sent(failed=[fault])})
        for number, fault in enumerate(faults)
    ]
    shards = split(ways, 4)[0]
    assert len({(shards[way.id], fault) for way, fault in zip(ways, faults, strict=True)}) == 8


def test_each_way_to_a_request_is_faulted_also_where_two_do_the_same_job():
    memory = Memory(map_of(*(way(number, sends={LEND: {"handled": ["503"]}}) for number in (1, 2))), explores_all=False)
    first, second, again = (met(memory, way=f"{number:08}")[0] for number in (1, 2, 1))
    assert first == again != second


def test_a_known_request_is_faulted_only_on_its_own_way_and_under_its_old_name():
    memory = Memory(map_of(way(1, sends={LEND: {}}, names=["dune"]), way(2)), explores_all=False)
    occasion, sighting = met(memory, "PUT /books/emma", way="00000001")
    assert (occasion.endpoint, sighting.standing, sighting.route.names) == (LEND, "pinned", {"dune"})
    assert [met(memory, **each)[1].standing for each in ({"way": "00000002"}, {"in_passing": True}, {})] == [
        "incidental",
        "incidental",
        "free",
    ]
    assert met(memory, "PUT /shelves/*", in_passing=True)[1].standing == "free"


@pytest.mark.parametrize(
    ("before", "now", "told"),
    [
        ("handled", "failed", "regressions"),
        ("failed", "handled", "fixed"),
        ("handled", "no_time", "unchecked"),
        ("untried", "failed", None),
        ("unclear", "failed", None),
        ("failed", "failed", None),
        ("failed", "unclear", None),
    ],
)
def test_only_two_verdicts_on_one_way_make_a_regression_or_a_fix(before, now, told):
    memory = Memory(map_of(way(1, sends={LEND: {before: ["503"]}})), explores_all=False)
    (occasion, sighting), results = met(memory, way="00000001"), Results(lambda _: None)
    verdict = {"no_time": NO_TIME, "unclear": Verdict("", "unclear")}.get(now, Verdict(""))
    results.settle(Experiment(occasion, "503", ()), sighting, verdict, [lambda: "anom_1"] * (now == "failed"))
    since = compare(AppMap(None, memory=memory), results, [], ["503"])
    assert [name for name, value in since if value] == [told] * bool(told)
    assert unjudged(memory, results.all(), []) == [LEND] * (now == "no_time")


def test_a_write_that_no_update_has_got_to_counts_as_one_without_a_verdict():
    cell = ExperimentResult(endpoint=LEND, fault="503", outcome="not_tried", reason="unmapped", write=True)
    assert endpoints_judged([cell], write=True) == {LEND: False}


def test_a_write_that_the_server_now_refuses_has_not_been_reached():
    memory = Memory(map_of(way(1, sends={LEND: {"write": True}})), explores_all=False)
    app_map, (_, sighting) = AppMap(None, memory=memory), met(memory)
    refused = replace(sighting, exchange=replace(sighting.exchange, status=422), way="00000001")
    placed = memory.place(Occasion(LEND, "write"), refused)
    memory.learn(*placed, was_kept=app_map.sightings.keep(*placed))
    memory.end(memory.ways["00000001"], "done", {"/books"})
    assert compare(app_map, Results(lambda _: None), [], ["503"]).lost_writes == [LEND]


def test_a_plain_run_repeats_old_failures_early_and_an_update_tries_the_untried_first():
    def turns(is_an_update):
        states = ["handled", "failed", "untried"]
        return sorted(
            states, key=lambda each: order.given_the_map((Tier.FURTHER, 5, False), each, is_an_update=is_an_update)
        )

    assert (turns(False)[0], turns(True)[0]) == ("failed", "untried")
