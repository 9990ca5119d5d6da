"""What a merge makes of the shards' findings, experiments and generated tests."""

from abe.model.report import Bundle
from abe.model.summary import Changes, Share
from abe.report.folder import ReportFolder
from abe.report.merging import merge_shards
from tests.pages.made_up import experiment
from tests.samples import report_saying, result_of


def merged(tmp_path, *shards):
    for number, result in enumerate(shards, 1):
        result.summary.shard, folder = f"{number}/{len(shards)}", ReportFolder(tmp_path / str(number))
        for report in result.reports:
            folder.write(Bundle(report, b"", ""), {"repro.spec.ts": f"// {report.anomaly.id} of shard {number}"})
        folder.finish(result)
    return merge_shards(sorted(tmp_path.iterdir()), tmp_path / "all", None).summary


def shard(experiments, reports=(), **more):
    result = result_of(list(reports), **more)
    result.summary.experiments = experiments
    return result


def test_one_broken_screen_is_one_finding_with_the_worse_shards_tests(tmp_path):
    cart, prices, other = (report_saying("Blank", number) for number in (1, 2, 3))
    cart.anomaly.endpoints, prices.anomaly.endpoints = ["GET /cart"], ["GET /prices"]
    cart.reproduction.screen_signature = prices.reproduction.screen_signature = "blank"
    prices.anomaly.severity = "high"
    summary = merged(
        tmp_path,
        shard([experiment("GET /cart", "503", "failed", cart.anomaly.id)], [cart]),
        shard([experiment("GET /prices", "503", "failed", prices.anomaly.id)], [prices, other]),
    )
    joined, apart = summary.anomalies
    assert (joined.id, joined.aliases, apart.id) == (cart.anomaly.id, [prices.anomaly.id], other.anomaly.id)
    assert (joined.severity, joined.endpoints) == ("high", ["GET /cart", "GET /prices"])
    assert [each.anomaly_ids for each in summary.experiments] == [[joined.id]] * 2
    tests = {path.name: path.read_text() for path in (tmp_path / "all" / "reports" / joined.id).glob("*repro*")}
    assert tests == {"repro.spec.ts": f"// {joined.id} of shard 2"}


def test_coverage_is_that_of_the_whole_run(tmp_path):
    first = shard([experiment("POST /a", "503", "not_tried", reason="no_time")], min_coverage=60)
    first.summary.problem = first.summary.coverage_problem
    first.summary.changes = Changes(not_exercised=["a.ts", "b.ts"])
    theirs = experiment("POST /a", "503", "not_tried", reason="other_shard")
    own = [experiment("POST /b", "503", "handled"), experiment("GET /c", "503", "handled")]
    summary = merged(tmp_path, first, shard([theirs, *own], min_coverage=60, changes=Changes(exercised=["b.ts"])))
    assert (summary.coverage.writes, summary.coverage.reads) == (Share(seen=2, judged=1), Share(seen=1, judged=1))
    assert (summary.exit_code, len(summary.experiments)) == (0, 3)
    assert summary.changes == Changes(exercised=["b.ts"], not_exercised=["a.ts"])


def test_an_experiment_that_no_shard_ran_counts_against_the_coverage(tmp_path):
    first = [experiment("GET /a", "503", "handled"), experiment("POST /b", "503", "not_tried", reason="other_shard")]
    summary = merged(tmp_path, shard(first, min_coverage=80), shard([experiment("GET /a", "drop", "handled")]))
    assert (summary.writes_left, summary.exit_code) == (["POST /b"], 3)
    assert "minCoverage" in summary.problem
