"""Batched MuJoCo physics."""

from collections.abc import Iterable

import mujoco
import numpy as np
from mujoco.batch import Batch

CHUNK = 256
"""Simulations per call. A longer batch goes through in parts."""


class Physics:
    """Steps states (qpos then qvel) of one model. A result does not depend on its batch."""

    def __init__(self, model: mujoco.MjModel, substeps: int, threads: int = 1):
        self._substeps = substeps
        self._nq = model.nq
        self._batch = batch = Batch(model, CHUNK, threads)
        self._fresh = batch.state[0].copy()
        self._qpos, self._qvel, self._ctrl = batch.qpos, batch.qvel, batch.ctrl
        self._xpos = batch.xpos
        self._ids = np.arange(CHUNK, dtype=np.int32)

    def step(self, states: np.ndarray, controls: np.ndarray) -> np.ndarray:
        result = np.empty(states.shape)
        for at in range(0, len(states), CHUNK):
            part = slice(at, at + CHUNK)
            count = self._load(states[part])
            self._qvel[:count], self._ctrl[:count] = states[part, self._nq :], controls[part]
            self._batch.step(self._ids[:count], self._substeps)
            result[part, : self._nq] = self._qpos[:count]
            result[part, self._nq :] = self._qvel[:count]
        return result

    def body_positions(self, states: np.ndarray) -> np.ndarray:
        """Return every body's position in the world, (state, body, 3)."""
        result = np.empty((len(states), *self._xpos.shape[1:]))
        for at in range(0, len(states), CHUNK):
            count = self._load(states[at : at + CHUNK])
            self._batch.forward(self._ids[:count], mujoco.mjtStage.mjSTAGE_POS)
            result[at : at + CHUNK] = self._xpos[:count]
        return result

    def _load(self, states: np.ndarray) -> int:
        count = len(states)
        # This also clears the solver's warm start, which would tie a result to an earlier call.
        self._batch.state[:count] = self._fresh
        self._qpos[:count] = states[:, : self._nq]
        return count


def touching(
    model: mujoco.MjModel, positions: np.ndarray, pairs: Iterable[tuple[str, str]]
) -> np.ndarray:
    """Say for each set of joint positions whether any of these pairs of geoms touch."""
    data, result = mujoco.MjData(model), np.empty(len(positions), bool)
    ids = [(model.geom(one).id, model.geom(other).id) for one, other in pairs]
    for i, position in enumerate(positions):
        data.qpos = position
        mujoco.mj_kinematics(model, data)
        result[i] = any(mujoco.mj_geomDistance(model, data, *pair, 1e-3, None) <= 0 for pair in ids)
    return result
