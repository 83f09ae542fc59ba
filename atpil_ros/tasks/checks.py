"""Tries a user's task and expert once, so that their faults are named before any training."""

from collections.abc import Callable
from typing import Any

import numpy as np

from atpil_ros.errors import AtpilError
from atpil_ros.tasks.task import Task

COUNT = 101
"""Episodes in the trial: unlike any other size, so that a transposed result shows."""


def check_lengths(task: Task, horizon: int) -> None:
    """Check the task's own horizon, and one that takes its place unless it is 0."""
    for steps in (task.horizon, horizon or task.horizon):
        if not (isinstance(steps, int) and isinstance(task.shift, int) and 0 < task.shift < steps):
            raise AtpilError(
                f"the horizon is {steps} and the shift {task.shift}, but both should be whole "
                "numbers of steps, and the horizon the greater."
            )


def check_task(task: Task) -> None:
    rng = np.random.default_rng(0)
    sizes = [2 * len(task.joints), len(task.joints)][: 1 if hasattr(task, "model") else 2]
    states = _tried("the task's `start`", [(COUNT, size) for size in sizes], task.start, COUNT, rng)
    observations = _tried("the task's `observe`", [(COUNT, -1)], task.observe, states)
    actions = np.zeros((COUNT, task.action_size))
    if type(task).reward is not Task.reward:
        _tried("the task's `reward`", [(COUNT,)], task.reward, actions, states)
    if task.can_end and _tried("the task's `ended`", [(COUNT,)], task.ended, states).dtype != bool:
        raise AtpilError("the task's `ended` should return true or false for each state.")
    if task.has_expert:
        _tried("the expert", [actions.shape], task.expert, observations)
    _tried("the task's model", [(COUNT, -1)], task.landmarks, task.step(states, actions))


def _tried(
    name: str, shapes: list[tuple[int, ...]], function: Callable[..., Any], *arguments: Any
) -> np.ndarray:
    """A size of -1 stands for any."""
    given = f"a batch of {COUNT}"
    if isinstance(arguments[0], np.ndarray):
        given += f", shaped {arguments[-1].shape}"
    try:
        result = function(*arguments)
    except AtpilError:
        raise
    except Exception as error:  # It is the user's code.
        raise AtpilError(f"{name} fails on {given}: {error!r}") from None
    found = np.shape(result) if isinstance(result, np.ndarray) else None
    if found is None or not any(
        len(found) == len(shape) and all(b in (a, -1) for a, b in zip(found, shape, strict=True))
        for shape in shapes
    ):
        wanted = str(shapes[0]).replace("-1", "any")
        got = type(result).__name__ if found is None else found
        raise AtpilError(f"for {given}, {name} gives {got}, but should give an array {wanted}.")
    if not np.isfinite(result).all():
        raise AtpilError(f"{name} gives NaN or infinity.")
    return np.asarray(result)
