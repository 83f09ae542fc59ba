"""Crops and shrinks a camera's frames."""

import math
import sys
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
        window = frames[(slice(None), *self._window(*frames.shape[1:3]))]
        if max(window.shape[1:3]) <= self.pixels:
            return np.ascontiguousarray(window)
        return np.stack([self.apply(frame) for frame in frames])

    def apply(self, frame: np.ndarray) -> np.ndarray:
        """Take and give (height, width, 3)."""
        frame = frame[self._window(*frame.shape[:2])]
        # A whole factor is both the fastest and the sharpest way to average.
        factor = math.ceil(max(frame.shape[:2]) / self.pixels)
        if factor == 1:
            return frame.copy()
        import cv2  # Slow to import, and the built-in cameras never get here.

        height, width = (max(1, side // factor) for side in frame.shape[:2])
        frame = frame[: height * factor, : width * factor]
        return cv2.resize(frame, (width, height), interpolation=cv2.INTER_AREA)

    def _window(self, height: int, width: int) -> tuple[slice, slice]:
        rows = slice(int(self.top * height), math.ceil(self.bottom * height))
        return rows, slice(int(self.left * width), math.ceil(self.right * width))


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
