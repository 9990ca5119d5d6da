"""The container's entry point and the composite action's steps, in a job's environment."""

import asyncio
import json
import os
import re
import subprocess
import sys

import pytest

from abe.browser.address import locate
from abe.ci import action, composite
from abe.model.errors import CannotRun
from tests.ci.stand_in import found
from tests.kit import ROOT, App, page
from tests.samples import write_out


def test_entrypoint_runs_publishes_and_hands_files_over_whatever_the_job_sets(github, serve, tmp_path):
    app = serve({"GET /": page("<p>Hello</p>", "shelf.open()")})
    (tmp_path / "abe.yml").write_text("seed: 5")
    if os.geteuid() == 0:
        os.chown(tmp_path, 1234, 1234)
    given = {"GITHUB_WORKSPACE": str(tmp_path), "INPUT_URL": app.url, "INPUT_SEED": ""}
    (tmp_path / "httpx.py").write_text("raise ImportError('of the job')")
    given |= {"PYTHONPATH": str(tmp_path), "PYTHONHOME": "/missing", "TMPDIR": "/missing", "SSL_CERT_FILE": "/missing"}
    given |= {"ALL_PROXY": "socks://127.0.0.1:9"}
    *_, options, _ = json.loads(re.search("^ENTRYPOINT (.*)", (ROOT / "Dockerfile").read_text(), re.MULTILINE)[1])
    run = subprocess.run(
        [sys.executable, options, ROOT / "entrypoint.py"],
        env=os.environ | github.environment | given,
        capture_output=True,
        text=True,
    )
    assert run.returncode == 1, run.stderr
    assert "seed 5" in run.stdout
    assert "artifacts/77" in github.comments[0]["body"]
    assert "highest-severity=high\nreports-dir=out/reports\n" in (tmp_path / "outputs").read_text()
    assert {path.stat().st_uid for path in (tmp_path / "out").rglob("*")} == {tmp_path.stat().st_uid}


def test_app_is_asked_for_through_the_jobs_proxy_unless_it_is_local(serve, monkeypatch):
    proxy, local = serve({"GET /": page("Far")}), serve({"GET /": page("Near")})
    variables = {
        "HTTP_PROXY": proxy.url.removeprefix("http://"),
        "ALL_PROXY": "socks://127.0.0.1:9",
        "NO_PROXY": "[::1]",
    }
    monkeypatch.setattr(os, "environ", variables | {"SSL_CERT_FILE": "/missing"})
    for url in ("http://shop.test/", local.url):
        asyncio.run(locate(url, 0))
    assert ([asked.headers["host"] for asked in proxy.asked], len(local.asked)) == (["shop.test"], 1)
    os.environ["HTTP_PROXY"] = "gopher://ana:secret@127.0.0.1:9"
    with pytest.raises(CannotRun, match=r"\(HTTP_PROXY is not an http, https or socks5 address\)"):
        asyncio.run(locate("http://shop.test/", 0))


def test_app_that_is_not_running_is_told_after_a_short_wait():
    gone = App({})
    gone.stop()
    with pytest.raises(CannotRun, match=r"within 0 s \(nothing is listening\)"):
        asyncio.run(locate(gone.url, 0.3))


@pytest.mark.parametrize(
    ("upload", "link"), [({"ABE_ARTIFACT_URL": "https://link/77"}, "https://link/77"), ({"ABE_UPLOAD": "failure"}, "")]
)
def test_composite_steps_hand_the_reports_and_the_verdict_on(github, tmp_path, monkeypatch, capsys, upload, link):
    def run(settings, out):
        assert (settings.seed, "token" in str(os.environ.values())) == (5, False)
        result = found()
        result.summary.exit_code = 1
        write_out(result, out)
        return result

    def step(half, **more):
        job = {name: value for name, value in github.environment.items() if name.startswith("GITHUB_")}
        given = {"url": github.app.url, "seed": "5", "github-token": "token", "artifact-name": "a/b", "shard": None}
        monkeypatch.setattr(os, "environ", job | more | {"ABE_INPUTS": json.dumps(given)})
        return composite.main(half, str(tmp_path / "step"))

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(action, "run_in_terminal", run)
    (tmp_path / "step").mkdir()
    assert step("run") == 0
    assert (tmp_path / "outputs").read_text().startswith("ended=true\nname=a-b\nother-name=a-b-")
    assert (tmp_path / "step/artifact/reports/anom_00000000/report.json").is_file()
    assert github.comments == []
    assert step("publish", **upload) == 1
    assert f"reports-dir=abe-output/reports\nartifact-url={link}\n" in (tmp_path / "outputs").read_text()
    assert ("https://link/77" in github.comments[0]["body"]) == bool(link)
    assert ("were not uploaded" in capsys.readouterr().out) != bool(link)


def test_runner_without_a_new_enough_python_is_told_the_remedy(tmp_path):
    for name in ("python3", "python3.11", "python3.12", "python3.13", "python3.14"):
        (tmp_path / name).symlink_to("/bin/false")
    variables = {"PATH": f"{tmp_path}:/usr/bin:/bin", "RUNNER_TEMP": str(tmp_path)}
    run = subprocess.run(["bash", ROOT / "runner/install.sh"], env=variables, capture_output=True, text=True)
    assert (run.returncode, "actions/setup-python" in run.stdout) == (3, True)
