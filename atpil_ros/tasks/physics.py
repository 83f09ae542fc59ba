"""Batched MuJoCo physics."""

import mujoco
import numpy as np
from mujoco.batch import Batch

CHUNK = 512
"""Simulations per call. A longer batch goes through in parts."""
THREADS = 2


def velocity_slots(model: mujoco.MjModel) -> np.ndarray:
    """Return where a state has each of `qvel`.

    It has one velocity for each position, so a quaternion's last is always zero.
    """
    joints = model.dof_jntid
    return model.nq + model.jnt_qposadr[joints] + np.arange(model.nv) - model.jnt_dofadr[joints]


class Physics:
    """Steps states of one model. A result does not depend on its batch."""

    def __init__(self, model: mujoco.MjModel, substeps: int):
        self._model, self._substeps = model, substeps
        self._nq, self._slots = model.nq, velocity_slots(model)
        self._batch = batch = Batch(model, CHUNK, THREADS)
        self._fresh = batch.state[0].copy()
        self._qpos, self._qvel, self._ctrl = batch.qpos, batch.qvel, batch.ctrl
        self._ids = np.arange(CHUNK, dtype=np.int32)
        self._factors = np.ones((CHUNK, 2))
        self._varied = False

    def step(
        self, states: np.ndarray, controls: np.ndarray, factors: np.ndarray | None = None
    ) -> np.ndarray:
        """Factors (state, 2) multiply the model's masses and its joints' damping."""
        result = np.zeros(states.shape)
        for at in range(0, len(states), CHUNK):
            part = slice(at, at + CHUNK)
            count = self._load(states[part])
            if factors is not None or self._varied:
                self._vary(np.ones((count, 2)) if factors is None else factors[part])
            self._qvel[:count], self._ctrl[:count] = states[part, self._slots], controls[part]
            self._batch.step(self._ids[:count], self._substeps)
            result[part, : self._nq] = self._qpos[:count]
            result[part, self._slots] = self._qvel[:count]
        return result

    def positions(self, states: np.ndarray, field: str = "xpos") -> np.ndarray:
        """Return every body's position in the world, (state, body, 3), or a like field."""
        values = self._batch.bind(field)
        result = np.empty((len(states), *values.shape[1:]))
        for at in range(0, len(states), CHUNK):
            count = self._load(states[at : at + CHUNK])
            self._batch.forward(self._ids[:count], mujoco.mjtStage.mjSTAGE_POS)
            result[at : at + CHUNK] = values[:count]
        return result

    def _load(self, states: np.ndarray) -> int:
        count = len(states)
        # This also clears the solver's warm start, which would tie a result to an earlier call.
        self._batch.state[:count] = self._fresh
        self._qpos[:count] = states[:, : self._nq]
        return count

    def _vary(self, factors: np.ndarray) -> None:
        model, batch = self._model, self._batch
        ids = np.flatnonzero((factors != self._factors[: len(factors)]).any(axis=1))
        if not len(ids):
            return
        self._factors[ids], self._varied = factors[ids], True
        mass, damping = factors[ids].T[..., None]
        batch.expand("body_mass")[ids] = mass * model.body_mass
        batch.expand("body_inertia")[ids] = mass[..., None] * model.body_inertia
        # A controller makes up for the weight that it knows of, and no more.
        batch.expand("body_gravcomp")[ids] = model.body_gravcomp / mass
        batch.expand("dof_damping")[ids] = damping * model.dof_damping
        batch.set_const(ids)
