"""Reacher (appendix D.2): Gymnasium's `Reacher-v5` with a yellow goal and 54 steps."""

from functools import cached_property
from importlib.resources import files
from itertools import product
from pathlib import Path
from types import MappingProxyType

import mujoco
import numpy as np

from atpil_ros.policy import Policy
from atpil_ros.tasks.collisions import touching
from atpil_ros.tasks.model import MujocoTask, Perspective
from atpil_ros.tasks.task import in_disc

EXPERT = Path(__file__).with_name("reacher_expert.safetensors")
GOAL_RADIUS = 0.2
PERSPECTIVES = {
    name: Perspective(azimuth, elevation, distance=0.8, lookat=(0.0, 0.0, 0.005))
    for name, (azimuth, elevation) in {
        "top": (90, -90),
        "front": (90, -7),
        "side": (0, -7),
        "blank": (90, 0),
    }.items()
}
OBSTACLES = ("root", "sideS", "sideE", "sideN", "sideW")
"""Gymnasium lets the outer link pass through these, and a real one would not."""


class Reacher(MujocoTask):
    file = str(files("gymnasium") / "envs/mujoco/assets/reacher.xml")
    horizon = 54
    period = 0.02
    rough_steps = 1
    moving = ("elbow", "fingertip")
    objects = ("goal",)
    robot = "arm"
    views = PERSPECTIVES
    scenarios = MappingProxyType(
        {
            "easy": ("front", "side", "blank"),
            "duplicate": ("front", "side", "blank") * 3,
            "adversarial": ("top",) + ("blank",) * 5,
        }
    )

    def edit(self, spec: mujoco.MjSpec) -> None:
        spec.body("body1").name, spec.body("target").name = "elbow", "goal"
        spec.geom("target").rgba = (1, 1, 0, 1)
        # No two of this model's geoms can collide, and not looking saves a fifth of a step.
        spec.option.disableflags |= int(mujoco.mjtDisableBit.mjDSBL_CONTACT)

    def start(self, count: int, rng: np.random.Generator) -> np.ndarray:
        angles = rng.uniform(-0.1, 0.1, (count, 2))
        speeds = rng.uniform(-0.005, 0.005, (count, 2))
        return np.hstack([angles, in_disc(GOAL_RADIUS, count, rng), speeds, np.zeros((count, 2))])

    def observe(self, states: np.ndarray) -> np.ndarray:
        angles = states[:, :2]
        return np.hstack([np.cos(angles), np.sin(angles), states[:, 2:6], self._miss(states)])

    def reward(self, actions: np.ndarray, next_states: np.ndarray) -> np.ndarray:
        return -np.linalg.norm(self._miss(next_states), axis=1) - np.square(actions).sum(axis=1)

    def expert(self, observations: np.ndarray) -> np.ndarray:
        return self._expert(observations)

    def collides(self, states: np.ndarray) -> np.ndarray:
        outer, others = (
            [self.model.geom(n).id for n in names] for names in (("link1", "fingertip"), OBSTACLES)
        )
        return touching(self.model, self.positions(states), list(product(outer, others)))

    @cached_property
    def _expert(self) -> Policy:
        return Policy.load(EXPERT)

    def _miss(self, states: np.ndarray) -> np.ndarray:
        _, fingertip, goal = self.places(states).swapaxes(0, 1)
        return (fingertip - goal)[:, :2]
