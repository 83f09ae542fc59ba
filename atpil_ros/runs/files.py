"""Files that are either whole or absent, whenever the process or the power stops."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from atpil_ros.errors import AtpilError, Stopped
from atpil_ros.packing import unpack

LOCK, PARTIAL = ".lock", ".partial"


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Make a folder and hold it. The system lets go of it when the process dies."""
    lock = FileLock(folder / LOCK, blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise AtpilError(f"another process is writing {folder}.") from None
    except OSError as error:
        raise AtpilError(f"cannot write in {folder}: {error}") from None
    try:
        yield
    finally:
        lock.release()


def write_whole(path: Path, data: bytes) -> None:
    partial = path.with_name(PARTIAL)
    try:
        with partial.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
    # The new name is an entry in the folder, which has a cache of its own.
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)


def read_packed(path: Path) -> Any:
    try:
        return unpack(path.read_bytes())
    except ValueError as error:
        raise Stopped(
            f"{path} is damaged ({error}). Restore it, or move it away to have it made again."
        ) from None
