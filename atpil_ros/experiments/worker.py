"""One run of a sweep, as a Dask worker does it."""

import tempfile
import threading
import traceback
from pathlib import Path

from atpil_ros.config import make_settings
from atpil_ros.errors import AtpilError
from atpil_ros.progress import silenced
from atpil_ros.runs.folder import RunFolder

Outcome = dict[str, bytes] | str
"""A finished run's files by relative path, or else why it failed."""

LEFT_BEHIND = (RunFolder.EPISODES, RunFolder.CHECKPOINT)
"""Only a resume needs these, and they are most of a run's size."""
_ONE_AT_A_TIME = threading.Lock()
"""PyTorch has one generator in a process, so a worker's threads would spoil each other's seeds."""


def run_job(values: dict[str, object]) -> Outcome:
    """Train in a folder of the worker's own, so that no disk need be shared."""
    from atpil_ros.runs.training import train_direct

    with _ONE_AT_A_TIME, tempfile.TemporaryDirectory(prefix="atpil-") as scratch, silenced():
        try:
            train_direct(make_settings(values), RunFolder(Path(scratch)))
        except AtpilError as error:
            return str(error).partition("\n")[0]
        except Exception:
            return traceback.format_exc()
        files = {path.relative_to(scratch): path for path in Path(scratch).rglob("*")}
        return {
            str(name): path.read_bytes()
            for name, path in files.items()
            if path.is_file() and name.parts[0] not in LEFT_BEHIND
        }
