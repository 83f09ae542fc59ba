"""Whether a real robot in some pose would touch itself or its surroundings."""

from collections.abc import Sequence
from itertools import combinations

import mujoco
import numpy as np

Pairs = Sequence[tuple[int, int]]


def obstacles(model: mujoco.MjModel, starts: np.ndarray) -> Pairs:
    """Return the pairs of solid geoms, but for neighbours and those that touch at every start."""
    welds = model.body_weldid[model.geom_bodyid]
    parents = model.body_weldid[model.body_parentid[welds]]
    solid = np.flatnonzero(model.geom_contype | model.geom_conaffinity).tolist()
    return [
        (one, other)
        for one, other in combinations(solid, 2)
        if welds[one] != welds[other]
        and not (parents[one] == welds[other] != 0 or parents[other] == welds[one] != 0)
        and not touching(model, starts, [(one, other)]).all()
    ]


def touching(model: mujoco.MjModel, positions: np.ndarray, pairs: Pairs) -> np.ndarray:
    """Say for each set of joint positions whether any of these pairs of geoms touch."""
    data, result = mujoco.MjData(model), np.empty(len(positions), bool)
    for i, position in enumerate(positions):
        data.qpos = position
        mujoco.mj_kinematics(model, data)
        result[i] = any(mujoco.mj_geomDistance(model, data, *two, 1e-3, None) <= 0 for two in pairs)
    return result
