"""Replace a file in one step, so that a failure or a kill leaves the old one whole.

A file's draft and its lock have fixed names. So the next writer clears away what a kill has left.
"""

import errno
import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

MAX_LOCK_WAIT_SECONDS = 600


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Give a file that takes the place of `path`, with its mode, if the block ends well."""
    if is_device(path):
        with path.open("wb") as file:
            yield file
        return
    path = Path(os.path.realpath(path))
    with locked(path), replacing_locked(path) as file:
        yield file


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Keep webmine's other writers from a file. `path` must have no symbolic link in it."""
    from filelock import FileLock, Timeout

    path.parent.mkdir(parents=True, exist_ok=True)
    lock_path = draft_of(path).with_suffix(".lock")
    try:
        held = FileLock(lock_path).acquire(MAX_LOCK_WAIT_SECONDS)
    except Timeout:
        cause = f"another process has been writing it for {MAX_LOCK_WAIT_SECONDS} seconds"
        raise OSError(errno.ETIMEDOUT, cause) from None
    with held:
        try:
            yield
        finally:
            # A process that waits on the deleted file notices that, and makes a new one.
            with suppress(OSError):
                lock_path.unlink()


@contextmanager
def replacing_locked(path: Path) -> Iterator[BinaryIO]:
    """As `replacing`, inside a `locked` block."""
    draft = draft_of(path)
    draft.unlink(missing_ok=True)
    try:
        with draft.open("xb") as file:
            if path.exists():
                shutil.copymode(path, draft)
            yield file
            sync(file)
        draft.replace(path)
        _sync_folder(path.parent)
    finally:
        draft.unlink(missing_ok=True)


def draft_of(path: Path) -> Path:
    # A hash keeps the name short, and the same where the file system ignores letter case.
    digest = hashlib.sha256(os.fsencode(path.name.casefold())).hexdigest()[:16]
    return path.with_name(f".webmine-{digest}.part")


def is_device(path: Path) -> bool:
    """Tell whether the path is a pipe or a device, which can only be written to."""
    return path.exists() and not path.is_file()


def sync(file: BinaryIO) -> None:
    file.flush()
    os.fsync(file.fileno())


def _sync_folder(folder: Path) -> None:
    with suppress(OSError):  # Windows and some network file systems cannot
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
