"""Finds the task's objects with a run's camera encoders, frame by frame."""

import numpy as np

from atpil_ros.learning.grounded.encoder import surest

MEMORY = 11
"""The latest good sightings, which are pooled."""
GOOD = 1.7
"""A good sighting's error is within this factor of the least since the object last moved."""
SURPRISE = 4
"""In errors that the encoder expects. Sightings this far off mean that the object has moved."""
DOUBTS = 3
"""How many such sightings are believed, if none between them says otherwise."""


class Sightings:
    """One coordinate of an object, pooled for as long as the object stays put.

    An arm hides its goal on reaching it, so the last frame alone would lose it.
    """

    def __init__(self) -> None:
        self._kept = self._doubts = np.empty((0, 2))
        """Rows of a value and its error, oldest first."""
        self._least = np.inf
        self.value = np.nan

    def add(self, found: float, error: float) -> None:
        if _contradicts(found, error, self._kept):
            self._doubts = np.vstack([self._doubts, (found, error)])
            if len(self._doubts) < DOUBTS:
                return
            kept, self._doubts, self._least = self._doubts, self._doubts[:0], np.inf
        else:
            kept = np.vstack([self._kept, (found, error)])
            # A camera that cannot see the object agrees with anything, and settles no doubt.
            if _contradicts(found, error, self._doubts):
                self._doubts = self._doubts[:0]
        self._least = min(self._least, kept[:, 1].min())
        self._kept = kept[kept[:, 1] <= GOOD * self._least][-MEMORY:]
        self.value = float(surest(*self._kept.T))


def _contradicts(found: float, error: float, sightings: np.ndarray) -> bool:
    if not len(sightings):
        return False
    margin = SURPRISE * np.hypot(error, sightings[:, 1].min())
    return bool(abs(found - surest(*sightings.T)) > margin)
