"""The diameter in Theorem 1: how far apart two policies' feature expectations can lie.

It is the greatest width of the set of feature expectations over all unit directions, and a width
takes two planning problems. The greatest is found by branch and bound over cones of directions.
"""

import heapq
import itertools
from functools import cache

import numpy as np
from scipy.optimize import nnls

from atpil_ros.tabular.mdp import Mdp
from atpil_ros.tabular.programs import Planner

TOLERANCE = 1e-3
MAX_SPLITS = 2000
MAX_FEATURES = 8
"""The search starts from 2^(features − 1) cones."""


def feature_diameter(mdp: Mdp) -> float:
    """Return diam μ(Π), rounded up so that the theorem's bound stays a bound.

    It is at most 0.1% too high if the search ends within MAX_SPLITS, as it does on the grid
    worlds. Beyond MAX_FEATURES it is the diagonal of the bounding box, up to √features too high.
    """
    planner = Planner(mdp)
    reached = 0.0

    @cache
    def width(*direction: float) -> float:
        nonlocal reached
        along = np.array(direction)
        chord = planner.solve(along).features - planner.solve(-along).features
        reached = max(reached, float(np.linalg.norm(chord)))
        return float(chord @ along)

    def ceiling(edges: np.ndarray) -> float:
        # Width is convex and homogeneous, so inside the cone it lies under the linear function
        # that agrees with it on the edges. That one peaks along its projection onto the cone.
        slope = np.linalg.solve(edges, [width(*edge) for edge in edges])
        return float(np.linalg.norm(nnls(edges.T, slope)[0] @ edges))

    axes = np.eye(mdp.n_features)
    if mdp.n_features > MAX_FEATURES:
        return ceiling(axes)
    # Opposite directions have one width, so half of the orthants are enough.
    signs = itertools.product([1], *[(1, -1)] * (mdp.n_features - 1))
    cones = sorted((-ceiling(np.diag(sign) @ axes), np.diag(sign).tolist()) for sign in signs)
    for _ in range(MAX_SPLITS):
        if -cones[0][0] <= reached * (1 + TOLERANCE):
            break
        for half in _halves(np.array(heapq.heappop(cones)[1], dtype=float)):
            heapq.heappush(cones, (-ceiling(half), half.tolist()))
    return max(reached, -cones[0][0])


def _halves(edges: np.ndarray) -> list[np.ndarray]:
    """Split a cone, given as rows of unit edges, between the two edges that are furthest apart."""
    ends = divmod(int(np.argmin(edges @ edges.T)), len(edges))
    middle = edges[ends[0]] + edges[ends[1]]
    halves = [edges.copy(), edges.copy()]
    for half, end in zip(halves, ends, strict=True):
        half[end] = middle / np.linalg.norm(middle)
    return halves
