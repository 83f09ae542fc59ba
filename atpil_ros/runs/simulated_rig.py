"""The rig of `--direct`: the simulated world, called with no ROS between."""

from collections.abc import Sequence

import numpy as np

from atpil_ros.learning.interfaces import Episodes
from atpil_ros.tasks.task import Actor
from atpil_ros.tasks.world import SimulatedWorld


class SimulatedRig:
    def __init__(self, world: SimulatedWorld):
        self._world = world
        self.views: Sequence[str] = list(world.cameras)

    def watch(self, view: str, count: int) -> np.ndarray:
        return self._world.film(view, *self._world.demonstrate(count))

    def film(self, actor: Actor, count: int, views: Sequence[str]) -> Episodes:
        world = self._world
        numbers, starts = world.begin(count)
        states, actions = world.task.roll_out(starts, actor)
        frames = {view: world.film(view, numbers, states) for view in views}
        return Episodes(states, actions, frames)
