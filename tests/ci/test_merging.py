"""Shards that must not add up to a pass."""

import pytest

from abe.ci import action
from abe.ci.inputs import Inputs
from abe.model.errors import UsageError
from abe.model.summary import ExperimentResult
from abe.report.merging import merge_shards
from tests.samples import report_saying, result_of, write_out


def test_shards_with_different_thresholds_need_one_for_the_merge(tmp_path):
    lenient, strict = result_of([], shard="1/2"), result_of([report_saying("A bug")], shard="2/2")
    lenient.summary.fail_on = "never"
    folders = [write_out(lenient, tmp_path / "first"), write_out(strict, tmp_path / "second")]
    with pytest.raises(UsageError, match="differ in failOn"):
        merge_shards(folders, tmp_path / "all", None)
    assert merge_shards(folders, tmp_path / "all", "low").summary.exit_code == 1


def test_shard_that_never_reached_the_app_gives_no_verdict(tmp_path):
    (tmp_path / "second" / "logs").mkdir(parents=True)
    folders = [write_out(result_of([], shard="1/2"), tmp_path / "first"), tmp_path / "second"]
    with pytest.raises(UsageError, match="reached the app"):
        merge_shards(folders, tmp_path / "all", None)


@pytest.mark.parametrize(("wanted", "exit_code"), [("", 0), ("50", 0), ("80%", 3), ("most", 2)])
def test_merge_step_takes_its_own_min_coverage(tmp_path, wanted, exit_code):
    shard = result_of([], shard="1/1")
    shard.summary.experiments.append(ExperimentResult(endpoint="GET /api/news", fault="503", outcome="not_tried"))
    given = {"MERGE": write_out(shard, tmp_path / "shard"), "MIN-COVERAGE": wanted, "OUTPUT-DIR": tmp_path / "all"}
    result = action.work(Inputs({f"INPUT_{name}": str(value) for name, value in given.items()}))
    assert result.summary.exit_code == exit_code
