"""Tells which steps run the code of the files that a change touched."""

import re
import subprocess
from collections.abc import Collection, Sequence

from abe.config.settings import Changed
from abe.model.errors import UsageError
from abe.model.summary import Changes
from abe.triage.running_code import RunningCode
from abe.triage.source_paths import served_path

_SELDOM_OF_THE_APP = re.compile(
    r"\.(md|rst)$|(^|/)(\.github|__tests__)/|\.(test|spec|stories)\.\w+$|(^|/)(LICENSE|abe(-known)?\.ya?ml)$"
)
_BESIDE_THE_APP = re.compile(r"(^|/)(docs|tests?|e2e)/")
_FOR_A_BROWSER = re.compile(r"\.([mc]?[jt]sx?|vue|svelte|astro|mdx|coffee|html?)$")
_GIT_SECONDS = 30


def changed_files(changed: Changed) -> list[str]:
    if changed.only and not changed.model_fields_set & {"files", "since"}:
        raise UsageError("changed.only needs to know what changed. Add --changed FILE or --changed-since REF.")
    files = [re.sub(r"^(\./)+", "", each.replace("\\", "/")) for each in changed.files]
    if changed.since:
        # In a container the checkout belongs to another user.
        command = ["git", "-c", "safe.directory=*", "diff", "--name-only", "-z", "--merge-base", "--end-of-options"]
        try:
            done = subprocess.run([*command, changed.since, "--"], capture_output=True, timeout=_GIT_SECONDS)
        except (OSError, subprocess.TimeoutExpired):
            raise UsageError("changed.since needs git, which did not run. Install it, or list changed.files.") from None
        if done.returncode:
            said = done.stderr.decode(errors="replace").strip().partition("\n")[0]
            raise UsageError(f"git cannot compare with {changed.since} ({said}). Fetch that commit and its history.")
        files += done.stdout.decode(errors="replace").split("\0")
    return [each for each in dict.fromkeys(files) if each]


def _may_go_unseen(file: str) -> bool:
    """A part of the app may be called docs or tests, so a folder's name excuses no code that a browser can run."""
    return bool(_SELDOM_OF_THE_APP.search(file) or (_BESIDE_THE_APP.search(file) and not _FOR_A_BROWSER.search(file)))


class ChangedCode:
    def __init__(self, files: Sequence[str], only: bool, code: RunningCode) -> None:
        self.is_narrow = only
        self._files, self._code = files, code
        self._ran: set[str] = set()
        self._loaded: set[str] = set()

    def concerns(self, files: Collection[str]) -> bool:
        return any(map(self._changed_file, files))

    async def touches(self, functions: Sequence[tuple[str, int]]) -> bool:
        loaded = (served_path(url).lstrip("/") for url, offset in functions if not offset and url.startswith("http"))
        self._loaded.update(filter(None, map(self._changed_file, loaded)))
        ran = set(filter(None, map(self._changed_file, await self._code.files_of(functions))))
        self._ran |= ran
        return bool(ran)

    def _changed_file(self, path: str) -> str | None:
        """A map's paths start at the app's folder, and git's at the top of the repository."""
        return next(
            (each for each in self._files if f"/{each}".endswith(f"/{path}") or path.endswith(f"/{each}")), None
        )

    def widen_if_unmet(self) -> bool:
        widens = self.is_narrow and bool(self._unmet)
        self.is_narrow &= not widens
        return widens

    @property
    def _unmet(self) -> list[str]:
        due = (each for each in self._files if each in self._loaded or not _may_go_unseen(each))
        return [each for each in due if each not in self._ran]

    def account(self) -> Changes:
        unmet, reason = self._unmet, None
        if unmet and not self.is_narrow:
            more = f" and {len(unmet) - 1} more" if unmet[1:] else ""
            reason = f"{unmet[0]}{more} could not be placed in any script that ran in the browser"
        return Changes(exercised=sorted(self._ran), not_exercised=unmet, full_sweep_reason=reason)
