"""Replays play's commands in the model, to tell whether the model is the robot."""

from collections.abc import Sequence

import numpy as np

from atpil_ros.footage.take import Take
from atpil_ros.tasks.task import Task

MOST_EPISODES = 50
STEPS = 20
"""Only an episode's beginning is replayed: with no feedback, any error grows without bound."""


def replay_errors(task: Task, takes: Sequence[Take], command: str) -> dict[str, dict[str, float]]:
    """Return each driven joint's root mean square `error`, and that of its `motion`."""
    times = task.times[: STEPS + 1]
    found = [episode for take in takes if (episode := _episode(task, take, command, times))]
    if not found:
        return {}
    starts, commands, measured = map(np.array, zip(*found[:MOST_EPISODES], strict=True))
    states = [starts]
    for sent in commands.swapaxes(0, 1):
        actions = task.to_action(command, states[-1], sent)
        states.append(task.advance(states[-1], task.controls(states[-1], actions, clip=False)))
    # A simulated episode stands still once it has ended, whatever it is commanded.
    counted = np.diff(measured, axis=1, prepend=np.nan).any(axis=-1) | (not task.can_end)
    errors, motions = (
        np.sqrt(np.square(measured - other)[counted].mean(axis=0))
        for other in (task.positions(np.stack(states, axis=1)), measured[:, :1])
    )
    return {
        joint: {"error": float(errors[index]), "motion": float(motions[index])}
        for joint, index in zip(task.actuated, task.actuated_indices, strict=True)
    }


def _episode(
    task: Task, take: Take, command: str, times: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray] | None:
    """Return the first state, each step's command, and the positions that followed."""
    if take.robot is None or len(take.robot) < 3:
        return None
    if take.actions is not None:
        states = take.robot.values[: len(times)]
        actions = take.actions[: len(times) - 1].clip(-task.action_limit, task.action_limit)
        return states[0], task.to_command(command, states[:-1], actions), task.positions(states)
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
