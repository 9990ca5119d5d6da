"""The artifact against Azurite, and the comment against a stand-in for GitHub."""

import base64
import hashlib
import hmac
import io
import json
import os
import re
import signal
import subprocess
import sys
import zipfile
from urllib.parse import urlencode

import httpx
import pytest
import yaml
from markdown_it import MarkdownIt

from abe.ci import action, artifact, inputs, runner
from abe.ci.http import Caller
from abe.config.settings import Settings
from tests.kit import ROOT, Answer, data, page
from tests.samples import HOSTILE, report_saying, result_of, tool, write_out

CLAIMS = base64.urlsafe_b64encode(b'{"scp": "Other Actions.Results:run:job"}').decode().rstrip("=")
RUNTIME_TOKEN = f"head.{CLAIMS}.signature"


class GitHub:
    def __init__(self, serve, tmp_path):
        self.comments, self.troubles, self.names, self.pauses, self.folder = [], [], [], [], tmp_path
        routes = {"GET /user": data({}, 403), "* /repos/o/r/issues/*": self.comment, "POST /twirp/*": self.artifact}
        self.app = serve(routes | {"PUT /blob": Answer()})
        self.upload_url = f"{self.app.url}/blob?sig=signed-secret"
        (tmp_path / "event.json").write_text('{"pull_request": {"number": 5}}')
        self.environment = {
            "GITHUB_ACTIONS": "true",
            "GITHUB_API_URL": self.app.url,
            "GITHUB_REPOSITORY": "o/r",
            "GITHUB_EVENT_PATH": str(tmp_path / "event.json"),
            "GITHUB_OUTPUT": str(tmp_path / "outputs"),
            "GITHUB_STEP_SUMMARY": str(tmp_path / "step.md"),
            "ACTIONS_RESULTS_URL": self.app.url,
            "ACTIONS_RUNTIME_TOKEN": RUNTIME_TOKEN,
            "INPUT_GITHUB-TOKEN": "workflow-token",
            "INPUT_OUTPUT-DIR": str(tmp_path / "out"),
        }

    def comment(self, asked):
        if asked.method == "GET":
            number = int(asked.query.get("page", 1))
            answer = data(self.comments[number * 100 - 100 : number * 100])
            if len(self.comments) > number * 100:
                answer.headers["Link"] = f'<{self.app.url}{asked.path}?page={number + 1}>; rel="next"'
            return answer
        trouble = self.troubles.pop(0) if self.troubles else None
        if trouble and trouble.status != 504:  # A gateway can time out after the comment is stored.
            return trouble
        if asked.method == "POST":
            self.comments.append({"id": len(self.comments), "user": {"type": "Bot"}, "html_url": "https://link"})
        stored = self.comments[-1 if asked.method == "POST" else int(asked.path.split("/")[-1])]
        stored.update(json.loads(asked.body))
        return trouble or data(stored)

    def artifact(self, asked):
        fields = json.loads(asked.body)
        if asked.path.endswith("FinalizeArtifact"):
            self.finalized = fields
            return data({"ok": True, "artifact_id": "77"})
        if fields["name"] in self.names:
            return data({}, 409)
        self.names.append(fields["name"])
        return data({"ok": True, "signedUploadUrl": self.upload_url})

    def publish(self, result, **changes):
        write_out(result, self.folder / "out")
        action.publish(result, inputs.Inputs(self.environment | changes), Caller(90, self.pauses.append))


@pytest.fixture
def github(serve, tmp_path):
    return GitHub(serve, tmp_path)


def found(text="A bug"):
    return result_of([report_saying(text)])


def test_one_comment_is_kept_up_to_date_among_many(github):
    github.publish(result_of([]))
    assert github.comments == []
    github.publish(found())
    forged = {"user": {"type": "User"}, "body": github.comments[0]["body"]}
    github.comments[:] = [{**forged, "id": number} for number in range(150)] + [{**github.comments[0], "id": 150}]
    github.publish(result_of([], problem="The app died"))
    assert "could not finish" in github.comments[150]["body"]
    github.publish(result_of([]))
    assert len(github.comments) == 151
    assert "Passed" in github.comments[150]["body"]
    assert "Failed" in github.comments[0]["body"]
    assert github.names[:3] == ["abe-reports", "abe-reports-2", "abe-reports-3"]


def test_passing_trouble_is_retried_without_a_second_comment(github):
    github.troubles += [Answer("", 429, headers={"Retry-After": "7"}), Answer("", 502), Answer("", 504)]
    github.publish(found())
    assert (github.pauses, len(github.comments)) == ([7, 2, 4], 1)


def test_rate_limit_without_headers_is_waited_out(github):
    github.troubles.append(data({"message": "You have exceeded a secondary rate limit."}, 403))
    github.publish(found())
    assert (github.pauses, len(github.comments)) == ([60], 1)


def test_clean_job_of_a_matrix_leaves_the_verdict_of_another(github):
    github.publish(found(), **{"INPUT_COMMENT-KEY": '{"app": "shop"}'})
    github.publish(result_of([]), **{"INPUT_COMMENT-KEY": '{"app": "blog"}'})
    assert ["Failed" in comment["body"] for comment in github.comments] == [True]


def test_shard_from_the_settings_file_names_the_artifact(github):
    github.publish(result_of([report_saying("A bug")], shard="2/4"))
    assert (github.names, github.comments) == (["abe-reports-shard-2"], [])


def test_crash_replaces_the_earlier_verdict(github, monkeypatch, capsys):
    def crash(*_):
        raise ValueError("\n::error::forged")

    github.publish(found())
    monkeypatch.setattr(os, "environ", github.environment | {"INPUT_URL": github.app.url})
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    monkeypatch.setattr(action, "run_in_terminal", crash)
    monkeypatch.chdir(github.folder)
    assert action.main() == 3
    assert "could not finish" in github.comments[0]["body"]
    assert "\n::error::forged" not in capsys.readouterr().err


@pytest.mark.parametrize(
    ("troubles", "changes", "remedy"),
    [
        ([Answer("", 403)], {}, "pull-requests: write"),
        ([Answer("", 500)] * 5, {}, "again later"),
        ([], {"INPUT_GITHUB-TOKEN": ""}, "github-token"),
        ([], {"ACTIONS_RUNTIME_TOKEN": ""}, "actions/upload-artifact"),
    ],
)
def test_lasting_trouble_is_a_warning_with_a_remedy(github, capsys, troubles, changes, remedy):
    github.troubles += troubles
    github.publish(found(), **changes)
    assert re.search(f"^::warning::.*{remedy}", capsys.readouterr().out, re.MULTILINE)
    assert "anomalies=1\n" in (github.folder / "outputs").read_text()


def test_full_quota_is_not_retried(github, capsys):
    github.app.routes["POST /twirp/*"] = data({"msg": "insufficient usage to create artifact"}, 429)
    github.publish(found())
    assert ("quota is full" in capsys.readouterr().out, github.pauses) == (True, [])


def test_200_hostile_findings_fit_and_forge_nothing(github, capsys):
    github.publish(result_of([report_saying(HOSTILE, number) for number in range(200)]))
    body, log = github.comments[0]["body"], capsys.readouterr().out
    assert 55_000 < len(body) <= 65_000
    assert "Left out for length" in body
    assert len(re.findall("^<details>", body, re.MULTILINE)) == len(re.findall("^</details>", body, re.MULTILINE))
    inline = [each for token in MarkdownIt().enable("table").parse(body) for each in token.children or ()]
    assert not [
        each.content for each in inline if each.type == "text" and re.search("@someone|evil.test", each.content)
    ]
    assert all(line.startswith("::error title=") and "##[" not in line for line in log.splitlines())
    assert "signed-secret" not in body + log


def test_upload_in_blocks_to_azurite(github, tmp_path, monkeypatch):
    key = os.urandom(32)
    command = [tool("azurite-blob"), "--blobPort", "0", "--inMemoryPersistence", "--silent", "--disableTelemetry"]
    accounts = {"AZURITE_ACCOUNTS": f"abe:{base64.b64encode(key).decode()}"}
    with subprocess.Popen(
        command, cwd=tmp_path, env=os.environ | accounts, stdout=subprocess.PIPE, text=True
    ) as azurite:
        try:
            address = next(match[0] for line in azurite.stdout if (match := re.search(r"http://[\d.]+:[1-9]\d*", line)))
            grant = {"sp": "rwc", "ss": "b", "srt": "co", "se": "2999-01-01T00:00:00Z", "sv": "2019-12-12"}
            signed = "\n".join(["abe", "rwc", "b", "co", "", grant["se"], "", "", grant["sv"], ""])
            query = urlencode({**grant, "sig": base64.b64encode(hmac.digest(key, signed.encode(), "sha256"))})
            httpx.put(f"{address}/abe/runs?restype=container&{query}", timeout=60).raise_for_status()
            github.upload_url = f"{address}/abe/runs/reports.zip?{query}"
            monkeypatch.setattr(artifact, "BLOCK_BYTES", 2048)
            github.publish(found())
            stored = httpx.get(github.upload_url, timeout=60).content
        finally:
            azurite.kill()
    assert len(stored) > 3 * 2048
    assert (github.finalized["size"], github.finalized["hash"]) == (
        str(len(stored)),
        f"sha256:{hashlib.sha256(stored).hexdigest()}",
    )
    assert {"reports/index.html", "reports/anom_00000000/report.json"} <= set(
        zipfile.ZipFile(io.BytesIO(stored)).namelist()
    )


def test_entrypoint_runs_publishes_and_hands_files_over(github, serve, tmp_path):
    app = serve({"GET /": page("<p>Hello</p>", "shelf.open()")})
    (tmp_path / "abe.yml").write_text("seed: 5")
    if os.geteuid() == 0:
        os.chown(tmp_path, 1234, 1234)
    given = {"GITHUB_WORKSPACE": str(tmp_path), "INPUT_URL": app.url, "INPUT_SEED": ""}
    run = subprocess.run(
        [sys.executable, ROOT / "entrypoint.py"],
        env=os.environ | github.environment | given,
        capture_output=True,
        text=True,
    )
    assert run.returncode == 1, run.stderr
    assert "seed 5" in run.stdout
    assert "artifacts/77" in github.comments[0]["body"]
    assert "highest-severity=high\nreports-dir=out/reports\n" in (tmp_path / "outputs").read_text()
    assert {path.stat().st_uid for path in (tmp_path / "out").rglob("*")} == {tmp_path.stat().st_uid}


def test_recipes_can_pull_their_service_and_name_actions_as_the_workflows_do():
    manual = (ROOT / "docs" / "ci.md").read_text()
    recipes = [yaml.safe_load(block) for block in re.findall(r"```yaml\n(.*?)```", manual, re.DOTALL)]
    served = [job for recipe in recipes if "jobs" in recipe for job in recipe["jobs"].values() if "services" in job]
    assert {(job["needs"], job["permissions"]["packages"]) for job in served} == {("build", "read")}
    text = manual + "".join(path.read_text() for path in (ROOT / ".github" / "workflows").iterdir())
    assert len(set(re.findall(r"actions/checkout@\w+", text))) == 1
    assert "repo.fork" not in text  # It is also true for the own branches of a repository that is a fork.


def test_action_settings_and_manual_are_in_step():
    declared = yaml.safe_load((ROOT / "action.yml").read_text())
    assert set(declared["inputs"]) == {*inputs.SETTINGS, *inputs.OTHERS}
    assert tuple(declared["outputs"]) == runner.OUTPUTS
    assert not any("default" in declared["inputs"][name] for name in inputs.SETTINGS)
    assert "matrix" in declared["inputs"]["comment-key"]["default"]
    schema = Settings.model_json_schema(by_alias=True)
    keys = {
        key
        for section in (schema, *schema["$defs"].values())
        if section["title"] != "Step"
        for key in section["properties"]
    }
    assert {key for path in inputs.SETTINGS.values() for key in path} <= keys
    ci, settings = (ROOT / "docs" / "ci.md").read_text(), (ROOT / "docs" / "settings.md").read_text()
    assert [name for name in (*declared["inputs"], *declared["outputs"]) if f"`{name}`" not in ci] == []
    assert [key for key in keys if not re.search(rf"\b{key}\b", settings)] == []
