"""Reads a sweep file, and lists the runs that it asks for."""

import hashlib
import math
import re
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, ValidationError

from atpil_ros.config import flatten, load_settings, locate, parse_yaml, with_changes
from atpil_ros.errors import AtpilError, not_one_of
from atpil_ros.settings import Settings
from atpil_ros.settings.section import Count, Section

MOST_RUNS = 100_000


class Grid(Section):
    config: str
    """A built-in config, or a path from the sweep file's folder."""
    seeds: Count | Annotated[list[int], Field(min_length=1)]
    """A list, or how many to count from 1."""
    set: dict[str, Any] = Field(default_factory=dict)
    """Settings that all its runs share."""
    vary: dict[str, Any] = Field(default_factory=dict)
    """Settings with a list of values each. Every combination is a cell."""


@dataclass(frozen=True)
class Job:
    cell: dict[str, Any]
    """The config's name, and what the sweep changes in it."""
    settings: Settings

    @property
    def name(self) -> str:
        """Readable, and changed by any setting, so that no stale run is taken as done."""
        words = re.findall("[A-Za-z0-9_.]+", " ".join(map(str, self.cell.values())))
        digest = hashlib.sha256(self.settings.model_dump_json(exclude_defaults=True).encode())
        return (
            f"{'-'.join(words).lstrip('.')[:80]}-seed{self.settings.seed}-{digest.hexdigest()[:10]}"
        )


def read_sweep(file: str | Path) -> list[Job]:
    """Check every run's settings, and list the runs with each cell's first seed first."""
    path = locate(file, "sweep file", "sweeps")
    content = parse_yaml(path, str(path))
    grids = [_grid(path, entry) for entry in (content if isinstance(content, list) else [content])]
    if not 0 < (count := sum(map(_size, grids))) <= MOST_RUNS:
        raise AtpilError(f"{path} asks for {count} runs, and a sweep has from 1 to {MOST_RUNS}.")
    jobs = {job.settings.model_dump_json(): job for grid in grids for job in _jobs(path, grid)}
    return sorted(jobs.values(), key=lambda job: job.settings.seed)


def _grid(path: Path, entry: object) -> Grid:
    try:
        grid = Grid.model_validate(entry)
    except ValidationError as error:
        faults = sorted(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
        key = str(next(iter(faults[0]["loc"]), ""))
        if faults[0]["type"] == "extra_forbidden":
            raise AtpilError(f"{path}: {not_one_of('key', key, Grid.model_fields)}") from None
        raise AtpilError(
            f"{path}: {f'{key}: ' * bool(key)}{faults[0]['msg']}. A sweep is a grid, or a list of "
            "grids, each with 'config' and 'seeds', and perhaps 'set' and 'vary'."
        ) from None
    grid = grid.model_copy(update={"set": flatten(grid.set), "vary": flatten(grid.vary)})
    for key, values in grid.vary.items():
        if not isinstance(values, list) or not values:
            raise AtpilError(f"{path}: vary gives '{key}' no list of values. Move it to 'set'.")
        if key in grid.set:
            raise AtpilError(f"{path}: '{key}' is under both 'set' and 'vary'.")
    if "seed" in grid.set | grid.vary:
        raise AtpilError(f"{path}: give the seeds under 'seeds' alone.")
    return grid


def _size(grid: Grid) -> int:
    seeds = grid.seeds if isinstance(grid.seeds, int) else len(grid.seeds)
    return seeds * math.prod(map(len, grid.vary.values()))


def _jobs(path: Path, grid: Grid) -> list[Job]:
    beside = path.parent / grid.config
    seeds = range(1, grid.seeds + 1) if isinstance(grid.seeds, int) else grid.seeds
    jobs = []
    for values in product(*grid.vary.values()):
        changes = grid.set | dict(zip(grid.vary, values, strict=True))
        cell = {"config": grid.config, **changes}
        settings = load_settings(beside if beside.is_file() else grid.config, changes)
        jobs += [Job(cell, with_changes(settings, seed=seed)) for seed in seeds]
    return jobs
