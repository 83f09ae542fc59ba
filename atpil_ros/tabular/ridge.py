"""The ridge estimate of the expert's feature expectations, and its confidence ellipsoid (§5.1)."""

import math

import numpy as np
from numpy.typing import ArrayLike

from atpil_ros.errors import AtpilError
from atpil_ros.tabular.checks import checked

REGULARISATION = 0.01
"""λ, a hundredth of one look at a feature: V is invertible, and the estimate barely shrunk."""


class RidgeEstimate:
    """Estimates Ψ from observations o = AΨ + noise, each through its own perspective A."""

    def __init__(self, n_features: int, regularisation: float = REGULARISATION) -> None:
        if not regularisation > 0:
            raise AtpilError(f"regularisation: must be positive, got {regularisation}")
        self._regularisation = regularisation
        self._moments = np.zeros(n_features)
        self.precision = regularisation * np.eye(n_features)
        """(feature, feature): V = λI + Σ AᵀA."""

    def update(self, perspective: ArrayLike, observation: ArrayLike) -> None:
        """Take in a (row,) observation through a (row, feature) perspective."""
        matrix = checked("perspective", perspective, None, len(self._moments))
        self._moments += matrix.T @ checked("observation", observation, len(matrix))
        self.precision += matrix.T @ matrix

    @property
    def mean(self) -> np.ndarray:
        """(feature,): the minimiser of Σ ‖o − AΨ‖² + λ‖Ψ‖²."""
        return np.linalg.solve(self.precision, self._moments)

    def distance(self, features: ArrayLike) -> float:
        """Return ‖mean − features‖ in the norm of V. The ellipsoid is where this is ≤ `radius`."""
        gap = self.mean - checked("features", features, len(self._moments))
        return math.sqrt(gap @ self.precision @ gap)

    def radius(self, noise: float, norm: float, risk: float = 0.05) -> float:
        """Return √β: the ellipsoid holds Ψ at all times, except with probability `risk`.

        This is the self-normalised bound, √β = √λ norm + noise √(2 log(1/risk) + log det(V/λ)),
        for ‖Ψ‖ ≤ norm and subgaussian noise of that scale.
        """
        if not (noise >= 0 and norm >= 0 and 0 < risk < 1):
            raise AtpilError("radius: noise and norm must be at least 0, and risk between 0 and 1")
        log_det = np.linalg.slogdet(self.precision / self._regularisation)[1]
        spread = math.sqrt(log_det - 2 * math.log(risk))
        return math.sqrt(self._regularisation) * norm + noise * spread
