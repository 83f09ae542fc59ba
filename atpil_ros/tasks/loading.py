"""Opens an MJCF or URDF file, and adds what such files often lack."""

import re
from collections.abc import Collection, Sequence
from pathlib import Path
from xml.etree import ElementTree

import mujoco
import numpy as np

from atpil_ros.errors import AtpilError
from atpil_ros.tasks.urdf import read_urdf

SIMPLE_JOINTS = (int(mujoco.mjtJoint.mjJNT_HINGE), int(mujoco.mjtJoint.mjJNT_SLIDE))
SETTLING = 4
"""An added servo's natural frequency, in radians for each of the task's periods."""


def open_model(file: Path) -> mujoco.MjSpec:
    if file.suffix == ".xacro":
        raise AtpilError(f"{file} is not a URDF yet. Run: xacro {file.name} > robot.urdf")
    if not file.is_file():
        raise AtpilError(f"the model {file} does not exist.")
    try:
        is_urdf = re.search(rb"<robot[\s>]", file.read_bytes())
        return read_urdf(file) if is_urdf else mujoco.MjSpec.from_file(str(file))
    except (ValueError, OSError, ElementTree.ParseError) as error:
        raise AtpilError(f"cannot load the model {file}: {error}") from None


def compiled(spec: mujoco.MjSpec, file: Path) -> mujoco.MjModel:
    try:
        return spec.compile()
    except ValueError as error:
        raise AtpilError(f"cannot load the model {file}: {error}") from None


def add_goal(
    spec: mujoco.MjSpec,
    name: str = "goal",
    radius: float = 0.03,
    rgba: Sequence[float] = (1, 0, 0, 1),
    height: float | None = None,
) -> None:
    """Add a ball that nothing can touch, with the joints NAME_x, NAME_y and NAME_z.

    With a height it stays there, and has no NAME_z.
    """
    body = spec.worldbody.add_body(name=name, pos=[0, 0, height or 0], gravcomp=1)
    body.add_geom(size=[radius, 0, 0], rgba=rgba, contype=0, conaffinity=0, group=0)
    for axis, direction in zip("xyz" if height is None else "xy", np.eye(3), strict=False):
        slide = mujoco.mjtJoint.mjJNT_SLIDE
        body.add_joint(name=f"{name}_{axis}", type=slide, axis=direction, limited=False)


def add_servos(
    spec: mujoco.MjSpec, model: mujoco.MjModel, period: float, objects: Collection[str]
) -> None:
    """Give every joint but the objects' a position controller, which overcomes its friction."""
    spec.option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    spec.option.timestep = min(spec.option.timestep, period / (2 * SETTLING))
    frequency = SETTLING / period
    for joint in spec.joints:
        if int(joint.type) not in SIMPLE_JOINTS or joint.parent.name in objects:
            continue
        inertia = model.dof_M0[model.jnt_dofadr[joint.id]]
        joint.name = joint.name or f"joint{joint.id}"
        joint.damping, joint.frictionloss = 0 * joint.damping, 0
        servo = spec.add_actuator(target=joint.name, trntype=mujoco.mjtTrn.mjTRN_JOINT)
        servo.set_to_position(kp=inertia * frequency**2, kv=2 * inertia * frequency)


def carry_weight(spec: mujoco.MjSpec, model: mujoco.MjModel) -> None:
    """Have servos hold their links up, as real ones do. A link that swings or walks still falls."""
    driven = np.isin(np.arange(model.njnt), model.actuator_trnid[:, 0])
    held = np.ones(model.nbody, bool)
    held[model.jnt_bodyid[~driven]] = False
    for body in spec.bodies[1:]:
        held[body.id] &= held[model.body_parentid[body.id]]
        if held[body.id] and model.body_weldid[body.id]:
            body.gravcomp = 1
