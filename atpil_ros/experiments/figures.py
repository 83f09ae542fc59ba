"""A report's figures, as PNG."""

from collections.abc import Mapping
from io import BytesIO
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from atpil_ros.experiments.statistics import CellResults

# Names from configs and bags are text, even with a $ in them.
STYLE: Any = {"text.parse_math": False, "axes.spines.top": False, "axes.spines.right": False}
AXES = {"demos": "demonstrations", "seconds": "seconds"}
CHOICES = {"demo_shares": "demonstrations", "reward_shares": "the learner's rewards"}


@matplotlib.rc_context(STYLE)
def draw_curves(cells: Mapping[str, CellResults], title: str) -> bytes | None:
    figure = Figure(figsize=(11, 3.6), layout="constrained")
    for panel, (against, name) in zip(
        figure.subplots(1, 2, sharey=True), AXES.items(), strict=True
    ):
        lines, ends = {}, []
        for label, cell in cells.items():
            if (curve := cell.curve(against)) is not None:
                places, (middle, low, high) = curve
                (lines[label],) = panel.plot(places, middle, ".-", linewidth=1.4, markersize=3)
                panel.fill_between(places, low, high, alpha=0.13, linewidth=0)
                ends.append(places[-1])
        if not lines:
            return None
        # The curves have starts of their own, fewer than the closing score.
        firsts = [curve[0] for cell in cells.values() for curve in cell.curves]
        for key, label, dashes in (
            ("expert_return", "expert", "--"),
            ("still_return", "still", ":"),
        ):
            if levels := [point[key] for point in firsts if point[key] is not None]:
                level = float(np.mean(levels))
                lines[label] = panel.axhline(level, color="black", linestyle=dashes, linewidth=1)
        panel.set(xlabel=name)
        if max(ends) > 5 * min(ends):
            panel.set_xscale("log")
            panel.xaxis.set_major_formatter("{x:g}")
            panel.xaxis.set_minor_formatter("")
    figure.axes[0].set(ylabel="return (IQM)", title=title)
    figure.legend(lines.values(), lines.keys(), loc="outside right center", frameon=False)
    return _png(figure)


@matplotlib.rc_context(STYLE)
def draw_choices(cells: Mapping[str, CellResults], title: str) -> bytes:
    """One bar for each cell, split by camera."""
    figure = Figure(figsize=(11, 1.5 + 0.3 * len(cells)), layout="constrained")
    figures = [cell.figures for cell in cells.values()]
    views = list(dict.fromkeys(view for own in figures for view in own["demo_shares"]))
    bars = {}
    for panel, (key, name) in zip(figure.subplots(1, 2, sharey=True), CHOICES.items(), strict=True):
        left = np.zeros(len(cells))
        for index, view in enumerate(views):
            shares = [100 * own[key].get(view, 0) for own in figures]
            colour = "0.75" if view.startswith("blank") else f"C{index}"
            bars[view] = panel.barh(range(len(cells)), shares, left=left, color=colour, ec="white")
            left += shares
        panel.set(xlabel=f"% of {name}", xlim=(0, 100))
    figure.axes[0].set(title=title, ylim=(len(cells) - 0.5, -0.5))
    figure.axes[0].set_yticks(range(len(cells)), list(cells))
    columns = 1 + len(views) // (3 + len(cells))
    figure.legend(bars.values(), views, loc="outside right center", frameon=False, ncols=columns)
    return _png(figure)


def _png(figure: Figure) -> bytes:
    file = BytesIO()
    figure.savefig(file, format="png", dpi=110)
    return file.getvalue()
