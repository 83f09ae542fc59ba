"""Point (appendix D.1): a yellow chaser walks to a blue goal."""

from collections.abc import Collection
from dataclasses import dataclass
from types import MappingProxyType

import numpy as np

from atpil_ros.cameras.colour import hue_turn
from atpil_ros.cameras.perspective import Perspective, Renderer
from atpil_ros.tasks.task import Task, in_disc

ARENA = 5.0
GOAL_RADIUS = 4.5
PIXELS = 32
YELLOW, BLUE = (255, 255, 0), (0, 0, 255)
MARKER = 0.625
"""The side of the chaser's and the goal's square: two pixels."""


class Point(Task):
    horizon = 42
    shift = 2
    period = 0.1
    joints = ("chaser_x", "chaser_y", "goal_x", "goal_y")
    actuated = joints[:2]
    commands = ("velocity", "position")
    moving = ("chaser",)
    fixed = MappingProxyType({"goal": joints[2:]})
    seen = ((0, 0), (0, 1), (1, 0), (1, 1))
    observation_size = 5
    action_size = 2
    action_limit = 0.1
    action_scale = 0.2
    perspectives = ("top", "x", "y", "blank")
    parts = ("chaser", "goal")
    scenarios = MappingProxyType(
        {
            "easy": ["x", "y", "blank"],
            "duplicate": ["x", "y", "blank"] * 3,
            "adversarial": ["x", "y"] + ["blank"] * 6,
        }
    )

    def __init__(self, whole_pixels: bool = False):
        self._whole_pixels = whole_pixels

    def start(self, count: int, rng: np.random.Generator) -> np.ndarray:
        return np.hstack([np.zeros((count, 2)), in_disc(GOAL_RADIUS, count, rng)])

    def advance(
        self, states: np.ndarray, controls: np.ndarray, factors: np.ndarray | None = None
    ) -> np.ndarray:
        chaser = states[:, :2] + controls
        return np.hstack([chaser.clip(-ARENA, ARENA), states[:, 2:]])

    def observe(self, states: np.ndarray) -> np.ndarray:
        return np.column_stack([states[:, :2], _distance(states), states[:, 2:]])

    def places(self, states: np.ndarray) -> np.ndarray:
        return states.reshape(-1, 2, 2)

    def reward(self, actions: np.ndarray, next_states: np.ndarray) -> np.ndarray:
        return -_distance(next_states)

    def expert(self, observations: np.ndarray) -> np.ndarray:
        """Equation 2: a full step towards the goal along each axis."""
        return self.action_limit * np.sign(observations[:, 3:] - observations[:, :2])

    def to_command(self, kind: str, states: np.ndarray, actions: np.ndarray) -> np.ndarray:
        return actions / self.period if kind == "velocity" else states[..., :2] + actions

    def to_action(self, kind: str, states: np.ndarray, commands: np.ndarray) -> np.ndarray:
        return commands * self.period if kind == "velocity" else commands - states[..., :2]

    def collides(self, states: np.ndarray) -> np.ndarray:
        return np.abs(states[:, :2]).max(axis=1) >= ARENA - MARKER / 2

    def renderer(
        self,
        perspective: str | Perspective,
        hide: Collection[str] = (),
        zoom: int = 1,
        hue: float = 0,
    ) -> Renderer:
        hidden = self.parts if perspective == "blank" else hide
        colours = np.array([(YELLOW @ hue_turn(hue)).clip(0, 255), BLUE])
        colours[[part in hidden for part in self.parts]] = 0
        return _Painter(str(perspective), colours, PIXELS * zoom, self._whole_pixels and zoom == 1)


def _distance(states: np.ndarray) -> np.ndarray:
    return np.linalg.norm(states[:, 2:] - states[:, :2], axis=1)


@dataclass
class _Painter:
    """Draws the top view, or its projection on one axis as a frame one pixel high.

    A step is a third of a pixel, so each pixel shows how much of it is covered, unless the markers
    snap to whole pixels. Colours add up: where the chaser is over the goal, the frame is white.
    """

    perspective: str
    colours: np.ndarray
    pixels: int
    whole_pixels: bool

    def render(self, positions: np.ndarray) -> np.ndarray:
        places = (positions.reshape(-1, 2, 2) + ARENA) * (self.pixels / (2 * ARENA))
        if self.whole_pixels:
            places = places.round()
        if self.perspective == "top":
            parts = self._cover(places[..., 1])[..., ::-1, None] * self._cover(places[..., :1])
        else:
            parts = self._cover(places[..., int(self.perspective == "y"), None])
        light = parts.transpose(0, 2, 3, 1).reshape(-1, 2) @ self.colours
        frames = np.minimum(np.rint(light), 255).astype(np.uint8)
        return frames.reshape(len(places), -1, self.pixels, 3)

    def _cover(self, places: np.ndarray) -> np.ndarray:
        """Return how much of each pixel along an axis the markers at these places cover."""
        reach = (MARKER * self.pixels / (2 * ARENA) + 1) / 2
        return (reach - np.abs(np.arange(0.5, self.pixels) - places[..., None])).clip(0, 1)
