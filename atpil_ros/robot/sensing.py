"""Builds the task's state from a running robot's messages, by name."""

import math
from collections.abc import Collection
from typing import Any

import numpy as np

from atpil_ros.errors import AtpilError, not_one_of
from atpil_ros.footage.joints import coordinates
from atpil_ros.footage.take import RESTART, SECOND, stamp_of
from atpil_ros.tasks.task import Task


class BadReading(ValueError):
    """A number that a command would rest on is missing or not finite."""


class Senses:
    def __init__(self, task: Task, placed: Collection[str]):
        """placed: the objects that have a topic of their own. Others are among the joints."""
        self._task = task
        for name in set(placed) - task.fixed.keys():
            raise AtpilError(not_one_of("object", name, task.fixed))
        elsewhere = {joint for name in placed for joint in task.fixed[name]}
        self.joints = {joint: i for i, joint in enumerate(task.joints) if joint not in elsewhere}
        self.state = np.zeros(task.start(1, np.random.default_rng(0)).shape[1])
        still = set(task.object_joints)
        self._moves = set(task.joints) - still if len(self.state) > len(task.joints) else set()
        self._stamps: dict[str, int] = {}

    def read(self, message: Any) -> list[str]:
        """Take a JointState, and return the joints of which it has news."""
        stamp, news = stamp_of(message.header), []
        positions, velocities = message.position, message.velocity
        for place, joint in enumerate(message.name[: len(positions)]):
            if joint not in self.joints or not self._is_new(joint, stamp):
                continue
            index = self.joints[joint]
            self.state[index] = _finite(positions[place], joint, "position")
            if joint in self._moves:
                velocity = velocities[place] if place < len(velocities) else math.nan
                self.state[len(self._task.joints) + index] = _finite(velocity, joint, "velocity")
            news.append(joint)
        return news

    def place(self, name: str, message: Any) -> bool:
        """Take an object's PointStamped or PoseStamped, and say whether it is news."""
        if not self._is_new(name, stamp_of(message.header)):
            return False
        for joint, value in zip(self._task.fixed[name], coordinates(name, message), strict=False):
            self.state[self._task.joints.index(joint)] = _finite(value, name, "position")
        return True

    def _is_new(self, name: str, stamp: int) -> bool:
        """A driver that has hung may repeat its last message for ever."""
        back = self._stamps.get(name, -1) - stamp if stamp else -1
        if 0 <= back < RESTART:
            return False
        self._stamps[name] = stamp
        if back > 0:
            raise BadReading(f"the stamps of '{name}' jumped back by {back / SECOND:.1f} s")
        return True


def _finite(value: float, name: str, quantity: str) -> float:
    if not math.isfinite(value):
        raise BadReading(f"the {quantity} of '{name}' is missing or not finite")
    return value
