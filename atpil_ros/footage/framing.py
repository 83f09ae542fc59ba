"""Crops and shrinks a camera's frames."""

import math
from typing import NamedTuple

import numpy as np

CLOSE_UP = 112
MARGIN = 0.25
"""Added on each side of where things were seen to move, as a share of that region's longer side."""


class Framing(NamedTuple):
    """A window in shares of the frame, and the most pixels that its longer side may keep."""

    left: float = 0.0
    top: float = 0.0
    right: float = 1.0
    bottom: float = 1.0
    pixels: int = 160

    def apply_to_all(self, frames: np.ndarray) -> np.ndarray:
        """Take and give (frame, height, width, 3)."""
        if self[:4] == Framing()[:4] and max(frames.shape[1:3]) <= self.pixels:
            return frames
        return np.stack([self.apply(frame) for frame in frames])

    def apply(self, frame: np.ndarray) -> np.ndarray:
        """Take and give (height, width, 3)."""
        height, width = frame.shape[:2]
        rows = slice(int(self.top * height), math.ceil(self.bottom * height))
        frame = frame[rows, int(self.left * width) : math.ceil(self.right * width)]
        # A whole factor is both the fastest and the sharpest way to average.
        factor = math.ceil(max(frame.shape[:2]) / self.pixels)
        if factor == 1:
            return frame.copy()
        import cv2  # Slow to import, and the built-in cameras never get here.

        height, width = (max(1, side // factor) for side in frame.shape[:2])
        frame = frame[: height * factor, : width * factor]
        return cv2.resize(frame, (width, height), interpolation=cv2.INTER_AREA)


def close_up(moving: np.ndarray) -> Framing:
    """Frame the pixels (height, width) that moved in the whole view, unless it is small."""
    whole = Framing()
    if max(moving.shape) <= whole.pixels // 2:
        return whole
    places = np.argwhere(moving)
    low, high = places.min(axis=0), places.max(axis=0) + 1
    margin = MARGIN * (high - low).max()
    window = (np.array([low - margin, high + margin]) / moving.shape).clip(0, 1)
    (top, left), (bottom, right) = window.tolist()
    return Framing(left, top, right, bottom, CLOSE_UP)
