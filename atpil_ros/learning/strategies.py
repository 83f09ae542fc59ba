"""Strategies that choose the perspective."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.linalg import block_diag

from atpil_ros.learning.interfaces import Feedback, Purpose, Strategy
from atpil_ros.seeding import stream
from atpil_ros.selection import log_det_gains
from atpil_ros.settings import Settings

PRIOR = 1.0
"""§5.1's λ: before any demonstration, we know as much as one would tell."""


class Uniform:
    """Any camera with the same chance, blank ones included (§6.3)."""

    def __init__(self, views: Sequence[str], rng: np.random.Generator):
        self._views, self._rng = views, rng

    def choose(self, purpose: Purpose) -> str:
        return str(self._rng.choice(self._views))

    def update(self, view: str, feedback: Feedback) -> None:
        pass


class Information:
    """The camera that adds most to log det of the information so far (§5.1, D-optimal design).

    Learner episodes teach nothing about the expert, so for their rewards it draws views in
    proportion to their demonstrations.
    """

    def __init__(self, views: Sequence[str], rng: np.random.Generator):
        self._rng = rng
        self._information: dict[str, np.ndarray] = {}
        self._watched = dict.fromkeys(views, 0)

    def choose(self, purpose: Purpose) -> str:
        if purpose == "reward":
            counts = np.array(list(self._watched.values()))
            return str(self._rng.choice(list(self._watched), p=counts / counts.sum()))
        views = list(self._information)
        information = np.array(list(self._information.values()))
        watched = np.tensordot([self._watched[view] for view in views], information, axes=1)
        gains = log_det_gains(PRIOR * np.eye(len(watched)) + watched, information)
        return views[gains.argmax()]

    def update(self, view: str, feedback: Feedback) -> None:
        self._watched[view] += feedback.demonstrations
        if feedback.information is not None:
            self._information[view] = with_pairs(feedback.information)


def with_pairs(information: np.ndarray) -> np.ndarray:
    """Extend information about the landmarks to their products, as Theorem 2 demands.

    For Gaussian landmarks, that about the products is the Kronecker square, so a product is known
    only to a view that shows both its factors. The basis counts each product once.
    """
    first, second = np.triu_indices(len(information))
    products = (
        information[np.ix_(first, first)] * information[np.ix_(second, second)]
        + information[np.ix_(first, second)] * information[np.ix_(second, first)]
    )
    norms = np.where(first == second, np.sqrt(2), 1)
    return block_diag(information, products / np.outer(norms, norms))


STRATEGIES: dict[str, Callable[[Sequence[str], np.random.Generator], Strategy]] = {
    "information": Information,
    "uniform": Uniform,
}


def make_strategy(settings: Settings, views: Sequence[str]) -> Strategy:
    return STRATEGIES[settings.strategy](views, stream(settings.seed, "strategy"))
