"""What a model's actuators take, and how actions and a controller's commands become that."""

import mujoco
import numpy as np

from atpil_ros.errors import AtpilError
from atpil_ros.tasks.loading import SIMPLE_JOINTS
from atpil_ros.tasks.urdf import SPEED_LIMIT

HINGE_SPEED, SLIDE_SPEED = 2.0, 0.5
"""The default limits of a position or velocity servo's actions, in rad/s and m/s."""
ORDINARY_EFFORT = 0.25


class Drives:
    """An action is the actuators' own input, but for position servos it is a step from where the
    joints are. So zero always means standing still."""

    def __init__(self, model: mujoco.MjModel):
        kinds = {_kind(model, actuator) for actuator in range(model.nu)}
        if len(kinds) != 1:
            raise AtpilError(
                f"the model has actuators for {' and '.join(sorted(kinds)) or 'nothing'}, and "
                "one controller must drive them all. Keep one kind."
            )
        (self.kind,) = kinds
        self._joints = model.actuator_trnid[:, 0].copy()
        if len(set(self._joints)) < model.nu:
            raise AtpilError("the model has two actuators on one joint. Keep one.")
        self.slots = model.jnt_qposadr[self._joints]
        """Where a state has each actuator's joint."""
        gear = model.actuator_gear[:, 0]
        self._unit = gear * model.actuator_gainprm[:, 0] if self.kind == "effort" else 1 / gear
        self._model = model

    def limit(self, period: float) -> np.ndarray:
        """Return the greatest action, unless the task says otherwise."""
        model = self._model
        hinges = model.jnt_type[self._joints] == mujoco.mjtJoint.mjJNT_HINGE
        speed = np.where(hinges, HINGE_SPEED, SLIDE_SPEED)
        stated = {own.name: own.data[0] for own in map(model.numeric, range(model.nnumeric))}
        names = [SPEED_LIMIT.format(model.joint(joint).name) for joint in self._joints]
        speed = np.minimum(speed, [stated.get(name, np.inf) for name in names])
        if self.kind == "position":
            return speed * period
        if self.kind == "effort" and not model.actuator_ctrllimited.all():
            raise AtpilError("a motor has no ctrlrange. Give it one, or the task an action_limit.")
        own = np.abs(model.actuator_ctrlrange).max(axis=1)
        return np.where(model.actuator_ctrllimited, own, speed / np.abs(self._unit))

    def scale(self, limit: float | np.ndarray) -> float | np.ndarray:
        return limit * (ORDINARY_EFFORT if self.kind == "effort" else 1)

    def controls(self, states: np.ndarray, actions: np.ndarray) -> np.ndarray:
        return self.to_command(states, actions) / self._unit if self.kind == "position" else actions

    def to_command(self, states: np.ndarray, actions: np.ndarray) -> np.ndarray:
        if self.kind == "position":
            return states[..., self.slots] + actions
        return actions * self._unit

    def to_action(self, states: np.ndarray, commands: np.ndarray) -> np.ndarray:
        if self.kind == "position":
            return commands - states[..., self.slots]
        return commands / self._unit


def _kind(model: mujoco.MjModel, index: int) -> str:
    actuator = model.actuator(index)
    gain, (_, stiffness, damping) = actuator.gainprm[0], actuator.biasprm[:3]
    if (
        actuator.trntype == mujoco.mjtTrn.mjTRN_JOINT
        and model.jnt_type[actuator.trnid[0]] in SIMPLE_JOINTS
        and actuator.gaintype == mujoco.mjtGain.mjGAIN_FIXED
        and actuator.dyntype == mujoco.mjtDyn.mjDYN_NONE
    ):
        if actuator.biastype == mujoco.mjtBias.mjBIAS_NONE:
            return "effort"
        if stiffness == -gain:
            return "position"
        if (stiffness, damping) == (0, -gain):
            return "velocity"
    raise AtpilError(
        f"actuator '{actuator.name or index}' is not a plain motor, position or velocity actuator "
        "on one hinge or slide. Remove it, in the file or in the task's `edit`."
    )
