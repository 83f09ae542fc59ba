"""A finite Markov decision process with features. It holds no reward, so a learner may see it."""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.sparse.linalg import spsolve

from atpil_ros.errors import AtpilError
from atpil_ros.tabular.checks import checked

NEGLIGIBLE_DISCOUNT = 1e-9
"""An episode ends at the step whose discount falls below this."""


class Mdp:
    """Known dynamics, and the features φ(s, a). A *pair* is the index state × actions + action.

    transitions: (pair, state), dense or sparse, the probability of each next state.
    start: (state,), the probability of starting there.
    features: (state, action, feature).
    """

    def __init__(
        self,
        transitions: ArrayLike | sparse.sparray,
        start: ArrayLike,
        features: ArrayLike,
        discount: float,
    ) -> None:
        self.start = checked("start", start, None)
        by_state = checked("features", features, len(self.start), None, None)
        self.n_states, self.n_actions, self.n_features = by_state.shape
        self.features = by_state.reshape(-1, self.n_features)
        """(pair, feature): the transpose of the paper's F."""

        shape = (len(self.features), self.n_states)
        if not sparse.issparse(transitions):
            transitions = checked("transitions", transitions, *shape)
        self.transitions = sparse.csr_array(transitions, dtype=float)
        if self.transitions.shape != shape:
            raise AtpilError(f"transitions: expected shape {shape}, got {self.transitions.shape}")
        _require_distributions("transitions", self.transitions)
        _require_distributions("start", sparse.csr_array(self.start[None]))
        if not 0 < discount < 1:
            raise AtpilError(f"discount: must lie strictly between 0 and 1, got {discount}")
        self.discount = discount

    def flow_matrix(self) -> sparse.csr_array:
        """Return the (state, pair) matrix M for which occupancies are the μ ≥ 0 with Mμ = start.

        Row s reads Σₐ μ(s, a) − γ Σ μ(s', a') T(s | s', a'). Equation 8 prints T transposed.
        """
        leaving = sparse.kron(sparse.eye_array(self.n_states), np.ones((1, self.n_actions)))
        return sparse.csr_array(leaving - self.discount * self.transitions.T)

    def random_policy(self) -> np.ndarray:
        """Return the (state, action) policy that takes all actions alike."""
        return np.full((self.n_states, self.n_actions), 1 / self.n_actions)

    def policy_of(self, occupancy: np.ndarray) -> np.ndarray:
        """Return the (state, action) policy with this (pair,) occupancy; random where unvisited."""
        visits = occupancy.clip(min=0).reshape(self.n_states, self.n_actions)
        totals = visits.sum(axis=1, keepdims=True)
        return np.divide(visits, totals, out=self.random_policy(), where=totals > 0)

    def feature_expectations(self, policy: ArrayLike) -> np.ndarray:
        """Return the exact (feature,) expected discounted features of a (state, action) policy."""
        choices = self._choices(policy)
        visits = spsolve(sparse.csc_array(self.flow_matrix() @ choices.T), self.start)
        return (choices.T @ visits) @ self.features

    def roll_out(self, policy: ArrayLike, episodes: int, rng: np.random.Generator) -> np.ndarray:
        """Return the (episode, feature) discounted feature sums of sampled episodes."""
        choices = self._choices(policy)
        horizon = math.ceil(math.log(NEGLIGIBLE_DISCOUNT, self.discount))
        # One row of draws per episode, so that asking for more episodes keeps the earlier ones.
        draws = rng.random((episodes, horizon, 2))
        source, rows = sparse.csr_array(self.start[None]), np.zeros(episodes, dtype=int)
        sums = np.zeros((episodes, self.n_features))
        for step in range(horizon):
            states = _sample(source, rows, draws[:, step, 0])
            pairs = _sample(choices, states, draws[:, step, 1])
            sums += self.discount**step * self.features[pairs]
            source, rows = self.transitions, pairs
        return sums

    def _choices(self, policy: ArrayLike) -> sparse.csr_array:
        """Return a policy as a (state, pair) matrix."""
        chances = checked("policy", policy, self.n_states, self.n_actions).ravel()
        pairs = np.arange(len(chances))
        choices = sparse.csr_array((chances, (pairs // self.n_actions, pairs)))
        _require_distributions("policy", choices)
        return choices


def _require_distributions(name: str, rows: sparse.csr_array) -> None:
    if not ((rows.data >= 0).all() and np.allclose(rows.sum(axis=1), 1, rtol=0, atol=1e-6)):
        raise AtpilError(f"{name}: each distribution must be non-negative and sum to 1")


def _sample(distributions: sparse.csr_array, rows: np.ndarray, draws: np.ndarray) -> np.ndarray:
    """Return a column for each of these rows, by inverse transform of uniform draws."""
    cumulative = np.concatenate([[0], distributions.data.cumsum()])
    first, end = distributions.indptr[rows], distributions.indptr[rows + 1]
    entries = np.searchsorted(cumulative, cumulative[first] + draws, side="right") - 1
    return distributions.indices[np.minimum(entries, end - 1)]
