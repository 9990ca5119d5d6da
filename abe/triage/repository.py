"""Where a source file is in the repository. A source map's paths start at the app's folder, such as `web/`."""

import subprocess
from functools import cached_property
from pathlib import Path

_GIT_SECONDS = 10


class Repository:
    def __init__(self, app_folder: Path) -> None:
        """Among namesakes, the file under `app_folder` is the one."""
        self._app_folder = app_folder

    def path_of(self, file: str) -> str:
        """From the top of the repository, which is how GitHub names files. As it was, where that is not certain."""
        namesakes = [each for each in self._files if f"/{each}".endswith(f"/{file}")]
        near = [each for each in namesakes if each.startswith(self._prefix)] or namesakes
        if self._prefix + file in near:
            return self._prefix + file
        return near[0] if len(near) == 1 else file

    @cached_property
    def _files(self) -> list[str]:
        return self._git("ls-files", "-z", "--full-name", ":/").split("\0")

    @cached_property
    def _prefix(self) -> str:
        return self._git("rev-parse", "--show-prefix").rstrip("\n")

    def _git(self, *arguments: str) -> str:
        # In a container the checkout belongs to another user.
        command = ["git", "-c", "safe.directory=*", "-C", str(self._app_folder), *arguments]
        try:
            return subprocess.run(command, capture_output=True, timeout=_GIT_SECONDS).stdout.decode(errors="replace")
        except (OSError, subprocess.TimeoutExpired):
            return ""
