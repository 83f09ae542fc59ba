"""Linear perspectives: each is a (row, feature) matrix A, and shows Aφ."""

from collections.abc import Iterable
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from atpil_ros.errors import AtpilError
from atpil_ros.tabular.checks import checked
from atpil_ros.tabular.gridworld import OBJECT_TYPES

Perspectives: TypeAlias = list[np.ndarray]

COPIES_OF_FIRST = 12
RANDOM_PERSPECTIVES = 40


def as_perspectives(matrices: Iterable[ArrayLike], n_features: int) -> Perspectives:
    """Return checked perspectives. They may differ in their number of rows."""
    perspectives = [
        checked(f"perspective {index}", matrix, None, n_features)
        for index, matrix in enumerate(matrices)
    ]
    if not perspectives:
        raise AtpilError("perspectives: there are none; give at least one matrix")
    return perspectives


def one_per_feature() -> Perspectives:
    """Return SUBSET of appendix I: perspective i shows feature i alone."""
    return list(np.eye(OBJECT_TYPES)[:, None])


def random_projections(count: int, rng: np.random.Generator) -> Perspectives:
    """Return RANDOM of appendix I: single rows, uniform in [0, 1]."""
    return list(rng.random((count, 1, OBJECT_TYPES)))


def basis_with_copies() -> Perspectives:
    """Return the 16 perspectives of appendix J: one per feature, then copies of the first."""
    basis = one_per_feature()
    return basis + basis[:1] * COPIES_OF_FIRST


def thresholded_projections(rng: np.random.Generator) -> Perspectives:
    """Return the 40 perspectives of appendix J. One in 16 comes out all zero."""
    return [row * (row >= 0.5) for row in random_projections(RANDOM_PERSPECTIVES, rng)]
