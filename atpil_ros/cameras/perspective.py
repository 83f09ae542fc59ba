"""Where a camera stands, and the interface that every renderer has."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np


class Renderer(Protocol):
    """Draws one perspective of a scene."""

    def render(self, positions: np.ndarray) -> np.ndarray:
        """Turn joint positions (frame, joint) into frames (frame, height, width, 3), uint8 RGB."""
        ...


@dataclass(frozen=True)
class Perspective:
    """A camera that looks at a point, in MuJoCo's free-camera terms (degrees and metres)."""

    azimuth: float
    elevation: float
    distance: float
    lookat: tuple[float, float, float] = (0.0, 0.0, 0.0)
    fovy: float = 0.0
    """The vertical field of view, or 0 for the model's."""
    roll: float = 0.0

    @classmethod
    def at(cls, position: np.ndarray, turn: np.ndarray, fovy: float) -> "Perspective":
        """Describe a camera of a model, whose own axes are the image's right, up and back."""
        x, y, z = forward = -turn[:, 2]
        azimuth, elevation = np.degrees([np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))]).tolist()
        right, down, _ = turn[:, 0] @ cls(azimuth, elevation, 1).axes()
        roll = float(np.degrees(np.arctan2(down, right)))
        return cls(azimuth, elevation, 1.0, tuple(position + forward), fovy, roll)

    def axes(self) -> np.ndarray:
        """Return a matrix whose columns are the image's right, down and forward in the world."""
        azimuth, elevation, roll = np.radians([self.azimuth, self.elevation, self.roll])
        heading = np.array([np.cos(azimuth), np.sin(azimuth), 0.0])
        forward = np.cos(elevation) * heading + [0.0, 0.0, np.sin(elevation)]
        level = np.array([heading[1], -heading[0], 0.0])
        right = np.cos(roll) * level + np.sin(roll) * np.cross(forward, level)
        return np.column_stack([right, np.cross(forward, right), forward])

    def position(self) -> np.ndarray:
        return np.array(self.lookat) - self.distance * self.axes()[:, 2]
