"""Shrinks a frame by a whole factor, which is both the fastest and the sharpest way to average."""

import cv2
import numpy as np
from numba import njit, types

FACTORS = range(3, 257)
"""Ours. OpenCV takes thrice as long for them, but has vector code for 2, and no 16-bit limit."""


def shrink(frame: np.ndarray, factor: int) -> np.ndarray:
    """Average squares of pixels in (height, width, 3). What is left over at the edges is cut."""
    rows, columns, _ = frame.shape
    height, width = rows // factor, columns // factor
    if factor in FACTORS and height and width:
        small = np.empty((height, width, 3), np.uint8)
        _average(frame.reshape(rows, -1), factor, small)
        return small
    height, width = height or 1, width or 1
    frame = frame[: height * factor, : width * factor]
    return cv2.resize(frame, (width, height), interpolation=cv2.INTER_AREA)


_ANY_ROWS = types.Array(types.uint8, 2, "A", readonly=True)


@njit((_ANY_ROWS, types.intp, types.uint8[:, :, ::1]), cache=True, nogil=True)
def _average(rows: np.ndarray, factor: int, small: np.ndarray) -> None:
    height, width, _ = small.shape
    sums = np.empty(3 * width * factor, np.uint16)
    # Multiplying in fixed point spares a division, and unsigned indices spare a test of the sign.
    half, share = factor**2 // 2, 2**48 // factor**2 + 1
    one, two, three = np.uint64(1), np.uint64(2), np.uint64(3)
    for y in range(height):
        sums[:] = 0
        for place in range(y * factor, (y + 1) * factor):
            row = rows[place]
            for i in range(len(sums)):
                sums[i] += row[i]
        at, out = np.uint64(0), small[y]
        for x in range(width):
            red = green = blue = half
            for _ in range(factor):
                red, green, blue = red + sums[at], green + sums[at + one], blue + sums[at + two]
                at += three
            out[x, 0] = red * share >> 48
            out[x, 1] = green * share >> 48
            out[x, 2] = blue * share >> 48
