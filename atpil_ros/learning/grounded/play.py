"""Play: ordinary actions that take the robot all over its workspace, and up to the objects."""

import numpy as np

from atpil_ros.tasks.task import Actor, Task, over_time

CANDIDATES = 6
"""Plans tried in the simulator for each episode of play."""
CELL = 0.5
NEAR = 0.2
"""The side of a workspace cell, and what counts as near, in standard deviations of the motion."""


class Play:
    """An actor that starts each episode by picking a plan from many that it has simulated.

    It prefers plans that visit seldom-seen cells. In every other episode it also prefers those
    that come near an object: things that are close hide each other, and an encoder must have seen
    that happen. If all did, the robot's pose would give away an object that no camera sees.
    """

    def __init__(self, task: Task, episodes: int, rng: np.random.Generator):
        self._task = task
        self._plans = plans = _random_plans(task, CANDIDATES * episodes, rng)
        starts = task.start(len(plans), rng)
        starts[:] = starts.mean(axis=0)
        states, _ = task.rough.roll_out(starts, lambda _states, which, step: plans[which, step])
        places = over_time(task.places, states)[:, :, : len(task.moving)]
        points, axes = zip(*task.seen[: task.moving_landmarks], strict=True)
        paths = places[:, :, points, axes]
        self._spread = paths.std(axis=(0, 1)).mean()
        # Any mix of a cell's indices with irrational weights names it, and sorts far faster.
        cells = paths // (CELL * self._spread) @ np.exp(np.linspace(0, 1, paths.shape[-1]))
        self._cells = np.unique(cells.round(9), return_inverse=True)[1].reshape(len(plans), -1)
        self._visits = np.ones(self._cells.max() + 1)
        self._paths = places.reshape(len(plans), -1, places.shape[-1]).T.astype(
            np.float32, order="C"
        )
        self._picked: list[int] = []
        self._current: list[int] = []

    def __call__(self, states: np.ndarray, _episodes: slice, step: int) -> np.ndarray:
        if step == 0:
            self._current = [self._pick(start) for start in self._task.places(states)]
        return self._plans[self._current, step]

    def _pick(self, places: np.ndarray) -> int:
        task = self._task
        worth = (self._visits**-0.5)[self._cells].sum(axis=1)
        worth /= worth.max()
        for place in places[len(task.moving) :] if len(self._picked) % 2 else ():
            offsets = self._paths - place.astype(np.float32)[:, None, None]
            distances = np.sqrt(np.square(offsets).sum(axis=0))
            nearness = np.exp(distances / float(-NEAR * self._spread)).sum(axis=0)
            worth += nearness / (nearness.max() + 1e-12)
        worth[self._picked] = -1
        self._picked.append(int(worth.argmax()))
        np.add.at(self._visits, self._cells[self._picked[-1]], 1)
        return self._picked[-1]


class InTurn:
    """Has an actor take its episodes in order, however they are batched or resumed."""

    def __init__(self, actor: Actor):
        self._actor, self._current = actor, slice(0, 0)

    def __call__(self, states: np.ndarray, _episodes: slice, step: int) -> np.ndarray:
        if step == 0:
            self._current = slice(self._current.stop, self._current.stop + len(states))
        return self._actor(states, self._current, step)


def _random_plans(task: Task, count: int, rng: np.random.Generator) -> np.ndarray:
    """Draw actions (plan, horizon, action) that are held for a while, from gentle to strong."""
    shape = (count, task.horizon, task.action_size)
    strength = task.action_scale * np.exp(rng.uniform(np.log(0.1), 0, (count, 1, 1)))
    pushes = strength * rng.uniform(-1, 1, shape)
    changes = rng.random(shape) < rng.uniform(1, 8, (count, 1, 1)) / task.horizon
    held = np.take_along_axis(pushes, changes.cumsum(axis=1) % task.horizon, axis=1)
    return held.clip(-task.action_limit, task.action_limit)
