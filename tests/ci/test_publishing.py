"""The artifact against Azurite, and the comment against a stand-in for GitHub."""

import base64
import hashlib
import hmac
import io
import os
import re
import signal
import subprocess
import zipfile
from urllib.parse import urlencode

import httpx
import pytest
from markdown_it import MarkdownIt

from abe.ci import action, artifact
from tests.ci.stand_in import found
from tests.kit import Answer, data
from tests.samples import HOSTILE, report_saying, result_of, tool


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
    monkeypatch.setattr(os, "environ", github.environment | {"INPUT_URL": github.app.url, "GITHUB_RUN_ID": "2"})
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
