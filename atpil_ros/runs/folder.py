"""The folder that a run leaves behind."""

import json
import os
import shlex
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from atpil_ros.config import TASK_CODE, dump_settings, import_paths, load_settings
from atpil_ros.errors import AtpilError, Stopped
from atpil_ros.policy import Policy
from atpil_ros.runs import trust
from atpil_ros.runs.files import LOCK, PARTIAL, locked, write_whole
from atpil_ros.settings import Settings

FORMAT = 3
HEADER = "run.json"


def new_run_path(settings: Settings, out: str | Path | None) -> Path:
    """Return where a run will go, having checked that nothing would be overwritten."""
    default = f"runs/{settings.task_name}-{datetime.now():%Y%m%d-%H%M%S}-{os.getpid()}"
    path = Path(out or default).expanduser().absolute()
    if path.exists() and not (path.is_dir() and _is_unused(path)):
        raise AtpilError(
            f"{path} already exists, and a run never overwrites. Choose another name or, "
            "if it is an unfinished run, resume it."
        )
    return path


def _is_unused(path: Path) -> bool:
    return all(entry.name in (LOCK, HEADER, PARTIAL) for entry in path.iterdir())


@dataclass(frozen=True)
class RunFolder:
    path: Path

    CONFIG = "config.yaml"
    EPISODES = "episodes"
    CHECKPOINT = "checkpoint.safetensors.zst"
    POLICY = "policy.safetensors"
    ENCODERS = "encoders.safetensors"
    FIRST_ENCODERS = "first_encoders.safetensors"
    ONNX = "policy.onnx"
    CURVE = "curve.json"
    SUMMARY = "summary.json"
    VIDEO = "expert_and_learner.gif"
    REFUSED = "refused.png"
    LOGS = "tensorboard"

    @contextmanager
    def writing(
        self, settings: Settings, resume: bool = False, direct: bool = False
    ) -> Iterator[None]:
        """Hold the folder against other processes, and start a run in it unless one is resumed."""
        with locked(self.path):
            try:
                if not resume:
                    self._create(settings, direct)
                yield
            except (Stopped, OSError) as error:
                cause = f"cannot go on: {error}." if isinstance(error, OSError) else error
                raise Stopped(f"{cause}{self.how_to_resume()}") from None

    def how_to_resume(self) -> str:
        if self.finished or not (self.path / self.CONFIG).exists():
            return ""
        command = f"atpil train --resume {shlex.quote(str(self.path))}"
        return f"\nThe run is saved up to its last checkpoint. To go on: {command}"

    def release(self) -> None:
        """Free the name again, for a run that was refused before it had anything to keep."""
        shutil.rmtree(self.path / self.EPISODES, ignore_errors=True)
        (self.path / self.CONFIG).unlink()

    def progress(self) -> int:
        """Return a number that changes with each episode and each checkpoint that is saved."""
        saved = (self.path / name for name in (self.EPISODES, self.CHECKPOINT))
        return max((path.stat().st_mtime_ns for path in saved if path.exists()), default=0)

    def write_json(self, name: str, value: Any) -> None:
        write_whole(self.path / name, (json.dumps(value, indent=2) + "\n").encode())

    def finish(self, summary: dict[str, Any]) -> None:
        self.write_json(self.SUMMARY, {"format": FORMAT, **summary})

    @property
    def finished(self) -> bool:
        return (self.path / self.SUMMARY).exists()

    def summary(self) -> dict[str, Any]:
        try:
            summary: dict[str, Any] = json.loads((self.path / self.SUMMARY).read_bytes())
        except (OSError, ValueError) as error:
            way_out = self.how_to_resume() or " Give the folder that training named."
            raise AtpilError(f"{self.path} is not a finished run: {error}.{way_out}") from None
        self._check_format(summary.get("format"))
        return summary

    def curve(self) -> list[dict[str, float]]:
        """Return each iteration's evaluation, with the demonstrations and seconds spent by then.

        Format 1 kept neither, and gives no curve.
        """
        if self.summary()["format"] == 1:
            return []
        try:
            return list(json.loads((self.path / self.CURVE).read_bytes()))
        except (OSError, ValueError) as error:
            raise AtpilError(f"cannot read {self.path / self.CURVE}: {error}") from None

    def settings(self) -> Settings:
        """Return a finished run's settings. Nothing that they name is imported."""
        self.summary()
        return load_settings(self.path / self.CONFIG)

    def task_settings(
        self, trusted: Collection[str] = (), replaced: Collection[str] = ()
    ) -> Settings:
        """The same, for a caller that will build the task, and so run any code of its own."""
        settings, keys = self.settings(), [key for key in TASK_CODE if key not in replaced]
        trust.require(self.path, import_paths(settings, keys), trusted)
        return settings.fitted(self.summary().get("model_fit", {}))

    def settings_to_resume(self, trusted: Collection[str] = ()) -> Settings:
        """Going on runs the code that the config names, so the user must trust that."""
        if self.finished:
            settings = self.settings()
            if 0 < len(self.curve()) < settings.iterations:
                raise AtpilError(
                    f"{self.path} finished after {len(self.curve())} iterations. To train on, and "
                    f"replace its policy, delete its {self.SUMMARY} first."
                )
            return settings
        self._header()
        settings = load_settings(self.path / self.CONFIG)
        trust.require(self.path, import_paths(settings), trusted)
        return settings

    def was_direct(self) -> bool:
        return bool(self._header().get("direct"))

    def policy(self) -> Policy:
        self.summary()
        return Policy.load(self.path / self.POLICY)

    def _create(self, settings: Settings, direct: bool) -> None:
        if not _is_unused(self.path):
            raise AtpilError(f"cannot start a run in {self.path}: it is not empty.")
        self.write_json(HEADER, {"format": FORMAT, "direct": direct})
        trust.remember(import_paths(settings))
        # A resume may start in another working directory.
        bags = {key: path for key in ("demos", "play") if (path := getattr(settings, key))}
        absolute = {key: str(Path(path).expanduser().absolute()) for key, path in bags.items()}
        write_whole(self.path / self.CONFIG, dump_settings(settings.model_copy(update=absolute)))

    def _header(self) -> dict[str, Any]:
        try:
            header = dict(json.loads((self.path / HEADER).read_bytes()))
            (self.path / self.CONFIG).stat()
        except (OSError, ValueError, TypeError) as error:
            raise AtpilError(f"{self.path} holds no run that can be resumed: {error}") from None
        self._check_format(header.get("format"))
        return header

    def _check_format(self, found: object) -> None:
        if found not in range(1, FORMAT + 1):
            raise AtpilError(
                f"{self.path} has run format {found}, and this version reads formats 1 to "
                f"{FORMAT}. Upgrade atpil_ros."
            )
