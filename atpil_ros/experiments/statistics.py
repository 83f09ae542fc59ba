"""The paper's statistics (§6.5): interquartile means, with bootstrapped 95% intervals."""

from collections import Counter
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np
from scipy.stats import trim_mean

from atpil_ros.experiments.sweep_folder import Cell
from atpil_ros.runs.evaluation import score_of
from atpil_ros.settings import TASKS

RESAMPLES = 50_000
LEAST_RETURN = -300.0


def iqm_with_interval(samples: np.ndarray) -> np.ndarray:
    """From (run, point) to (3, point): the IQM over runs, and its interval's two ends."""
    ordered = np.sort(samples, axis=0)
    weights, counts = _resample_weights(len(samples))
    ends = [
        np.quantile(weights @ column, [0.025, 0.975], weights=counts, method="inverted_cdf")
        for column in ordered.T
    ]
    return np.vstack([trim_mean(ordered, 0.25), np.transpose(ends)])


@cache
def _resample_weights(runs: int) -> tuple[np.ndarray, np.ndarray]:
    """Return each distinct resample's IQM as weights on the sorted runs, and how often it came."""
    draws = np.sort(np.random.default_rng(0).integers(runs, size=(RESAMPLES, runs)), axis=1)
    middles, counts = np.unique(draws[:, runs // 4 : runs - runs // 4], axis=0, return_counts=True)
    weights = np.zeros((len(middles), runs))
    np.add.at(weights, (np.arange(len(middles))[:, None], middles), 1 / middles.shape[1])
    return weights, counts


def capped(result: dict[str, Any], least: float = LEAST_RETURN) -> tuple[float, ...]:
    """Return an evaluation's return, capped as in the paper, and its score, if it has them."""
    if result["return"] is None:
        return ()
    value = max(result["return"], least)
    score = score_of(value, result["expert_return"], result["still_return"])
    return (value,) if score is None else (value, score)


@dataclass(frozen=True)
class CellResults:
    """Figures of a cell's finished runs. Its failures stay beside them, in `cell`."""

    cell: Cell
    summaries: list[dict[str, Any]]

    @classmethod
    def of(cls, cell: Cell) -> "CellResults":
        return cls(cell, [run.summary() for run in cell.runs])

    @cached_property
    def figures(self) -> dict[str, Any]:
        cell = self.cell
        figures = {"finished": len(cell.runs), "failed": cell.failures, "waiting": cell.waiting}
        if not cell.runs:
            return figures
        known = zip(*(capped(summary, self._least) for summary in self.summaries), strict=False)
        for name, values in zip(("return", "score"), known, strict=False):
            middle, *interval = iqm_with_interval(np.array(values)[:, None])[:, 0].tolist()
            figures |= {name: middle, f"{name}_interval": interval}
        return figures | {
            "scores": [summary["score"] for summary in self.summaries],
            "seconds": float(np.median([summary["seconds"] for summary in self.summaries])),
            "demo_shares": self._shares("demos_by_view"),
            "reward_shares": self._shares("rewards_by_view"),
        }

    @cached_property
    def curves(self) -> list[list[dict[str, float]]]:
        return [curve for run in self.cell.runs if (curve := run.curve()) and capped(curve[0])]

    def curve(self, against: str) -> tuple[np.ndarray, np.ndarray] | None:
        """Return places on the axis `demos` or `seconds`, and the return's IQM and interval there.

        At each place, a run counts with its latest evaluation by then.
        """
        if not (curves := self.curves):
            return None
        spent = [np.array([point[against] for point in curve]) for curve in curves]
        first, last = max(own[0] for own in spent), max(own[-1] for own in spent)
        places = np.linspace(first, last, len(np.unique(spent[0])))
        returns = [
            np.array([capped(point, self._least)[0] for point in curve])[
                own.searchsorted(places + 1e-6) - 1
            ]
            for curve, own in zip(curves, spent, strict=True)
        ]
        return places, iqm_with_interval(np.array(returns))

    @cached_property
    def _least(self) -> float:
        return LEAST_RETURN if self.cell.runs[0].settings().task in TASKS else -np.inf

    def _shares(self, key: str) -> dict[str, float]:
        counts: Counter[str] = Counter()
        for summary in self.summaries:
            counts.update(summary.get(key, {}))
        return {view: count / max(1, counts.total()) for view, count in counts.items()}
