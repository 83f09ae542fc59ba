"""Reads the robot's joint positions from its joint states and its objects' topics."""

import math
import re
from collections.abc import Mapping, Sequence
from statistics import median
from typing import Any

import numpy as np

from atpil_ros.errors import AtpilError
from atpil_ros.footage.take import Track


def coordinates(name: str, message: Any) -> tuple[float, float, float]:
    """Return an object's position in the robot's base frame."""
    if re.search("camera|optical", frame := message.header.frame_id):
        raise AtpilError(
            f"the {name}'s position is given in the frame '{frame}', which is a camera's. "
            "Publish it in the robot's base frame: no transform is applied."
        )
    point = message.pose.position if hasattr(message, "pose") else message.point
    return point.x, point.y, point.z


class JointReader:
    """Goes by name in every message, and remembers the joints that a message leaves out."""

    def __init__(self, joints: Sequence[str], objects: Mapping[str, Sequence[str]]):
        """objects: for each task object, the joints that are its x, y and perhaps z."""
        self._objects = objects
        self._positions = dict.fromkeys(joints, math.nan)
        self._fixed = [joints.index(joint) for names in objects.values() for joint in names]
        self._placed: set[str] = set()
        self._heard: set[str] = set()

    def place(self, name: str, message: Any) -> None:
        """Take an object's position from a PointStamped or a PoseStamped."""
        self._positions.update(zip(self._objects[name], coordinates(name, message), strict=False))
        self._placed.update(self._objects[name])

    def read(self, message: Any) -> list[float] | None:
        """Return all positions, NaN for any not yet heard of, if this JointState has news."""
        self._heard.update(message.name)
        news = False
        for joint, position in zip(message.name, message.position.tolist(), strict=False):
            if joint in self._positions and joint not in self._placed:
                if not math.isfinite(position):
                    raise AtpilError(
                        f"joint '{joint}' has the position {position} in the robot's play. "
                        "Mend its driver, and record again."
                    )
                self._positions[joint], news = position, True
        return list(self._positions.values()) if news else None

    def complete(self, track: Track) -> Track:
        """Give each object one place for the whole episode, and drop the incomplete samples."""
        values = track.values.copy()
        known = ~np.isnan(values)
        for joint, heard in zip(self._positions, known.any(axis=0), strict=True):
            if not heard:
                raise AtpilError(self.missing(joint))
        for column in self._fixed:
            values[:, column] = median(values[known[:, column], column].tolist())
        whole = ~np.isnan(values).any(axis=1)
        return Track(track.times[whole], values[whole])

    def missing(self, joint: str) -> str:
        """Word the message for a joint that never came."""
        heard = ", ".join(sorted(self._heard)) or "none"
        text = f"play has no position for joint '{joint}'. The joint states name: {heard}."
        for name, joints in self._objects.items():
            if joint in joints:
                text += f" If the {name} has a topic of its own, set 'objects.{name}' to it."
        return text
