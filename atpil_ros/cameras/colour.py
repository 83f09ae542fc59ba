"""Hue, as a rotation about the grey axis of RGB."""

import numpy as np


def hue_turn(degrees: float) -> np.ndarray:
    """Return the matrix that turns colours, as row vectors. 120° takes red to green."""
    angle = np.radians(degrees)
    cycle = np.roll(np.eye(3), 1, axis=1)
    turn = np.cos(angle) * np.eye(3) + np.sin(angle) * (cycle - cycle.T) / np.sqrt(3)
    return turn + (1 - np.cos(angle)) / 3
