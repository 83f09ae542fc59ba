"""Plans play: ordinary actions that take the robot all over its workspace."""

import numpy as np

from atpil_ros.tasks.task import Task, over_time

CANDIDATES = 4
"""Plans tried in the simulator for each one that is kept."""
CELL = 0.5
"""The side of a workspace cell, in standard deviations of the landmarks."""


def plan_play(task: Task, count: int, rng: np.random.Generator) -> np.ndarray:
    """Return actions (episode, horizon, action), picked in the simulator for where they go."""
    plans = _random_plans(task, CANDIDATES * count, rng)
    starts = task.start(1, rng).repeat(len(plans), axis=0)
    states, _ = task.roll_out(starts, lambda _states, episodes, step: plans[episodes, step])
    landmarks = over_time(task.landmarks, states)
    grid = (landmarks - landmarks[0, 0]) // (CELL * landmarks.std(axis=(0, 1)) + 1e-9)
    cells = np.unique(grid.reshape(-1, grid.shape[-1]), axis=0, return_inverse=True)[1]
    return rng.permutation(plans[_most_novel(cells.reshape(len(plans), -1), count)])


def _random_plans(task: Task, count: int, rng: np.random.Generator) -> np.ndarray:
    """Draw actions that are held for a while, from gentle to strong."""
    shape = (count, task.horizon, task.action_size)
    strength = task.action_scale * np.exp(rng.uniform(np.log(0.15), 0, (count, 1, 1)))
    pushes = strength * rng.uniform(-1, 1, shape)
    changes = rng.random(shape) < rng.uniform(1, 8, (count, 1, 1)) / task.horizon
    held = np.take_along_axis(pushes, changes.cumsum(axis=1) % task.horizon, axis=1)
    return held.clip(-task.action_limit, task.action_limit)


def _most_novel(cells: np.ndarray, count: int) -> list[int]:
    """Pick rows of cells (plan, time) one by one, each for visiting the least visited cells."""
    visits = np.ones(cells.max() + 1)
    chosen: list[int] = []
    for _ in range(count):
        novelty = (visits**-0.5)[cells].sum(axis=1)
        novelty[chosen] = -1
        chosen.append(int(novelty.argmax()))
        np.add.at(visits, cells[chosen[-1]], 1)
    return chosen
