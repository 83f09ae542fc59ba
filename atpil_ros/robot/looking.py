"""Finds the task's objects with a run's camera encoders, frame by frame."""

from collections import deque

import numpy as np

from atpil_ros.learning.grounded.encoder import surest

MEMORY = 400
"""Sightings that are pooled."""
SURPRISE = 5
"""In errors that the encoder expects. Sightings this far off mean that the object has moved."""
DOUBTS = 3
"""How many such sightings in a row are believed."""


class Sightings:
    """One coordinate of an object, pooled for as long as the object stays put.

    An arm hides its goal on reaching it, so the last frame alone would lose it.
    """

    def __init__(self) -> None:
        self._kept: deque[tuple[float, float]] = deque()
        self._doubts: list[tuple[float, float]] = []
        self.value = np.nan

    def add(self, found: float, error: float) -> None:
        least = min((kept_error for _, kept_error in self._kept), default=np.inf)
        if abs(found - self.value) > SURPRISE * np.hypot(error, least):
            self._doubts.append((found, error))
            if len(self._doubts) < DOUBTS:
                return
            self._kept = deque(self._doubts)
        else:
            self._kept.append((found, error))
        self._doubts = []
        if len(self._kept) > MEMORY:
            self._kept.remove(max(self._kept, key=lambda sighting: sighting[1]))
        self.value = float(surest(*np.transpose(self._kept)))
