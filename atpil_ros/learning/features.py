"""Appendix E's feature expectations, with a view's pixels as its features."""

from collections.abc import Sequence

import numpy as np

SIDE = 32


def feature_expectation(episodes: Sequence[np.ndarray], discount: float) -> np.ndarray:
    """Return the discounted sum of frames (time, height, width, 3), averaged over the episodes.

    It is brought to one size, so that unlike cameras can be compared, and flattened.
    """
    image = sum(
        np.einsum("t,t...->...", (discount ** np.arange(len(frames))).astype(np.float32), frames)
        for frames in episodes
    ) / len(episodes)
    for axis, size in enumerate(np.shape(image)[:2]):
        edges = np.arange(SIDE + 1) * size // SIDE
        widths = np.diff(edges).clip(1).reshape(-1, *[1] * (2 - axis))
        image = np.add.reduceat(image, edges[:-1], axis) / widths
    return np.ravel(image)
