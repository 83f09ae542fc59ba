"""Replays play's commands in the model, to tell whether the model is the robot."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import cached_property
from typing import Any

import numpy as np

from atpil_ros.footage.take import Take
from atpil_ros.tasks.motion import EXACT, Deviation, Motion
from atpil_ros.tasks.task import Task

MOST_EPISODES = 50
STEPS = 20
"""Only an episode's beginning is replayed: with no feedback, any error grows without bound."""
CLOSE_ENOUGH = 0.02
"""An error that is a smaller share of each joint's motion is left alone."""
DELAYS = range(4)
MOST_FACTOR = 2


class Replay:
    """Those episodes of play whose commands are known."""

    def __init__(self, task: Task, takes: Sequence[Take], command: str):
        self._task, self._command = task, command
        times = task.times[: STEPS + 1]
        found = [episode for take in takes if (episode := _episode(task, take, command, times))]
        self._episodes = list(map(np.array, zip(*found[:MOST_EPISODES], strict=True)))

    @cached_property
    def _exact_misses(self) -> np.ndarray:
        return self._misses(EXACT)

    def errors(self) -> dict[str, dict[str, float]]:
        """Return each driven joint's root mean square `error`, and that of its `motion`."""
        if not self._episodes:
            return {}
        errors, motions = _rms(self._exact_misses), self._motions()
        return {
            joint: {"error": float(error), "motion": float(motion)}
            for joint, error, motion in zip(self._task.actuated, errors, motions, strict=True)
        }

    def fit(self) -> dict[str, Any]:
        """Return the `Deviation` that explains play best, if it at least halves the error."""
        if not self._episodes:
            return {}
        motions = self._motions() + 1e-9
        if (before := _rms(self._exact_misses / motions)).max() < CLOSE_ENOUGH:
            return {}
        from scipy.optimize import least_squares  # Slow to import.

        def misses(logs: np.ndarray, delay: int) -> np.ndarray:
            mass, damping = np.exp(logs)
            return (self._misses(Deviation(mass, damping, delay)) / motions).ravel()

        bounds = -np.log(MOST_FACTOR), np.log(MOST_FACTOR)
        fits = [
            least_squares(misses, np.zeros(2), bounds=bounds, args=(delay,), max_nfev=8)
            for delay in DELAYS
        ]
        delay = int(np.argmin([fit.cost for fit in fits]))
        if _rms(fits[delay].fun) > _rms(before) / 2:
            return {}
        mass, damping = np.exp(fits[delay].x).round(2).tolist()
        return asdict(Deviation(mass, damping, delay))

    def _misses(self, deviation: Deviation) -> np.ndarray:
        task, (starts, commands, _) = self._task, self._episodes
        motion, states = Motion(task, starts, deviation), [starts]
        for sent in commands.swapaxes(0, 1):
            actions = task.to_action(self._command, states[-1], sent)
            states.append(motion.step(actions, clip=False))
        return self._from_measured(np.stack(states, axis=1))

    def _motions(self) -> np.ndarray:
        return _rms(self._from_measured(self._episodes[0][:, None]))

    def _from_measured(self, states: np.ndarray) -> np.ndarray:
        joints = self._task.actuated_indices
        return (self._episodes[2][..., joints] - states[..., joints]).reshape(-1, len(joints))


def _rms(values: np.ndarray) -> np.ndarray:
    return np.sqrt(np.square(values).mean(axis=0))


def _episode(
    task: Task, take: Take, command: str, times: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray] | None:
    """Return the first state, each step's command, and the positions that followed."""
    if take.robot is None or len(take.robot) < 3:
        return None
    if take.actions is not None:
        states = take.robot.values[: len(times)]
        commands = task.commands_of(command, states, take.actions[: len(times) - 1])
        return states[0], commands, task.positions(states)
    if take.commands is None or not len(take.commands):
        return None
    # A controller holds each command until the next, which is in force by the middle of its step.
    times = times + max(take.robot.times[0], take.commands.times[0] - task.step_time // 2)
    held = take.commands.times.searchsorted(times[:-1] + task.step_time // 2, "right") - 1
    positions = task.positions(take.robot.at(times))
    if np.isnan(positions).any():
        return None
    start = np.zeros_like(task.start(1, np.random.default_rng(0))[0])
    start[: len(task.joints)] = positions[0]
    if len(start) > len(task.joints):
        speeds = np.gradient(positions[:3], task.period, axis=0, edge_order=2)[0]
        start[len(task.joints) :] = speeds
    return start, take.commands.values[held], positions
