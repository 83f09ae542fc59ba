"""The folder that a run leaves behind."""

import json
import os
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from atpil_ros.config import load_settings, save_settings
from atpil_ros.errors import AtpilError
from atpil_ros.policy import Policy
from atpil_ros.settings import Settings

FORMAT = 1


def new_run_path(settings: Settings, out: str | Path | None) -> Path:
    """Return where a run will go, having checked that nothing would be overwritten."""
    default = f"runs/{settings.task}-{datetime.now():%Y%m%d-%H%M%S}-{os.getpid()}"
    path = Path(out or default).expanduser().absolute()
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise AtpilError(f"{path} already exists, and a run never overwrites. Choose another name.")
    return path


@dataclass(frozen=True)
class RunFolder:
    path: Path

    CONFIG = "config.yaml"
    POLICY = "policy.safetensors"
    ENCODERS = "encoders.safetensors"
    SUMMARY = "summary.json"
    VIDEO = "expert_and_learner.gif"
    LOGS = "tensorboard"

    def create(self, settings: Settings) -> None:
        """Claim the folder. Of two runs that try at once, one fails."""
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            (self.path / self.CONFIG).touch(exist_ok=False)
        except OSError as error:
            raise AtpilError(f"cannot start a run in {self.path}: {error}") from None
        save_settings(settings, self.path / self.CONFIG)

    def release(self) -> None:
        """Free the name again, for a run that ended before it had anything to keep."""
        (self.path / self.CONFIG).unlink()

    def finish(self, summary: dict[str, Any]) -> None:
        text = json.dumps({"format": FORMAT, **summary}, indent=2)
        (self.path / self.SUMMARY).write_text(text + "\n")

    def summary(self) -> dict[str, Any]:
        try:
            summary: dict[str, Any] = json.loads((self.path / self.SUMMARY).read_bytes())
        except (OSError, ValueError) as error:
            raise AtpilError(
                f"{self.path} is not a finished run: {error}. Give the folder that training named."
            ) from None
        if summary.get("format") != FORMAT:
            raise AtpilError(
                f"{self.path} has run format {summary.get('format')}, and this version reads "
                f"format {FORMAT}. Upgrade atpil_ros."
            )
        return summary

    def settings(self) -> Settings:
        self.summary()
        return load_settings(self.path / self.CONFIG)

    def policy(self) -> Policy:
        self.summary()
        return Policy.load(self.path / self.POLICY)
