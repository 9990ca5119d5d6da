"""A stand-in for GitHub's API and its artifact service. Run as a module with a folder, it serves for act."""

import base64
import json
import sys
import threading
from pathlib import Path

from abe.ci import action, inputs
from abe.ci.http import Caller
from tests.kit import Answer, App, data
from tests.samples import report_saying, result_of, write_out

CLAIMS = base64.urlsafe_b64encode(b'{"scp": "Other Actions.Results:run:job"}').decode().rstrip("=")
RUNTIME_TOKEN = f"head.{CLAIMS}.signature"


class GitHub:
    def __init__(self, serve, tmp_path):
        self.comments, self.troubles, self.names, self.pauses, self.folder = [], [], [], [], tmp_path
        routes = {"GET /user": data({}, 403), "* /repos/o/r/issues/*": self.comment, "POST /twirp/*": self.artifact}
        self.pulls, self.files = [], []
        routes |= {"GET /repos/o/r/pulls/5/files": lambda asked: self.page_of(self.files, asked)}
        routes |= {
            "GET /repos/o/r/pulls": self.pulls_from,
            "GET /repos/o/r/commits/*/pulls": lambda _: data(self.pulls),
        }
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

    def happen(self, name, event):
        self.environment["GITHUB_EVENT_NAME"] = name
        (self.folder / "event.json").write_text(json.dumps(event))

    def page_of(self, items, asked):
        number, size = int(asked.query.get("page", 1)), int(asked.query.get("per_page", 30))
        answer = data(items[(number - 1) * size : number * size])
        if len(items) > number * size:
            answer.headers["Link"] = f'<{self.app.url}{asked.path}?per_page={size}&page={number + 1}>; rel="next"'
        return answer

    def pulls_from(self, asked):
        return data([pull for pull in self.pulls if pull["head"]["label"] == asked.query["head"]])

    def comment(self, asked):
        if asked.method == "GET":
            return self.page_of(self.comments, asked)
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


def found(text="A bug"):
    return result_of([report_saying(text)])


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    (folder / "api").write_text(GitHub(App, folder).app.url)
    threading.Event().wait()
