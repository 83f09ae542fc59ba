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

    def axes(self) -> np.ndarray:
        """Return a matrix whose columns are the image's right, down and forward in the world."""
        azimuth, elevation = np.radians([self.azimuth, self.elevation])
        heading = np.array([np.cos(azimuth), np.sin(azimuth), 0.0])
        forward = np.cos(elevation) * heading + [0.0, 0.0, np.sin(elevation)]
        right = np.array([heading[1], -heading[0], 0.0])
        return np.column_stack([right, np.cross(forward, right), forward])

    def position(self) -> np.ndarray:
        return np.array(self.lookat) - self.distance * self.axes()[:, 2]
