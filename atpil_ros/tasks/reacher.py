"""Reacher (appendix D.2): Gymnasium's `Reacher-v5` with a yellow goal and 54 steps."""

import copy
from collections.abc import Collection
from functools import cached_property
from importlib.resources import files
from itertools import product
from pathlib import Path
from types import MappingProxyType

import mujoco
import numpy as np

from atpil_ros.cameras.colour import hue_turn
from atpil_ros.cameras.perspective import Perspective, Renderer
from atpil_ros.policy import Policy
from atpil_ros.tasks.physics import Physics, touching
from atpil_ros.tasks.task import Task, in_disc

EXPERT = Path(__file__).with_name("reacher_expert.safetensors")
GOAL_RADIUS = 0.2
PIXELS = 64
PERSPECTIVES = {
    name: Perspective(azimuth, elevation, distance=0.8, lookat=(0.0, 0.0, 0.005))
    for name, (azimuth, elevation) in {
        "top": (90, -90),
        "front": (90, -7),
        "side": (0, -7),
        "blank": (90, 0),
    }.items()
}
PARTS = {"arm": ("link0", "link1", "fingertip"), "goal": ("target",)}
OBSTACLES = ("root", "sideS", "sideE", "sideN", "sideW")
"""Gymnasium lets the outer link pass through these, and a real one would not."""


class Reacher(Task):
    horizon = 54
    shift = 5
    period = 0.02
    joints = ("joint0", "joint1", "target_x", "target_y")
    actuated = joints[:2]
    commands = ("effort",)
    moving = ("elbow", "fingertip")
    fixed = MappingProxyType({"goal": joints[2:]})
    observation_size = 10
    action_size = 2
    action_limit = 1.0
    action_scale = 0.25
    perspectives = tuple(PERSPECTIVES)
    parts = tuple(PARTS)
    scenarios = MappingProxyType(
        {
            "easy": ["front", "side", "blank"],
            "duplicate": ["front", "side", "blank"] * 3,
            "adversarial": ["top"] + ["blank"] * 5,
        }
    )

    def __init__(self) -> None:
        xml = files("gymnasium") / "envs/mujoco/assets/reacher.xml"
        self.model = model = mujoco.MjModel.from_xml_string(xml.read_text())
        model.geom("target").rgba = (1, 1, 0, 1)
        # No two of this model's geoms can collide, and not looking saves a fifth of a step.
        model.opt.disableflags |= int(mujoco.mjtDisableBit.mjDSBL_CONTACT)
        self._physics = Physics(model, substeps=round(self.period / model.opt.timestep))
        self._gear = model.actuator_gear[:, 0].copy()
        self._bodies = [model.body(name).id for name in ("body1", "fingertip", "target")]

    def start(self, count: int, rng: np.random.Generator) -> np.ndarray:
        angles = rng.uniform(-0.1, 0.1, (count, 2))
        speeds = rng.uniform(-0.005, 0.005, (count, 2))
        return np.hstack([angles, in_disc(GOAL_RADIUS, count, rng), speeds, np.zeros((count, 2))])

    def step(self, states: np.ndarray, actions: np.ndarray) -> np.ndarray:
        return self._physics.step(states, actions)

    def observe(self, states: np.ndarray) -> np.ndarray:
        angles = states[:, :2]
        return np.hstack([np.cos(angles), np.sin(angles), states[:, 2:6], self._miss(states)])

    def landmarks(self, states: np.ndarray) -> np.ndarray:
        return self._physics.body_positions(states)[:, self._bodies, :2].reshape(-1, 6)

    def reward(self, actions: np.ndarray, next_states: np.ndarray) -> np.ndarray:
        return -np.linalg.norm(self._miss(next_states), axis=1) - np.square(actions).sum(axis=1)

    def expert(self, observations: np.ndarray) -> np.ndarray:
        return self._expert(observations)

    def to_command(self, kind: str, states: np.ndarray, actions: np.ndarray) -> np.ndarray:
        return actions * self._gear

    def to_action(self, kind: str, states: np.ndarray, commands: np.ndarray) -> np.ndarray:
        return commands / self._gear

    def collides(self, states: np.ndarray) -> np.ndarray:
        return touching(self.model, self.positions(states), product(PARTS["arm"][1:], OBSTACLES))

    def renderer(
        self, perspective: str, hide: Collection[str] = (), zoom: int = 1, hue: float = 0
    ) -> Renderer:
        # Numba is slow to import, and evaluation draws nothing.
        from atpil_ros.cameras.rendering import make_renderer

        model = copy.copy(self.model)
        for geom in PARTS["arm"]:
            model.geom(geom).rgba[:3] = (model.geom(geom).rgba[:3] @ hue_turn(hue)).clip(0, 1)
        for part in hide:
            for geom in PARTS[part]:
                model.geom(geom).rgba[3] = 0
        return make_renderer(model, PERSPECTIVES[perspective], PIXELS * zoom, PIXELS * zoom)

    def pose(self, perspective: str) -> tuple[float, ...]:
        camera = PERSPECTIVES[perspective]
        return camera.azimuth, camera.elevation, camera.distance

    @cached_property
    def _expert(self) -> Policy:
        return Policy.load(EXPERT)

    def _miss(self, states: np.ndarray) -> np.ndarray:
        landmarks = self.landmarks(states)
        return landmarks[:, 2:4] - landmarks[:, 4:]
