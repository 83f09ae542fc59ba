"""A renderer for MuJoCo models made of primitives. It needs no GL."""

import mujoco
import numpy as np

from atpil_ros.cameras.perspective import Perspective
from atpil_ros.cameras.primitives import SHAPES
from atpil_ros.cameras.tracing import Geoms, Optics, draw

VISIBLE_GROUPS = 3
"""MuJoCo draws the geoms and sites of groups 0 to 2."""


def _visible(groups: np.ndarray, rgba: np.ndarray) -> np.ndarray:
    return (groups < VISIBLE_GROUPS) & (rgba[:, 3] > 0)


def can_cast(model: mujoco.MjModel) -> bool:
    """Say whether all that the model shows is plain, opaque primitives under the headlight."""
    shown = _visible(model.geom_group, model.geom_rgba)
    return bool(
        np.isin(model.geom_type[shown], SHAPES).all()
        and (model.geom_rgba[shown, 3] == 1).all()
        and (model.geom_matid[shown] < 0).all()
        and not _visible(model.site_group, model.site_rgba).any()
        and model.vis.headlight.active
        and not model.vis.global_.orthographic
        and not (model.nlight or model.ntex or model.ntendon or model.nskin or model.nflex)
    )


class RayCaster:
    """Draws the static geoms once, and for each frame only the boxes around those that move."""

    def __init__(self, model: mujoco.MjModel, perspective: Perspective, height: int, width: int):
        self._model, self._data = model, mujoco.MjData(model)
        self._axes, self._eye = perspective.axes(), perspective.position()
        lamp = model.vis.headlight
        self._optics = Optics(
            focal=float(height / np.tan(np.radians(model.vis.global_.fovy) / 2)),
            near=float(model.vis.map.znear * model.stat.extent),
            light=np.array([lamp.ambient, lamp.diffuse, lamp.specular], np.float64),
        )
        shown = _visible(model.geom_group, model.geom_rgba)
        fixed = model.body_weldid[model.geom_bodyid] == 0
        self._background = np.zeros((1, height, width, 3), np.uint8)
        self._samples = np.zeros((2 * height, 2 * width, 4), np.float32)
        self._samples[..., 0] = model.vis.map.zfar * model.stat.extent
        self._samples = self._draw(self._background, shown & fixed, model.qpos0[None])
        self._moving = shown & ~fixed

    def render(self, positions: np.ndarray) -> np.ndarray:
        frames = self._background.repeat(len(positions), axis=0)
        self._draw(frames, self._moving, positions)
        return frames

    def _draw(self, frames: np.ndarray, which: np.ndarray, positions: np.ndarray) -> np.ndarray:
        model, data = self._model, self._data
        centres = np.empty((len(positions), model.ngeom, 3))
        turns = np.empty((len(positions), model.ngeom, 9))
        qpos, geom_xpos, geom_xmat = data.qpos, data.geom_xpos, data.geom_xmat
        for i, position in enumerate(positions):
            qpos[:] = position
            mujoco.mj_kinematics(model, data)
            centres[i], turns[i] = geom_xpos, geom_xmat
        geoms = Geoms(
            model.geom_type[which],
            model.geom_size[which],
            np.ascontiguousarray(model.geom_aabb[which, 3:]),
            model.geom_rgba[which, :3].astype(np.float64),
        )
        turns = turns[:, which].reshape(len(positions), which.sum(), 3, 3)
        return draw(
            frames,
            self._samples,
            geoms,
            np.ascontiguousarray((centres[:, which] - self._eye) @ self._axes),
            np.ascontiguousarray(self._axes.T @ turns),
            self._optics,
        )
