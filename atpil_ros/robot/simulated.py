"""A simulated robot behind a forward command controller."""

import math

import numpy as np

from atpil_ros.robot.limits import Limits
from atpil_ros.tasks.motion import EXACT, Deviation, Motion
from atpil_ros.tasks.task import Task

TIMEOUT = 0.2
"""Seconds without a command after which it stops by itself, as a real controller must."""


class SimulatedRobot:
    def __init__(self, task: Task, limits: Limits, state: np.ndarray, world: Deviation = EXACT):
        self._task, self._limits, self._world = task, limits, world
        self.put(state)
        self._command = np.zeros(task.action_size)
        self._heard = -math.inf

    def put(self, state: np.ndarray) -> None:
        self.state, self._motion = state, Motion(self._task, state[None], self._world)

    def command(self, values: list[float], now: float) -> None:
        if len(values) == len(self._command) and np.isfinite(values).all():
            self._command[self._limits.controller_order] = values
            self._heard = now

    def is_commanded(self, now: float) -> bool:
        return now - self._heard <= max(TIMEOUT, 2 * self._task.period)

    def step(self, now: float) -> np.ndarray:
        """Advance by one period, and return the action that was applied."""
        task, action = self._task, np.zeros(len(self._command))
        if self.is_commanded(now):
            action = task.to_action(self._limits.command, self.state, self._command)
        self.state = self._motion.step(action[None])[0]
        return action
