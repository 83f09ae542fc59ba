"""Plans a real robot's play in the model, and keeps the robot on the plan."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import solve_discrete_are

from atpil_ros.errors import AtpilError
from atpil_ros.learning.grounded.play import Play
from atpil_ros.robot.limits import Limits, per_joint
from atpil_ros.settings import Settings
from atpil_ros.tasks.task import Task

STRENGTHS = 0.7 ** np.arange(20)
"""Shares of a plan's actions, of which the greatest that is safe is played."""
MARGIN = 0.1
"""The share of each joint's range that plans leave free at either end, for the model's error."""
HOMING = 2
"""The way home takes so many episode lengths, and half of one more to settle."""
AT_HOME = 0.02
"""As a share of each joint's range."""


@dataclass(frozen=True)
class Course:
    """A motion that was safe in the model: perhaps an episode of play, and then the way home."""

    states: np.ndarray
    actions: np.ndarray
    playing: int
    """How many of its steps are play."""


def homing_steps(task: Task) -> int:
    return int((HOMING + 0.5) * task.horizon)


class Planner:
    def __init__(self, task: Task, settings: Settings, limits: Limits, rng: np.random.Generator):
        self._task, self._limits = task, limits
        self._play = Play(task, settings.grounded.play_episodes, rng)
        self._joints = task.actuated_indices
        state = task.start(100, rng).mean(axis=0)
        moving = len(state) > len(task.joints)
        self._steered = self._joints + [len(task.joints) + i for i in self._joints if moving]
        state[len(task.joints) :] = 0
        state[self._joints] = self._home = per_joint(
            task, settings.robot, "home", state[self._joints]
        )
        self._span = limits.position_max - limits.position_min
        if not self._is_safe(state[None], self._home):
            raise AtpilError(
                f"the home position {self._home.round(3).tolist()} collides, or is within "
                f"{MARGIN:.0%} of the end of a joint's range. Set robot.home."
            )
        self._gain = self._feedback_gain(state)

    def is_home(self, state: np.ndarray) -> bool:
        return bool((np.abs(state[self._joints] - self._home) < AT_HOME * self._span).all())

    def plan(self, state: np.ndarray, play: bool) -> Course | None:
        """Return the boldest course from this state that is safe in the model, if there is one."""
        task = self._task
        plans = np.empty((1, 0, task.action_size))
        if play:
            plans = STRENGTHS[:, None, None] * task.roll_out(state[None], self._play)[1]
        for states, actions in zip(*self._simulate(state, plans), strict=True):
            if self._is_safe(states, state[self._joints]):
                return Course(states, actions, plans.shape[1])
        return None

    def steer(self, course: Course, step: int, state: np.ndarray) -> np.ndarray:
        """Return the planned action, corrected for how far the robot has strayed."""
        return course.actions[step] + (course.states[step] - state)[self._steered] @ self._gain

    def _simulate(self, start: np.ndarray, plans: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Follow each plan and then go home, under the clamps that the gate will apply."""
        task, limits = self._task, self._limits
        states, actions = [np.tile(start, (len(plans), 1))], []
        sent = limits.rest(states[0][:, self._joints])

        def advance(wanted: np.ndarray) -> None:
            nonlocal sent
            sent = limits.clamp(
                task.to_command(limits.command, states[-1], wanted), sent, task.period
            )
            actions.append(task.to_action(limits.command, states[-1], sent))
            states.append(task.step(states[-1], actions[-1]))

        for wanted in plans.swapaxes(0, 1):
            advance(wanted)
        away = states[-1][:, self._joints] - self._home
        for share in (np.arange(homing_steps(task)) / (HOMING * task.horizon)).clip(0, 1):
            aim = np.zeros_like(states[-1])
            aim[:, self._joints] = self._home + away * (1 + np.cos(np.pi * share)) / 2
            advance((aim - states[-1])[:, self._steered] @ self._gain)
        return np.stack(states, axis=1), np.stack(actions, axis=1)

    def _is_safe(self, states: np.ndarray, start: np.ndarray) -> bool:
        """A robot that starts inside the margin may leave it, but not go deeper."""
        limits, positions = self._limits, states[:, self._joints]
        low, high = (
            limits.position_min + MARGIN * self._span,
            limits.position_max - MARGIN * self._span,
        )
        if len(states) > 1:
            slack = 1e-3 * self._span
            low, high = np.minimum(low, start - slack), np.maximum(high, start + slack)
        inside = ((low <= positions) & (positions <= high)).all()
        return bool(inside and not self._task.collides(states).any())

    def _feedback_gain(self, home: np.ndarray) -> np.ndarray:
        """Return the LQR gain (steered state, action) of the model, linearised at home.

        A twentieth of a joint's range costs as much as the greatest action that is allowed.
        """
        task, limits, count, nudge = self._task, self._limits, len(self._steered), 1e-5
        changes = nudge * np.eye(1 + count + task.action_size)[:, 1:]
        states = np.tile(home, (len(changes), 1))
        states[:, self._steered] += changes[:, :count]
        after = task.step(states, changes[:, count:])[:, self._steered]
        dynamics, control = np.hsplit((after[1:] - after[0]).T / nudge, [count])
        bounds = np.array([limits.command_min, limits.command_max])
        allowed = np.abs(task.to_action(limits.command, home[None], bounds)).min(axis=0)
        effort = np.diag(allowed.clip(1e-6, task.action_limit) ** -2)
        error = np.diag(np.pad((self._span / 20) ** -2, (0, count - len(self._joints))))
        cost = solve_discrete_are(dynamics, control, error, effort)
        return np.linalg.solve(effort + control.T @ cost @ control, control.T @ cost @ dynamics).T
