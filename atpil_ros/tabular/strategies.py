"""The strategies of appendix J and §5.1. Each picks the next perspective from the evidence."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from atpil_ros import selection
from atpil_ros.errors import AtpilError
from atpil_ros.tabular.evidence import Evidence
from atpil_ros.tabular.mdp import Mdp
from atpil_ros.tabular.perspectives import Perspectives

Strategy: TypeAlias = Callable[[Evidence], int]

PLAY_EPISODES = 200
"""How many of its own random walks `active_corr` watches to estimate correlations."""


def uniform(mdp: Mdp, perspectives: Perspectives, rng: np.random.Generator) -> Strategy:
    """Go round the perspectives in the order given."""
    return lambda evidence: int(evidence.counts.sum()) % len(perspectives)


def active_var(mdp: Mdp, perspectives: Perspectives, rng: np.random.Generator) -> Strategy:
    """Take the perspective that most lowers the variance of the least-squares estimate."""
    return _greedy(selection.variance_reductions, perspectives)


def information(mdp: Mdp, perspectives: Perspectives, rng: np.random.Generator) -> Strategy:
    """Take the perspective that most shrinks the volume of the confidence ellipsoid."""
    return _greedy(selection.log_det_gains, perspectives)


def active_sim(mdp: Mdp, perspectives: Perspectives, rng: np.random.Generator) -> Strategy:
    """Sample by inverse similarity, which is the cosine between the perspectives' matrices."""
    signatures = _stacked(perspectives).reshape(len(perspectives), -1)
    return _dissimilar(selection.cosine_similarities(signatures), rng)


def active_corr(mdp: Mdp, perspectives: Perspectives, rng: np.random.Generator) -> Strategy:
    """Sample by inverse similarity, which is the correlation of what the perspectives show.

    As in Algorithm 3 the learner watches itself for this, so it costs no demonstration. The
    matrices serve only to show it those episodes.
    """
    play = mdp.roll_out(mdp.random_policy(), PLAY_EPISODES, rng)
    signatures = (_stacked(perspectives) @ play.T).reshape(len(perspectives), -1)
    return _dissimilar(selection.correlations(signatures), rng)


STRATEGIES = {
    make.__name__: make for make in (uniform, active_var, active_sim, active_corr, information)
}


def _greedy(
    gains: Callable[[np.ndarray, np.ndarray], np.ndarray], perspectives: Perspectives
) -> Strategy:
    grams = np.stack([matrix.T @ matrix for matrix in perspectives])

    def choose(evidence: Evidence) -> int:
        scores = gains(evidence.ridge.precision, grams)
        # The first of equals, so that rounding does not decide.
        return int(np.argmax(scores >= scores.max() - 1e-9 * abs(scores.max())))

    return choose


def _stacked(perspectives: Perspectives) -> np.ndarray:
    if len({matrix.shape for matrix in perspectives}) > 1:
        raise AtpilError(
            "perspectives: similarity needs matrices of one shape; "
            "pad them with zero rows, or use active_var or information"
        )
    return np.stack(perspectives)


def _dissimilar(similarities: np.ndarray, rng: np.random.Generator) -> Strategy:
    chances = selection.inverse_similarity_probabilities(similarities)
    return lambda evidence: int(rng.choice(len(chances), p=chances))
