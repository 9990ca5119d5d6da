"""The two halves of runner/action.yml: `run FOLDER`, and after actions/upload-artifact, `publish FOLDER`."""

import json
import os
import pickle
import secrets
import shutil
import sys
from pathlib import Path

from abe.ci import action, artifact, runner
from abe.ci.inputs import Inputs


def run(inputs: Inputs, folder: Path) -> int:
    """Leaves the result in `folder`, and what is to be uploaded in its `artifact`. The verdict is for `publish`."""
    result = action.work(inputs)
    (folder / "result").write_bytes(pickle.dumps(result))
    runner.append(inputs.environment, "GITHUB_OUTPUT", "ended=true\n")
    try:
        files = action.files_to_upload(result, inputs)
        for file, name in artifact.contents(files, inputs.out):
            (folder / "artifact" / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, folder / "artifact" / name)
    except OSError as error:
        action.warn_of_no_upload(inputs, f"they could not be copied ({error.strerror}). Free some disk space.")
        return 0
    if files:
        name = artifact.valid_name(inputs.artifact_name(result))
        runner.append(inputs.environment, "GITHUB_OUTPUT", f"name={name}\nother-name={name}-{secrets.token_hex(3)}\n")
    return 0


def publish(inputs: Inputs, folder: Path) -> int:
    result = pickle.loads((folder / "result").read_bytes())
    artifact_url = inputs.environment.get("ABE_ARTIFACT_URL") or None
    if inputs.environment.get("ABE_UPLOAD") == "failure":
        action.warn_of_no_upload(inputs, "actions/upload-artifact failed. Its log says why.")
    action.announce(result, inputs, artifact_url, action.caller_for(result))
    shutil.rmtree(folder, ignore_errors=True)
    return int(result.summary.exit_code)


def main(half: str, folder: str) -> int:
    # The runner gives the steps of a composite action no INPUT_ variables.
    given = json.loads(os.environ.pop("ABE_INPUTS"))
    named = {f"INPUT_{name.upper()}": str(value) for name, value in given.items() if value is not None}
    with action.job(named) as inputs:
        return {"run": run, "publish": publish}[half](inputs, Path(folder))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
