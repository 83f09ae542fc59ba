"""What the gate holds a robot to, checked and in the task's order of joints."""

from dataclasses import dataclass

import numpy as np

from atpil_ros.errors import AtpilError
from atpil_ros.settings.robot import RobotSettings
from atpil_ros.tasks.task import Task

UNLIMITED = {
    "command_min": -np.inf,
    "command_max": np.inf,
    "max_rate": np.inf,
    "position_min": -np.inf,
    "position_max": np.inf,
    "stop_effort": 0.0,
}
"""What the simulated robot may leave unsaid. It clips commands to the task's own limit."""


@dataclass(frozen=True)
class Limits:
    command: str
    joints: tuple[str, ...]
    controller_order: np.ndarray
    """Indices that put a command in the order in which the controller takes it."""
    command_min: np.ndarray
    command_max: np.ndarray
    max_rate: np.ndarray
    position_min: np.ndarray
    position_max: np.ndarray
    stop_effort: np.ndarray

    @classmethod
    def of(cls, task: Task, robot: RobotSettings) -> "Limits":
        if robot.command_topic:
            _require_all(robot)
        command, order = command_kind(task, robot), controller_order(task, robot)
        lists = {key: per_joint(task, robot, key, absent) for key, absent in UNLIMITED.items()}
        limits = cls(command, task.actuated, order, **lists)
        limits._check()
        return limits

    def clamp(self, wanted: np.ndarray, before: np.ndarray, seconds: float) -> np.ndarray:
        """Return the nearest command that is allowed so long after the one before."""
        wanted = np.minimum(np.maximum(wanted, self.command_min), self.command_max)
        if self.command == "position":
            wanted = np.minimum(np.maximum(wanted, self.position_min), self.position_max)
        change = self.max_rate * seconds
        return np.minimum(np.maximum(wanted, before - change), before + change)

    def rest(self, positions: np.ndarray) -> np.ndarray:
        """Return the command that stops a robot which is at these positions."""
        if self.command == "position":
            return positions.copy()
        return np.zeros_like(positions) + (self.stop_effort if self.command == "effort" else 0)

    def _check(self) -> None:
        for what in ("command", "position"):
            if (getattr(self, f"{what}_min") >= getattr(self, f"{what}_max")).any():
                raise AtpilError(
                    f"robot.{what}_min should be below robot.{what}_max for every joint."
                )
        rest = self.rest(np.zeros(len(self.joints)))
        if (
            self.command != "position"
            and (rest != rest.clip(self.command_min, self.command_max)).any()
        ):
            raise AtpilError(
                "the command that stops the robot, zero velocity or robot.stop_effort, lies "
                "outside robot.command_min to robot.command_max."
            )


def command_kind(task: Task, robot: RobotSettings) -> str:
    command = task.commands[0] if robot.command == "auto" else robot.command
    if command not in task.commands:
        raise AtpilError(
            f"robot.command is '{command}', but this task's actions can only be sent as "
            f"{' or '.join(task.commands)}."
        )
    return command


def controller_order(task: Task, robot: RobotSettings) -> np.ndarray:
    joints = robot.joints or list(task.actuated)
    if sorted(joints) != sorted(task.actuated):
        raise AtpilError(
            f"robot.joints is {joints}, but should have each of {list(task.actuated)} once."
        )
    return np.array([task.actuated.index(joint) for joint in joints])


def per_joint(task: Task, robot: RobotSettings, key: str, absent: float | np.ndarray) -> np.ndarray:
    """Return one of the robot's lists in the task's order of joints."""
    joints, values = robot.joints or list(task.actuated), getattr(robot, key)
    if not values:
        return np.zeros(len(joints)) + absent
    if len(values) != len(joints):
        raise AtpilError(f"robot.{key} has {len(values)} numbers for the joints {joints}.")
    return np.array([values[joints.index(joint)] for joint in task.actuated], float)


def _require_all(robot: RobotSettings) -> None:
    needed = ["command", "joints", *UNLIMITED]
    if robot.command not in ("auto", "effort"):
        needed.remove("stop_effort")
    if missing := [f"robot.{key}" for key in needed if getattr(robot, key) in ("auto", [])]:
        raise AtpilError(
            f"a real robot is never commanded without its limits. Set {', '.join(missing)}."
        )
