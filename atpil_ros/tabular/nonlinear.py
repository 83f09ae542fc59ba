"""Non-linear rewards: Theorem 2's counter-example, and a worked example of Observation 1.

Both are decided by one action from a fixed start, whose features are the same in every episode.
So an episode is told by the state it ends in, and a policy is a distribution over actions.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.optimize import linprog

from atpil_ros.errors import AtpilError
from atpil_ros.tabular.perspectives import Perspectives


@dataclass(frozen=True)
class Decision:
    chances: np.ndarray
    """(action, outcome)"""
    features: np.ndarray
    """(outcome, feature)"""
    rewards: np.ndarray
    """(outcome,)"""

    @property
    def returns(self) -> np.ndarray:
        """(action,) expected returns."""
        return self.chances @ self.rewards

    def distributions(self, perspective: np.ndarray) -> np.ndarray:
        """Return the (action, sight) chance of each distinct sight, in ascending order."""
        shown = self.features @ perspective.T
        return self.chances @ (shown[:, None] == np.unique(shown, axis=0)).all(axis=2)

    def expectations(self, perspective: np.ndarray) -> np.ndarray:
        """Return the (action, row) mean sight."""
        return self.chances @ self.features @ perspective.T

    def worst_match(
        self, perspectives: Perspectives, matching: Literal["distributions", "expectations"]
    ) -> float:
        """Return the least return of any policy that looks like the expert in each perspective."""
        statistic = self.distributions if matching == "distributions" else self.expectations
        looks = np.column_stack([np.ones(len(self.chances)), *map(statistic, perspectives)])
        worst = linprog(self.returns, A_eq=looks.T, b_eq=looks[self.returns.argmax()])
        if not worst.success:
            raise AtpilError(f"matching {matching}: {worst.message}")
        return float(worst.fun)


def conjunction() -> Decision:
    """Return the MDP of appendix A.2. Left makes two fair bits agree, right makes them differ.

    The reward is 1 when both are set. That is non-linear in the bits, and equally it is linear in
    a one-hot code of the state, of which the bits are a non-linear bijection: the theorem's two
    cases are this one example.
    """
    bits = np.array([[0, 0], [1, 1], [0, 1], [1, 0]])
    chances = np.array([[0.5, 0.5, 0, 0], [0, 0, 0.5, 0.5]])
    return Decision(chances, bits, bits.all(axis=1).astype(float))


def conjunction_and_swing() -> Decision:
    """Return `conjunction` with a second choice: swing φ₃ to ±1 at random, or hold it at 0.

    The reward φ₁φ₂ + φ₃²/2 has the form of Observation 1, with the subsets {1, 2} and {3}.
    """
    first = conjunction()
    swings = np.array([-1, 0, 1])
    features = np.array([[*bits, swing] for bits in first.features for swing in swings])
    chances = np.kron(first.chances, [[0.5, 0, 0.5], [0, 1, 0]])
    return Decision(chances, features, np.add.outer(first.rewards, swings**2 / 2).ravel())
