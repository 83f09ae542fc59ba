"""What cameras see of a MuJoCo model: its parts, the room that they take up, and perspectives."""

import copy
import math
from collections.abc import Collection, Mapping, Sequence

import mujoco
import numpy as np

from atpil_ros.cameras.colour import hue_turn
from atpil_ros.cameras.perspective import Perspective

DEFAULT_VIEWS = {"front": (90, -20), "side": (0, -20), "top": (90, -90)}


class Scene:
    def __init__(self, model: mujoco.MjModel, objects: Sequence[str], centres: np.ndarray):
        """`centres` are the geoms' in states from all over the workspace, (state, geom, 3)."""
        self._model, welds = model, model.body_weldid[model.geom_bodyid]
        self._objects = {name: welds == model.body(name).id for name in objects}
        self._robot = (welds > 0) & ~np.any(list(self._objects.values()), axis=0)
        centres, reach = centres[:, welds > 0], model.geom_rbound[welds > 0, None]
        low, high = (centres - reach).min(axis=(0, 1)), (centres + reach).max(axis=(0, 1))
        x, y, z = ((low + high) / 2).round(3).tolist()
        self.middle = x, y, z
        self._radius = float((np.linalg.norm(centres - self.middle, axis=-1) + reach.T).max())

    def filling_distance(self, fovy: float = 0) -> float:
        """Return from how far the motion just fills a frame."""
        return self._radius / math.tan(math.radians(fovy or self._model.vis.global_.fovy) / 2)

    def default_views(self) -> Mapping[str, Perspective]:
        return {
            name: Perspective(*angles, self.filling_distance(), self.middle)
            for name, angles in DEFAULT_VIEWS.items()
        }

    def dressed(self, hide: Collection[str], hue: float) -> mujoco.MjModel:
        """Return the model with the robot's hue turned, and without these objects or the robot."""
        model = copy.copy(self._model)
        colours = model.geom_rgba
        colours[self._robot, :3] = (colours[self._robot, :3] @ hue_turn(hue)).clip(0, 1)
        for part in hide:
            colours[self._objects.get(part, self._robot), 3] = 0
        return model
