"""The grid's cells: their notes and their files."""

import io
import random

from PIL import Image

from abe.evidence.observations import Exchange
from abe.experiments.plan import Experiment
from abe.experiments.results import NOT_AGAIN, Results
from abe.explore.routes import Route
from abe.explore.sightings import Occasion, Sighting
from abe.faults import COLUMNS, KINDS, meaning_of
from abe.judge.cell import Verdict
from abe.model.small_pictures import small_picture
from abe.report.merging import merge_shards
from tests.pages.made_up import write_run
from tests.samples import result_of, write_out


def test_an_implied_cell_claims_no_verdict_that_its_neighbour_lacks():
    results, occasion = Results(lambda _: None), Occasion("GET /loans", "load")
    sighting = Sighting(Exchange("http://a/loans", "GET", "fetch", "GET /loans", 0), Route())

    def note_after(name, verdict):
        results.settle(Experiment(occasion, name, ()), sighting, verdict)
        return next((each.note for each in results.all() if each.fault == "timeout"), None)

    note_after("delay", Verdict("it showed a loader"))
    note_after("drop", Verdict("it said so"))
    assert "each of those has its verdict" in note_after(
        "timeout", Verdict(KINDS["timeout"].is_implied(False), "implied")
    )
    assert note_after("drop", NOT_AGAIN) == "it would show what drop does, and that has no verdict"


def test_every_column_is_explained():
    assert all(meaning_of(each).endswith(".") for each in (*COLUMNS, "slow-3g", "together"))


def test_500_cells_of_the_busiest_screens_stay_under_30_megabytes():
    noise, content = random.Random(1).randbytes(1280 * 720 * 3), io.BytesIO()
    Image.frombytes("RGB", (1280, 720), noise).save(content, "BMP")
    assert len(small_picture(content.getvalue())) * 3 * 500 < 28_000_000


def test_a_merge_keeps_the_evidence_and_the_next_run_removes_only_that(tmp_path):
    write_run(tmp_path / "shard", endpoints=0)
    merged = merge_shards([tmp_path / "shard"], tmp_path / "all", None)
    cells = tmp_path / "all" / "reports" / "cells"
    (path,) = {each.evidence for each in merged.summary.experiments if each.endpoint == "GET /api/ping"}
    assert (cells.parent / path).is_file()
    assert {each.name for each in cells.iterdir()} == {
        each.name for each in (tmp_path / "shard/reports/cells").iterdir()
    }
    (cells / "notes.txt").touch()
    write_out(result_of([]), tmp_path / "all")
    assert [each.name for each in cells.iterdir()] == ["notes.txt"]
