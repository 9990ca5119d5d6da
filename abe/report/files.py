"""Writing files so that each appears whole or not at all."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pydantic import BaseModel
from pydantic_core import to_json

from abe.model.errors import CannotRun
from abe.report.escaping import encodable

PARTIAL_PREFIX = ".abe-partial-"


def cannot_write(path: Path, error: OSError) -> CannotRun:
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return CannotRun(f"Cannot write {path}: the disk is full. Free some space, or write to another disk.")
    return CannotRun(f"Cannot write {path}: {error.strerror or error}. Choose a folder that you may write to.")


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise cannot_write(path, error) from error


def partial(path: Path) -> Path:
    """Where `path` is put together: beside it, since a rename is atomic only within one disk."""
    return path.with_name(f"{PARTIAL_PREFIX}{os.getpid()}-{path.name}")


def discard(path: Path) -> None:
    """Deletes a file or a folder, and never what a link points at."""
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def write_whole(path: Path, content: str | bytes) -> None:
    draft = partial(path)
    with writing(path):
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(as_bytes(content))
            draft.replace(path)
        finally:
            with suppress(OSError):
                draft.unlink()


def as_bytes(content: str | bytes) -> bytes:
    return content if isinstance(content, bytes) else encodable(content).encode()


def as_json(value: object, indent: int | None = 2) -> bytes:
    """Models are written without their empty optional fields."""
    return to_json(_plain(value), indent=indent, inf_nan_mode="null") + b"\n"


def _plain(value: object) -> object:
    if isinstance(value, BaseModel):
        return _plain(value.model_dump(by_alias=True, exclude_none=True))
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return encodable(value) if isinstance(value, str) else value
