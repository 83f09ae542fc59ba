"""How long after the moment that a frame shows its camera stamps it."""

import numpy as np

from atpil_ros.footage.take import EARLIEST_LAG, LATEST_LAG, SECOND, Track

LAGS = np.arange(EARLIEST_LAG, LATEST_LAG + 1, SECOND // 500)
COARSE = 5
"""One lag in so many is tried first, and then the neighbours of the best."""


def best_lag(found: Track, error: np.ndarray, truth: Track) -> int | None:
    """Return the lag under which an encoder's landmarks follow the true ones most closely."""
    labels = truth.at(found.times - LAGS[::COARSE, None])
    # Only frames that have a label under every lag can compare them fairly.
    fair = ~np.isnan(labels).any(axis=(0, 2))
    if fair.sum() < 2:
        return None
    values, error = found.values[fair], error[fair]
    best = COARSE * _closest(labels[:, fair], values, error)
    near = LAGS[max(0, best - COARSE + 1) : best + COARSE]
    return int(near[_closest(truth.at(found.times[fair] - near[:, None]), values, error)])


def _closest(labels: np.ndarray, found: np.ndarray, error: np.ndarray) -> int:
    """Choose among labels (lag, frame, landmark) by their correlation with what was found.

    An unsure encoder leans to the mean, near which play starts, and so would seem late by any
    measure that minded the scale.
    """
    weights = error**-2
    labels, found = (
        (part - (part * weights).sum(-2, keepdims=True) / weights.sum(0)) / error
        for part in (labels, found)
    )
    squares = np.square(labels).sum(axis=1) * np.square(found).sum(axis=0)
    explained = np.square((labels * found).sum(axis=1)) / (squares + 1e-12)
    return int(np.nanargmin(np.log(1.0001 - explained).sum(axis=1)))
