"""A renderer for MuJoCo models made of primitives and meshes. It needs no GL."""

import mujoco
import numpy as np

from atpil_ros.cameras.perspective import Perspective
from atpil_ros.cameras.primitives import MESH, SHAPES
from atpil_ros.cameras.tracing import Geoms, Optics, draw

VISIBLE_GROUPS = 3
"""MuJoCo draws the geoms and sites of groups 0 to 2."""
CORNERS = 2 * np.indices((2, 2, 2)).reshape(3, 8).T.copy() - 1
CREASE = 0.8
"""It shades a corner flat where its normal and the triangle's have a smaller cosine."""


def _visible(groups: np.ndarray, rgba: np.ndarray) -> np.ndarray:
    return (groups < VISIBLE_GROUPS) & (rgba[:, 3] > 0)


def can_cast(model: mujoco.MjModel) -> bool:
    """Say whether all that the model shows is plain, opaque shapes under the headlight."""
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


def _triangles(model: mujoco.MjModel, geom: int) -> np.ndarray:
    """Return each triangle's three corners and then their normals, (triangle, 6, 3)."""
    if model.geom_type[geom] != MESH:
        return np.empty((0, 6, 3))
    mesh = model.geom_dataid[geom]
    faces = model.mesh_faceadr[mesh] + np.arange(model.mesh_facenum[mesh])
    corners = model.mesh_vert[model.mesh_vertadr[mesh] + model.mesh_face[faces]]
    normals = model.mesh_normal[model.mesh_normaladr[mesh] + model.mesh_facenormal[faces]]
    flat = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])[:, None]
    flat /= np.linalg.norm(flat, axis=-1, keepdims=True) + 1e-30
    smooth = (normals * flat).sum(axis=-1, keepdims=True) > CREASE
    return np.hstack([corners, np.where(smooth, normals, flat)])


class RayCaster:
    """Draws the static geoms once, and for each frame only the boxes around those that move."""

    def __init__(self, model: mujoco.MjModel, perspective: Perspective, height: int, width: int):
        self._model, self._data = model, mujoco.MjData(model)
        self._axes, self._eye = perspective.axes(), perspective.position()
        lamp = model.vis.headlight
        fovy = perspective.fovy or model.vis.global_.fovy
        self._optics = Optics(
            rows=2 * height,
            columns=2 * width,
            focal=float(height / np.tan(np.radians(fovy) / 2)),
            near=float(model.vis.map.znear * model.stat.extent),
            light=np.array([lamp.ambient, lamp.diffuse, lamp.specular], np.float64),
        )
        shown = _visible(model.geom_group, model.geom_rgba)
        fixed = model.body_weldid[model.geom_bodyid] == 0
        self._background = np.zeros((1, height, width, 3), np.uint8)
        self._samples = np.zeros((2 * height, 2 * width, 4), np.float32)
        self._samples[..., 0] = model.vis.map.zfar * model.stat.extent
        self._choose(shown & fixed)
        self._samples = self._draw(self._background, model.qpos0[None])
        self._choose(shown & ~fixed)

    def render(self, positions: np.ndarray) -> np.ndarray:
        frames = self._background.repeat(len(positions), axis=0)
        self._draw(frames, positions)
        return frames

    def _choose(self, which: np.ndarray) -> None:
        """Have these geoms drawn from now on."""
        model, self._which = self._model, which
        meshes = [_triangles(model, geom) for geom in np.flatnonzero(which).tolist()]
        self._geoms = Geoms(
            model.geom_type[which],
            model.geom_size[which],
            model.geom_aabb[which, None, :3] + CORNERS * model.geom_aabb[which, None, 3:],
            model.geom_rgba[which, :3].astype(np.float64),
            np.concatenate([np.empty((0, 6, 3)), *meshes]),
            np.cumsum([0, *map(len, meshes)]),
        )

    def _draw(self, frames: np.ndarray, positions: np.ndarray) -> np.ndarray:
        model, data, which = self._model, self._data, self._which
        centres = np.empty((len(positions), model.ngeom, 3))
        turns = np.empty((len(positions), model.ngeom, 9))
        qpos, geom_xpos, geom_xmat = data.qpos, data.geom_xpos, data.geom_xmat
        for i, position in enumerate(positions):
            qpos[:] = position
            mujoco.mj_kinematics(model, data)
            centres[i], turns[i] = geom_xpos, geom_xmat
        turns = turns[:, which].reshape(len(positions), which.sum(), 3, 3)
        return draw(
            frames,
            self._samples,
            self._geoms,
            np.ascontiguousarray((centres[:, which] - self._eye) @ self._axes),
            np.ascontiguousarray(self._axes.T @ turns),
            self._optics,
        )
