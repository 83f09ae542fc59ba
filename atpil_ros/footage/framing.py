"""Crops and shrinks a camera's frames."""

import math
import sys
from collections.abc import Callable
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

CLOSE_UP = 112
MARGIN, BAND_MARGIN = 0.25, 0.15
"""Added on each side of where things were seen to move, as a share of that region's longer side."""


class Framing(NamedTuple):
    """A window in shares of the frame, and the most pixels that its longer side may keep."""

    left: float = 0.0
    top: float = 0.0
    right: float = 1.0
    bottom: float = 1.0
    pixels: int = 160

    @property
    def is_plain_crop(self) -> bool:
        """Whether it gives the same when applied to what the default framing has given."""
        return self.pixels != CLOSE_UP

    def apply_to_all(self, frames: np.ndarray) -> np.ndarray:
        """Take and give (frame, height, width, 3)."""
        window, factor = _plan(self, *frames.shape[1:3])
        if factor == 1:
            return np.ascontiguousarray(frames[:, *window])
        return np.stack([self.apply(frame) for frame in frames])

    def apply(self, frame: np.ndarray) -> np.ndarray:
        """Take and give (height, width, 3)."""
        window, factor = _plan(self, *frame.shape[:2])
        return frame[window].copy() if factor == 1 else load_shrinker()(frame[window], factor)


@lru_cache
def _plan(framing: Framing, height: int, width: int) -> tuple[tuple[slice, slice], int]:
    """Return the window's rows and columns, and the whole factor by which it must shrink."""
    left, top, right, bottom, pixels = framing
    rows = slice(int(top * height), math.ceil(bottom * height))
    columns = slice(int(left * width), math.ceil(right * width))
    longer = max(rows.stop - rows.start, columns.stop - columns.start)
    return (rows, columns), math.ceil(longer / pixels)


@cache
def load_shrinker() -> Callable[[np.ndarray, int], np.ndarray]:
    """It is slow to import, and the built-in cameras never need it."""
    from atpil_ros.footage.shrinking import shrink

    return shrink


UNTOUCHED = Framing(pixels=sys.maxsize)


def close_up(moving: np.ndarray) -> Framing:
    """Frame the pixels (height, width) that moved in the whole view.

    A small frame has no detail to gain, so it is only cut down to a band, where that halves it.
    """
    small = max(moving.shape) <= Framing().pixels // 2
    places = np.argwhere(moving)
    low, high = places.min(axis=0), places.max(axis=0) + 1
    margin = (BAND_MARGIN if small else MARGIN) * (high - low).max()
    window = (np.array([low - margin, high + margin]) / moving.shape).clip(0, 1)
    if small:
        sides = window[1] - window[0]
        window[:, (sides > 0.5) | (high - low > (high - low).max() / 2)] = [[0], [1]]
    (top, left), (bottom, right) = window.tolist()
    return Framing(left, top, right, bottom, Framing().pixels if small else CLOSE_UP)
