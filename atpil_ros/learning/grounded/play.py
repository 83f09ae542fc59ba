"""Play: ordinary actions that take the robot all over its workspace, and up to the objects."""

import numpy as np

from atpil_ros.tasks.task import Task, over_time

CANDIDATES = 6
"""Plans tried in the simulator for each episode of play."""
CELL = 0.5
NEAR = 0.2
"""The side of a workspace cell, and what counts as near, in standard deviations of the motion."""


class Play:
    """An actor that starts each episode by picking a plan from many that it has simulated.

    It prefers plans that visit seldom-seen cells, and plans that bring any part of the robot near
    an object. Things that are close hide each other, and an encoder must have seen that happen.
    """

    def __init__(self, task: Task, episodes: int, rng: np.random.Generator):
        self._task = task
        self._plans = plans = _random_plans(task, CANDIDATES * episodes, rng)
        starts = task.start(len(plans), rng)
        starts[:] = starts.mean(axis=0)
        states, _ = task.roll_out(starts, lambda _states, which, step: plans[which, step])
        paths = over_time(task.landmarks, states)[..., : task.moving_landmarks]
        self._spread = paths.std(axis=(0, 1)).mean()
        grid = np.concatenate(paths) // (CELL * self._spread)
        self._cells = np.unique(grid, axis=0, return_inverse=True)[1].reshape(len(plans), -1)
        self._visits = np.ones(self._cells.max() + 1)
        self._paths = paths.reshape(len(plans), -1, len(task.axes))
        self._picked: list[int] = []
        self._current: list[int] = []

    def __call__(self, states: np.ndarray, _episodes: slice, step: int) -> np.ndarray:
        if step == 0:
            self._current = [self._pick(start) for start in self._task.landmarks(states)]
        return self._plans[self._current, step]

    def _pick(self, landmarks: np.ndarray) -> int:
        task = self._task
        worth = (self._visits**-0.5)[self._cells].sum(axis=1)
        worth /= worth.max()
        for place in landmarks[task.moving_landmarks :].reshape(-1, len(task.axes)):
            offsets = self._paths - place
            distances = np.sqrt(np.einsum("pta,pta->pt", offsets, offsets))
            nearness = np.exp(-distances / (NEAR * self._spread)).sum(axis=1)
            worth += nearness / (nearness.max() + 1e-12)
        worth[self._picked] = -1
        self._picked.append(int(worth.argmax()))
        np.add.at(self._visits, self._cells[self._picked[-1]], 1)
        return self._picked[-1]


def _random_plans(task: Task, count: int, rng: np.random.Generator) -> np.ndarray:
    """Draw actions (plan, horizon, action) that are held for a while, from gentle to strong."""
    shape = (count, task.horizon, task.action_size)
    strength = task.action_scale * np.exp(rng.uniform(np.log(0.1), 0, (count, 1, 1)))
    pushes = strength * rng.uniform(-1, 1, shape)
    changes = rng.random(shape) < rng.uniform(1, 8, (count, 1, 1)) / task.horizon
    held = np.take_along_axis(pushes, changes.cumsum(axis=1) % task.horizon, axis=1)
    return held.clip(-task.action_limit, task.action_limit)
