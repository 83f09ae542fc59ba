"""A sweep's results in words."""

from collections.abc import Mapping, Sequence
from typing import Any

from atpil_ros.experiments.statistics import CellResults

NAMED = ("config", "task", "scenario", "strategy", "discriminator")
"""Settings whose values speak for themselves."""


def label(changes: Mapping[str, Any]) -> str:
    return ", ".join(f"{key}=" * (key not in NAMED) + str(value) for key, value in changes.items())


def short_labels(results: Sequence[CellResults]) -> list[str]:
    """Name cells by what sets them apart, and mark those that lack a failed run."""
    cells = [result.cell for result in results]
    labels = []
    for cell in cells:
        own = {k: v for k, v in cell.changes.items() if any(c.changes.get(k) != v for c in cells)}
        failed = f" ({len(cell.failures)} failed)" * bool(cell.failures)
        labels.append(label(own or {"config": cell.changes["config"]}) + failed)
    return labels


def describe_runs(figures: Mapping[str, Any]) -> str:
    counts = {
        "finished": figures["finished"],
        "FAILED": len(figures["failed"]),
        "not run yet": figures["waiting"],
    }
    return ", ".join(f"{count} {word}" for word, count in counts.items() if count)


def describe_interval(figures: Mapping[str, Any], key: str, digits: int) -> str:
    if key not in figures:
        return "none"
    low, high = figures[f"{key}_interval"]
    interval = f" [{low:.{digits}f}, {high:.{digits}f}]" * (figures["finished"] > 1)
    return f"{figures[key]:.{digits}f}{interval}"


def describe_sweep(cells: Sequence[Mapping[str, Any]]) -> str:
    rows = [("cell", "IQM score [95%]", "runs")] + [
        (label(cell["cell"]), describe_interval(cell, "score", 2), describe_runs(cell))
        for cell in cells
    ]
    first, second = (max(len(row[column]) for row in rows) for column in (0, 1))
    return "\n".join(f"{name:<{first}}  {score:<{second}}  {runs}" for name, score, runs in rows)
