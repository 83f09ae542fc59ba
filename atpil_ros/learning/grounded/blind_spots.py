"""What a rig cannot see: the paper's Theorems 1 and 2, for the cameras that the robot has met."""

from collections.abc import Sequence
from itertools import combinations_with_replacement

import numpy as np

from atpil_ros.selection import with_pairs

FAINT = 0.1
"""Information below this, summed over all cameras, counts as none."""
MINOR = 0.35
"""A landmark with a smaller weight in a direction goes unmentioned."""


def blind_directions(informations: Sequence[np.ndarray], names: Sequence[str]) -> list[dict]:
    """Return directions that no camera reveals, as weights on the standardised landmarks."""
    amounts, axes = np.linalg.eigh(np.sum(informations, axis=0))
    unseen = axes[:, amounts < FAINT] @ axes[:, amounts < FAINT].T
    directions = []
    for _ in range((amounts < FAINT).sum()):
        # Any basis would do, and the one nearest to single landmarks is the easiest to read.
        main = unseen.diagonal().argmax()
        direction = unseen[main] / np.sqrt(unseen[main, main])
        unseen = unseen - np.outer(direction, direction)
        order = np.argsort(-np.abs(direction))
        shown = [i for i in order if abs(direction[i]) > MINOR or i == main]
        directions.append({names[i]: round(float(direction[i]), 2) for i in shown})
    return directions


def never_together(informations: Sequence[np.ndarray], names: Sequence[str]) -> list[list[str]]:
    """Return the pairs of landmarks that the rig reveals, but whose product it does not."""
    total = np.sum([with_pairs(information) for information in informations], axis=0)
    amounts, axes = np.linalg.eigh(total)
    known = np.square(axes[:, amounts >= FAINT]).sum(axis=1) > 0.5
    pairs = combinations_with_replacement(range(len(names)), 2)
    return [
        [names[one], names[other]]
        for (one, other), together in zip(pairs, known[len(names) :], strict=True)
        if one != other and known[one] and known[other] and not together
    ]
