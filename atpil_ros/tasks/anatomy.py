"""Finds a model's joints, points, objects and cameras by name, and says what is amiss."""

from collections.abc import Sequence

import mujoco
import numpy as np

from atpil_ros.cameras.perspective import Perspective
from atpil_ros.errors import AtpilError, not_one_of

COORDINATES = {
    mujoco.mjtJoint.mjJNT_FREE: ("_x", "_y", "_z", "_qw", "_qx", "_qy", "_qz"),
    mujoco.mjtJoint.mjJNT_BALL: ("_qw", "_qx", "_qy", "_qz"),
}
LEAST_MOTION = 0.03
"""Of the greatest: how much a coordinate must vary, beyond what others explain, to count."""


def joint_names(model: mujoco.MjModel) -> tuple[str, ...]:
    """Name each number of `qpos`."""
    return tuple(
        (model.joint(joint).name or f"joint{joint}") + suffix
        for joint in range(model.njnt)
        for suffix in COORDINATES.get(mujoco.mjtJoint(model.jnt_type[joint]), [""])
    )


def find_point(model: mujoco.MjModel, name: str) -> tuple[str, int]:
    """Return the field of `MjData` with a site's, a body's or a geom's position, and its index."""
    kinds = {
        "site_xpos": [model.site(i).name for i in range(model.nsite)],
        "xpos": [model.body(i).name for i in range(model.nbody)],
        "geom_xpos": [model.geom(i).name for i in range(model.ngeom)],
    }
    for field, names in kinds.items():
        if name in names:
            return field, names.index(name)
    known = [name for names in kinds.values() for name in names if name]
    raise AtpilError(f"the model has an {not_one_of('site, body or geom', name, known)}")


def object_slots(model: mujoco.MjModel, body: int) -> list[int]:
    """Return where `qpos` has a body's x, y and perhaps z in the world, or nothing if nowhere."""
    joints = model.body_jntadr[body] + np.arange(model.body_jntnum[body])
    slots = model.jnt_qposadr[joints]
    plain = (
        model.body_parentid[body] == 0
        and 0 < len(joints) <= 3
        and (model.jnt_type[joints] == mujoco.mjtJoint.mjJNT_SLIDE).all()
        and np.allclose(model.jnt_axis[joints], np.eye(3)[: len(joints)])
        and np.allclose(model.body_quat[body], [1, 0, 0, 0])
        and np.allclose(model.qpos0[slots], model.body_pos[body, : len(joints)])
    )
    return slots.tolist() if plain else []


def find_object(model: mujoco.MjModel, name: str) -> list[int]:
    bodies = [model.body(i).name for i in range(1, model.nbody)]
    if name not in bodies:
        raise AtpilError(f"the task's objects have an {not_one_of('body', name, bodies)}")
    if not (slots := object_slots(model, model.body(name).id)):
        raise AtpilError(
            f"the object '{name}' needs slide joints along x, y and perhaps z, in that order, "
            "whose values are its place in the world. `add_goal` makes such a body."
        )
    return slots


def fixed_cameras(model: mujoco.MjModel) -> dict[str, Perspective]:
    """Return the named cameras that neither ride on the robot nor follow it."""
    data = mujoco.MjData(model)
    mujoco.mj_fwdPosition(model, data)
    return {
        camera.name: Perspective.at(
            data.cam_xpos[camera.id], data.cam_xmat[camera.id].reshape(3, 3), camera.fovy.item()
        )
        for camera in map(model.camera, range(model.ncam))
        if camera.name
        and camera.mode == mujoco.mjtCamLight.mjCAMLIGHT_FIXED
        and not model.body_weldid[camera.bodyid]
    }


def varying(places: np.ndarray, objects: Sequence[int]) -> list[tuple[int, int]]:
    """Return the coordinates, of samples (sample, point, axis), that are news given those before.

    The last points are objects with so many joints, each of which counts.
    """
    moving = places.shape[1] - len(objects)
    rest = places[:, :moving] - places[:, :moving].mean(axis=0)
    least, kept = LEAST_MOTION * rest.std(axis=0).max(), []
    for point, axis in np.ndindex(moving, 3):
        if (own := rest[:, point, axis]).std() > max(least, 1e-9):
            kept.append((point, axis))
            rest = rest - np.multiply.outer(own, np.tensordot(own, rest, 1) / (own @ own))
    if not kept:
        raise AtpilError("none of the task's moving points moves when the robot is driven.")
    return kept + [(moving + i, axis) for i, count in enumerate(objects) for axis in range(count)]
