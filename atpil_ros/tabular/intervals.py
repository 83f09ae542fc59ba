"""Means over worlds with 95% intervals, and the comparisons behind the claims on Figure 3."""

from dataclasses import dataclass

import numpy as np
from scipy import stats


def mean_and_margin(samples: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the mean over the first axis, and the half-width of its 95% Student interval.

    One sample gives no interval, and a margin of NaN.
    """
    mean = samples.mean(axis=0)
    if len(samples) < 2:
        return mean, np.full_like(mean, np.nan)
    return mean, stats.t.ppf(0.975, len(samples) - 1) * stats.sem(samples, axis=0)


@dataclass(frozen=True)
class Lead:
    """How one curve compares with another from the same worlds."""

    early: np.ndarray
    """(world,) mean lead over the first two thirds of the points, the paper's "early"."""
    last: np.ndarray
    """(world,) lead at the last point."""
    ahead: int
    """At how many points the interval of the lead lies above zero."""
    behind: int


def lead(rewards: np.ndarray, other: np.ndarray) -> Lead:
    """Compare two (world, point) curves world by world, which takes out what worlds share."""
    # Two solves that reach one policy differ by rounding, which must not count as a lead.
    gaps = (rewards - other).round(6)
    mean, margin = mean_and_margin(gaps)
    return Lead(
        early=gaps[:, : max(1, 2 * gaps.shape[1] // 3)].mean(axis=1),
        last=gaps[:, -1],
        ahead=int((mean > margin).sum()),
        behind=int((mean < -margin).sum()),
    )
