"""Uploads the reports as a workflow artifact, by the protocol of upload-artifact v4."""

import base64
import hashlib
import json
import re
import secrets
import tempfile
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO, Any

from abe.ci.http import Caller, PublishFailed, body_of
from abe.model.endpoints import origin

BLOCK_BYTES = 8 * 2**20
_SERVICE = "/twirp/github.actions.results.api.v1.ArtifactService"
_FORBIDDEN = re.compile(r'["\\:<>|*?\r\n]')
_ELSEWHERE = "Upload the output folder with actions/upload-artifact instead."


def upload(files: Sequence[Path], root: Path, name: str, environment: Mapping[str, str], caller: Caller) -> str:
    """Returns the artifact's link."""
    token, address = environment.get("ACTIONS_RUNTIME_TOKEN"), environment.get("ACTIONS_RESULTS_URL")
    if not token or not address:
        raise PublishFailed(f"this runner offers no artifact service to the step. {_ELSEWHERE}")
    ids = _backend_ids(token)

    def ask(method: str, **fields: object) -> dict[str, Any]:
        url, headers = f"{origin(address)}{_SERVICE}/{method}", {"Authorization": f"Bearer {token}"}
        answer = body_of(caller.call("POST", url, json={**ids, **fields}, headers=headers))
        if not isinstance(answer, dict) or not answer.get("ok"):
            raise PublishFailed(f"GitHub refused {method}")
        return {key.replace("_", "").lower(): value for key, value in answer.items()}

    try:
        with tempfile.TemporaryFile() as archive:
            _pack(files, root, archive)
            wanted = valid_name(name)
            for suffix in ("", "-2", "-3", f"-{secrets.token_hex(3)}"):
                try:
                    created = ask("CreateArtifact", name=wanted + suffix, version=4)
                    break
                except PublishFailed as failure:
                    if failure.status != 409 or len(suffix) > 2:
                        raise
            size, digest = _send(archive, str(created.get("signeduploadurl", "")), caller)
        final = ask("FinalizeArtifact", name=wanted + suffix, size=str(size), hash=f"sha256:{digest}")
    except OSError as error:
        raise PublishFailed(f"the zip could not be made ({error.strerror}). Free some disk space.") from None
    except PublishFailed as failure:
        if "insufficient usage" in failure.body:
            raise PublishFailed("the storage quota is full. Delete old artifacts, or raise the quota.") from None
        raise PublishFailed(f"{failure}. Run the job again. If it persists: {_ELSEWHERE}") from None
    return f"{_run_url(environment)}/artifacts/{final.get('artifactid', '')}"


def valid_name(name: str) -> str:
    return _FORBIDDEN.sub("-", name).replace("/", "-")


def contents(files: Sequence[Path], root: Path) -> list[tuple[Path, str]]:
    """Each file that an artifact can hold, and its path there."""
    plain = [file for file in files if file.is_file() and not file.is_symlink()]
    return [(file, _FORBIDDEN.sub("_", file.relative_to(root).as_posix())) for file in plain]


def _run_url(environment: Mapping[str, str]) -> str:
    server = environment.get("GITHUB_SERVER_URL", "https://github.com")
    return f"{server}/{environment.get('GITHUB_REPOSITORY', '')}/actions/runs/{environment.get('GITHUB_RUN_ID', '')}"


def _backend_ids(token: str) -> dict[str, str]:
    try:
        scopes = json.loads(base64.urlsafe_b64decode(token.split(".")[1] + "=="))["scp"].split()
        _, run, job = next(scope for scope in scopes if scope.startswith("Actions.Results:")).split(":")
    except (ValueError, LookupError, StopIteration, TypeError, AttributeError):
        raise PublishFailed(f"the runner's token does not allow artifacts. {_ELSEWHERE}") from None
    return {"workflow_run_backend_id": run, "workflow_job_run_backend_id": job}


def _pack(files: Sequence[Path], root: Path, archive: IO[bytes]) -> None:
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as packed:
        for file, name in contents(files, root):
            packed.write(file, name)
    archive.seek(0)


def _send(archive: IO[bytes], signed_url: str, caller: Caller) -> tuple[int, str]:
    digest, blocks, size = hashlib.sha256(), list[str](), 0
    joiner = "&" if "?" in signed_url else "?"
    while block := archive.read(BLOCK_BYTES):
        # Digits only, so that base64 gives nothing that an address would have to escape.
        blocks.append(base64.b64encode(f"{len(blocks):012}".encode()).decode())
        caller.call("PUT", f"{signed_url}{joiner}comp=block&blockid={blocks[-1]}", content=block)
        digest.update(block)
        size += len(block)
    listing = "".join(f"<Latest>{block}</Latest>" for block in blocks)
    caller.call(
        "PUT",
        f"{signed_url}{joiner}comp=blocklist",
        content=f'<?xml version="1.0" encoding="utf-8"?><BlockList>{listing}</BlockList>',
        headers={"x-ms-blob-content-type": "application/zip", "Content-Type": "application/xml"},
    )
    return size, digest.hexdigest()
