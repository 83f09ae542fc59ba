"""Theorem 1: how much return can be lost by matching features through linear perspectives."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from atpil_ros.errors import AtpilError
from atpil_ros.tabular.checks import checked
from atpil_ros.tabular.perspectives import as_perspectives


@dataclass(frozen=True)
class Bound:
    """The terms of Theorem 1, in which Ā stacks all perspectives."""

    epsilon: float
    """The number of perspectives times the largest matching error ‖Aᵢ(ψᴱ − ψᴸ)‖."""
    sigma: float
    """The least non-zero singular value of Ā. Infinite if Ā shows nothing."""
    rho: float
    """The length of the part of the reward that lies in the kernel of Ā, and so is unseen."""
    diameter: float

    @property
    def value(self) -> float:
        """ε/σ + ρ × diameter, which the returns of expert and learner differ by at most."""
        return self.epsilon / self.sigma + self.rho * self.diameter


def loss_bound(
    perspectives: Iterable[ArrayLike], reward: ArrayLike, mismatch: float, diameter: float
) -> Bound:
    """Evaluate Theorem 1.

    perspectives: matrices of shape (row, feature).
    reward: (feature,) weights, of length at most 1.
    mismatch: the largest ‖Aᵢ(ψᴱ − ψᴸ)‖ over the perspectives; see `largest_mismatch`.
    diameter: of the policies' feature expectations, or any more; see `feature_diameter`.
    """
    weights = checked("reward", reward, None)
    matrices = as_perspectives(perspectives, len(weights))
    if (length := np.linalg.norm(weights)) > 1 + 1e-9:
        raise AtpilError(f"reward: Theorem 1 needs a length of at most 1; divide by {length:g}")
    for name, number in (("mismatch", mismatch), ("diameter", diameter)):
        if not 0 <= number < math.inf:
            raise AtpilError(f"{name}: must be finite and at least 0, got {number}")
    stacked = np.vstack(matrices)
    _, singular_values, directions = np.linalg.svd(stacked)
    rank = np.linalg.matrix_rank(stacked)
    return Bound(
        epsilon=len(matrices) * mismatch,
        sigma=float(singular_values[rank - 1]) if rank else math.inf,
        rho=float(np.linalg.norm(directions[rank:] @ weights)),
        diameter=diameter,
    )


def largest_mismatch(
    perspectives: Iterable[ArrayLike], expert: ArrayLike, learner: ArrayLike
) -> float:
    """Return the largest ‖Aᵢ(expert − learner)‖, for (feature,) feature expectations."""
    target = checked("expert", expert, None)
    gap = target - checked("learner", learner, len(target))
    return max(float(np.linalg.norm(a @ gap)) for a in as_perspectives(perspectives, len(gap)))
