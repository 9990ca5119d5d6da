"""Which pull request and which comment a job writes to, and what it takes for changed."""

import pytest

from abe.ci import action
from abe.ci.inputs import Inputs
from tests.ci.stand_in import found
from tests.kit import Answer, data
from tests.samples import result_of


def pull(number, sha="abc", label="o:cart", base="o/r", state="open"):
    return {
        "number": number,
        "state": state,
        "head": {"sha": sha, "label": label},
        "base": {"repo": {"full_name": base}},
    }


def finished_run(owner, branch="cart"):
    head = {"head_sha": "abc", "head_branch": branch, "head_repository": {"owner": {"login": owner}}}
    return {"workflow_run": head | {"pull_requests": [pull(99, base="stranger/r")]}}


def deployment(environment="Preview"):
    return {"deployment": {"sha": "abc", "environment": environment}, "deployment_status": {"state": "success"}}


@pytest.mark.parametrize(
    ("name", "event", "numbers"),
    [
        ("workflow_run", finished_run("o"), ["5"]),
        ("workflow_run", finished_run("fork"), ["6"]),
        ("workflow_run", finished_run("o", "main"), []),
        ("deployment_status", deployment(), ["5"]),
        ("push", {}, ["5"]),
        ("issue_comment", {"issue": {"number": 8, "pull_request": {}}}, ["8"]),
        ("issue_comment", {"issue": {"number": 8}}, []),
        ("schedule", {}, []),
    ],
)
def test_comment_goes_to_the_pull_request_that_was_tested(github, name, event, numbers):
    github.pulls += [
        pull(2, state="closed"),
        pull(3, sha="later"),
        pull(4, base="other/r"),
        pull(5),
        pull(6, label="fork:cart"),
    ]
    github.happen(name, event)
    github.publish(found(), GITHUB_SHA="abc" if name == "push" else "of-main")
    posts = [call for call in github.app.calls if call.startswith("POST /repos")]
    assert [call.split("/")[-2] for call in posts] == numbers
    assert not any("of-main" in call for call in github.app.calls)


def call(github, result, run, job, url, attempt=1):
    job = {"GITHUB_RUN_ID": str(run), "GITHUB_RUN_ATTEMPT": str(attempt), "INPUT_JOB-ID": str(job)}
    github.publish(result, INPUT_URL=url, INPUT_UPLOAD_ARTIFACT="false", **job)
    return [comment["body"].partition("ABE: ")[2][:6] for comment in github.comments]


@pytest.mark.parametrize(
    ("shop", "blog"),
    [
        ("http://shop:3000", "http://blog:3000"),
        ("http://app:3000", "http://app:3000"),
        ("https://a.test", "https://b.test"),
    ],
)
def test_calls_of_one_reusable_workflow_keep_their_own_comments(github, shop, blog):
    call(github, found(), 1, 11, shop)
    assert call(github, result_of([]), 1, 12, blog) == ["Failed"]
    call(github, found(), 2, 21, shop)
    assert call(github, found(), 2, 22, blog) == ["Failed", "Failed"]
    call(github, result_of([]), 3, 32, blog)
    assert sorted(call(github, found(), 3, 31, shop)) == ["Failed", "Passed"]
    if shop != blog:
        assert call(github, result_of([]), 3, 33, blog, attempt=2) == ["Failed", "Passed"]


def test_clean_call_leaves_the_earlier_verdict_on_another_service(github):
    call(github, found(), 1, 11, "http://shop:3000")
    assert call(github, result_of([]), 2, 22, "http://blog:3000") == ["Failed"]


def test_preview_keeps_one_comment_for_each_environment_though_its_address_changes(github):
    github.pulls.append(pull(5))
    github.happen("deployment_status", deployment("Preview of the shop"))
    call(github, found(), 1, 11, "https://first.test")
    assert call(github, result_of([]), 2, 21, "https://second.test") == ["Passed"]
    github.happen("deployment_status", deployment("Preview of the blog"))
    assert call(github, found(), 3, 31, "https://third.test") == ["Passed", "Failed"]


def test_comment_of_an_earlier_release_is_taken_over(github):
    github.comments.append(
        {"id": 0, "user": {"type": "Bot"}, "html_url": "", "body": "<!-- abe:06cde873da13 -->\n## ABE: Failed"}
    )
    assert call(github, result_of([]), 1, 11, "http://app:3000") == ["Passed"]


@pytest.fixture
def settings_for(github, monkeypatch):
    monkeypatch.chdir(github.folder)
    monkeypatch.setattr(action, "run_in_terminal", lambda settings, _: settings)

    def settings(**given):
        named = {
            f"INPUT_{name.upper()}": value for name, value in {"url": "http://app", "sweep": "true", **given}.items()
        }
        return action.work(Inputs(github.environment | named))

    return settings


def test_inputs_reach_the_settings(github, settings_for):
    (github.folder / "abe.yml").write_text("journeys: [{steps: [{click: a}]}]\nchanged: {only: true}")
    given = {
        "min_coverage": "80%",
        "fault": "503, drop\n- delay",
        "changed": "a b.ts\nc.ts",
        "changed_since": "origin/main",
    }
    settings = settings_for(**given, trace="one/*.zip\ntwo.zip", recording="flow.json")
    assert (settings.min_coverage, settings.network_chaos.faults) == (80, ["503", "drop", "delay"])
    assert settings.changed.model_dump() == {"files": ["a b.ts", "c.ts"], "since": "origin/main", "only": True}
    assert [each.trace or each.recording for each in settings.journeys] == [None, "one/*.zip", "two.zip", "flow.json"]
    assert github.app.calls == set()


def test_files_of_the_pull_request_count_as_changed(github, settings_for):
    github.files += [{"filename": f"src/{number}.ts"} for number in range(250)]
    changed = settings_for(only_changed="true").changed
    assert (changed.files, changed.only) == ([file["filename"] for file in github.files], True)
    assert settings_for().changed.only is False


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (Answer("", 403), "pull-requests: read"),
        (data({"message": "?"}), "not as documented"),
        (data([{"filename": "a.ts"}] * 3000), "first 3000"),
        (data([]), "No pull request names"),
    ],
)
def test_unknown_change_means_a_full_sweep(github, settings_for, capsys, answer, cause):
    github.app.routes["GET /repos/o/r/pulls/5/files"] = answer
    settings = settings_for(only_changed="true")
    assert settings.changed is None
    assert cause in settings.warnings[0]
    assert capsys.readouterr().out.startswith("::warning::")
