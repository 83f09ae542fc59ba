"""The results of the experiments as tables for a terminal."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from rich import box
from rich.table import Table

from atpil_ros.tabular.curves import Curves
from atpil_ros.tabular.intervals import lead, mean_and_margin

SHOWN = (1 / 15, 1 / 3, 2 / 3, 1)
"""How far along a curve the points of its table lie."""


def reward_table(curves: Curves, heading: str) -> Table:
    """Show up to four points of each curve."""
    points = sorted({max(0, round(len(curves.demos) * share) - 1) for share in SHOWN})
    return _table(
        "Normalised reward after so many demonstrations, with 95% intervals",
        ["setting", heading, *(str(curves.demos[point]) for point in points)],
        (
            [setting, name, *(_interval(rewards[:, point]) for point in points)]
            for setting, named in curves.rewards.items()
            for name, rewards in named.items()
        ),
    )


def lead_table(curves: Curves, baseline: str) -> Table:
    """Show how far each strategy is ahead of one of them."""
    rows = []
    for setting, named in curves.rewards.items():
        for name, rewards in named.items():
            if name != baseline:
                gap = lead(rewards, named[baseline])
                sizes = _interval(gap.early, "+"), _interval(gap.last, "+")
                rows.append([setting, name, *sizes, gap.ahead, gap.behind])
    return _table(
        f"Lead over {baseline}, and at how many of {len(curves.demos)} points it is significant",
        ["setting", "strategy", "first two thirds", "at the end", "ahead", "behind"],
        rows,
    )


def theory_tables(results: dict[str, Any]) -> list[Table]:
    """Show the results of `theory.py`, keyed by the names of its functions."""
    return [
        _table(
            "Theorem 1: medians over worlds, and in how many the bound holds",
            ["setting", "n", "ε", "σ", "ρ", "diam", "bound", "loss", "holds", "tightest"],
            (row.values() for row in results["theorem_1"]),
        ),
        _table(
            "§5.1: the 95% confidence ellipsoid",
            ["worlds where it always holds", "tightest", "final error"],
            [results["ellipsoid"].values()],
        ),
        _table(
            "Theorem 2: equal marginals, unequal returns",
            ["action", "P(φ₁ = 0, 1)", "P(φ₂ = 0, 1)", "return"],
            (
                [name, *row["marginals"], row["return"]]
                for name, row in results["theorem_2"].items()
            ),
        ),
        _table(
            "Observation 1: the worst return a match allows",
            ["matching", "return"],
            ([name.replace("_", " "), value] for name, value in results["observation_1"].items()),
        ),
    ]


def _table(title: str, headings: list[str], rows: Iterable[Iterable[object]]) -> Table:
    table = Table(
        *headings, title=title, title_justify="left", box=box.SIMPLE_HEAD, padding=(0, 1, 0, 0)
    )
    for row in rows:
        table.add_row(*(f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row))
    return table


def _interval(samples: np.ndarray, sign: str = "") -> str:
    mean, margin = mean_and_margin(samples)
    return f"{mean:{sign}.3f}" + ("" if np.isnan(margin) else f" ±{margin:.3f}")
