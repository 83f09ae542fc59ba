"""One self-contained page on a run or a sweep, and its figures as files."""

import base64
from collections import defaultdict
from importlib.resources import files
from pathlib import Path
from typing import Any

from jinja2 import Environment, StrictUndefined

from atpil_ros.config import flatten
from atpil_ros.errors import AtpilError
from atpil_ros.experiments import statistics, text
from atpil_ros.experiments.figures import draw_choices, draw_curves
from atpil_ros.experiments.statistics import CellResults
from atpil_ros.experiments.sweep_folder import Cell, SweepFolder
from atpil_ros.experiments.views import camera_strips
from atpil_ros.runs.folder import RunFolder
from atpil_ros.runs.summary import describe_blind_spots, describe_model

PAGE = "report.html"
MOST_LINES = 10
"""Cells in one figure. Of more, the best are drawn, and the table has all."""


def write_report(source: Path, out: Path) -> list[Path]:
    """Return the page's path, and then those of the figures."""
    if out.exists() and not (out / PAGE).exists() and (out.is_file() or any(out.iterdir())):
        raise AtpilError(f"{out} holds something other than a report. Choose another name.")
    if (source / SweepFolder.PLAN).exists():
        cells, run = SweepFolder(source).cells(), None
    else:
        cells = [Cell({"config": source.resolve().name}, [run := RunFolder(source)])]
    results = [CellResults.of(cell) for cell in cells]
    figures = _figures(results)
    template = files(__package__).joinpath("report.html").read_text("utf-8")
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.filters["base64"] = lambda data: base64.b64encode(data).decode()
    page = environment.from_string(template).render(
        name=source.resolve().name,
        results=results,
        figures=figures,
        run=run and _run_details(run),
        text=text,
        statistics=statistics,
        most_lines=MOST_LINES,
    )
    written = {out / PAGE: page.encode()} | {out / f"{k}.png": v for k, v in figures.items()}
    try:
        out.mkdir(parents=True, exist_ok=True)
        for path, data in written.items():
            path.write_bytes(data)
    except OSError as error:
        raise AtpilError(f"cannot write the report: {error}. Give --out another folder.") from None
    return list(written)


def _figures(results: list[CellResults]) -> dict[str, bytes]:
    """Draw together the cells that share a task and a scenario."""
    groups: defaultdict[str, list[CellResults]] = defaultdict(list)
    for result in results:
        if result.cell.runs:
            settings = result.cell.runs[0].settings()
            rig = "own" if settings.cameras or settings.demos else settings.scenario
            groups[f"{settings.task_name}-{rig}"].append(result)
    figures = {}
    for name, group in groups.items():
        best = sorted(group, key=lambda result: -result.figures.get("return", 0))[:MOST_LINES]
        cells = dict(zip(text.short_labels(best), best, strict=True))
        title = name.replace("-", ", ")
        if curves := draw_curves(cells, title):
            figures[f"{name}-curves"] = curves
        figures[f"{name}-choices"] = draw_choices(cells, title)
    return figures


def _run_details(run: RunFolder) -> dict[str, Any]:
    video = run.path / run.VIDEO
    return {
        "summary": (summary := run.summary()),
        "findings": [*describe_blind_spots(summary), *describe_model(summary)]
        if summary["play_episodes"] and "blind" in summary
        else [],
        "settings": flatten(run.settings().model_dump(exclude_defaults=True)),
        "strips": camera_strips(run),
        "video": video.read_bytes() if video.exists() else b"",
    }
