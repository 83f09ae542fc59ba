"""The folder that a sweep fills: a list of its runs, a folder for each, and why any failed."""

import json
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from atpil_ros.errors import AtpilError
from atpil_ros.experiments.grid import Job
from atpil_ros.experiments.worker import Outcome
from atpil_ros.runs.files import LOCK, PARTIAL, write_whole
from atpil_ros.runs.folder import RunFolder

FORMAT = 1


@dataclass
class Cell:
    """The runs that differ only in their seed."""

    changes: dict[str, Any]
    runs: list[RunFolder] = field(default_factory=list)
    failures: dict[int, str] = field(default_factory=dict)
    """By seed."""
    waiting: int = 0


@dataclass(frozen=True)
class SweepFolder:
    path: Path

    PLAN = "sweep.json"

    def plan(self, jobs: Sequence[Job]) -> None:
        names = {entry.name for entry in self.path.iterdir()} - {LOCK, PARTIAL}
        if names and self.PLAN not in names:
            raise AtpilError(
                f"{self.path} holds something other than a sweep. Choose another name."
            )
        runs = [{"name": job.name, "cell": job.cell, "seed": job.settings.seed} for job in jobs]
        text = json.dumps({"format": FORMAT, "runs": runs}, indent=2)
        write_whole(self.path / self.PLAN, text.encode())

    def run(self, name: str) -> RunFolder:
        return RunFolder(self.path / Path(name).name)

    def keep(self, name: str, outcome: Outcome) -> None:
        if isinstance(outcome, str):
            write_whole(self._failure(name), outcome.encode())
            return
        folder = self.run(name).path
        shutil.rmtree(folder, ignore_errors=True)
        # The summary marks a run as finished, so it goes last.
        for file in sorted(outcome, key=lambda file: file == RunFolder.SUMMARY):
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            write_whole(folder / file, outcome[file])
        self._failure(name).unlink(missing_ok=True)

    def cells(self) -> list[Cell]:
        cells: dict[str, Cell] = {}
        try:
            plan = json.loads((self.path / self.PLAN).read_bytes())
            if plan["format"] != FORMAT:
                raise AtpilError(
                    f"{self.path} has sweep format {plan['format']}. Upgrade atpil_ros."
                )
            for entry in plan["runs"]:
                cell = cells.setdefault(json.dumps(entry["cell"]), Cell(entry["cell"]))
                run, failure = self.run(entry["name"]), self._failure(entry["name"])
                if run.finished:
                    cell.runs.append(run)
                elif failure.exists():
                    cell.failures[entry["seed"]] = failure.read_text(errors="replace")
                else:
                    cell.waiting += 1
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise AtpilError(f"cannot read the sweep {self.path}: {error!r}") from None
        return list(cells.values())

    def _failure(self, name: str) -> Path:
        return self.path / f"{Path(name).name}.failed.txt"
