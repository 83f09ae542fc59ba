"""Strategies that choose the perspective."""

import math
from collections.abc import Sequence

import numpy as np

from atpil_ros.learning.interfaces import Feedback, Purpose, Strategy
from atpil_ros.plugins import load_class
from atpil_ros.seeding import stream
from atpil_ros.selection import (
    correlations,
    inverse_similarity_probabilities,
    log_det_gains,
    with_pairs,
)
from atpil_ros.settings import Settings

PRIOR = 1.0
"""§5.1's λ: before any demonstration, we know as much as one would tell."""


class Uniform(Strategy):
    """Any camera with the same chance, blank ones included (§6.3)."""

    def choose(self, purpose: Purpose) -> str:
        return self.views[self.rng.integers(len(self.views))]


class UCB(Strategy):
    """The argmin of D − c √(log t / N): where the learner looks least like the expert (§6.3)."""

    needs = frozenset({"resemblance"})

    def choose(self, purpose: Purpose) -> str:
        counts = self.memory.setdefault("counts", dict.fromkeys(self.views, 0))
        log_t = math.log(sum(counts.values()) + 1)

        def bound(view: str) -> float:
            if not counts[view]:
                return -math.inf
            resemblance = self.memory.get("resemblance", {}).get(view, 0.5)
            exploration = self.settings.choosing.exploration
            return float(resemblance - exploration * math.sqrt(log_t / counts[view]))

        view = min(self.views, key=bound)
        counts[view] += 1
        return view

    def update(self, view: str, feedback: Feedback) -> None:
        if feedback.resemblance is not None:
            self.memory.setdefault("resemblance", {})[view] = feedback.resemblance


class Dissimilarity(Strategy):
    """Algorithm 3: each camera once, then by the inverse of its correlation with the others."""

    needs = frozenset({"features"})

    def choose(self, purpose: Purpose) -> str:
        tried = self.memory.get("tried", 0)
        if tried < len(self.views):
            self.memory["tried"] = tried + 1
            return self.views[tried]
        if "chances" not in self.memory:
            self.memory["chances"] = self.chances()
        return self.views[self.rng.choice(len(self.views), p=self.memory["chances"])]

    def update(self, view: str, feedback: Feedback) -> None:
        if (new := feedback.features) is not None:
            features, alpha = self.memory.setdefault("features", {}), self.settings.choosing.memory
            features[view] = alpha * features.get(view, new) + (1 - alpha) * new
            self.memory.pop("chances", None)

    def chances(self) -> np.ndarray:
        """Lines 4 to 6. A correlation with constant or unseen frames is undefined: it counts as 1.

        As 0, it would give a black frame an infinite score and every choice.
        """
        features = self.memory.get("features", {})
        unseen = np.zeros_like(next(iter(features.values()), np.zeros(1)))
        similarities = correlations(np.array([features.get(view, unseen) for view in self.views]))
        undefined = similarities.diagonal() == 0
        similarities[undefined] = similarities[:, undefined] = 1
        # The sum is over j ≠ i, and may be zero.
        np.fill_diagonal(similarities, 1e-9)
        return inverse_similarity_probabilities(similarities)


class Information(Strategy):
    """The camera that adds most to log det of the information so far (§5.1, D-optimal design).

    Learner episodes teach nothing about the expert, so for their rewards it draws views in
    proportion to their demonstrations.
    """

    needs = frozenset({"information"})

    def __init__(self, views: Sequence[str], settings: Settings, rng: np.random.Generator):
        super().__init__(views, settings, rng)
        self.memory = {"information": {}, "watched": dict.fromkeys(views, 0)}

    def choose(self, purpose: Purpose) -> str:
        counts = self.memory["watched"]
        if purpose == "reward":
            chances = np.array(list(counts.values())) / sum(counts.values())
            return str(self.rng.choice(list(counts), p=chances))
        views = list(self.memory["information"])
        information = np.array(list(self.memory["information"].values()))
        watched = np.tensordot([counts[view] for view in views], information, axes=1)
        gains = log_det_gains(PRIOR * np.eye(len(watched)) + watched, information)
        return str(views[gains.argmax()])

    def update(self, view: str, feedback: Feedback) -> None:
        self.memory["watched"][view] += feedback.demonstrations
        if feedback.information is not None:
            self.memory["information"][view] = with_pairs(feedback.information)


STRATEGIES: dict[str, type[Strategy]] = {
    "information": Information,
    "uniform": Uniform,
    "ucb": UCB,
    "dissimilarity": Dissimilarity,
}


def strategy_class(name: str) -> type[Strategy]:
    return STRATEGIES.get(name) or load_class(name, Strategy)


def make_strategy(settings: Settings, views: Sequence[str]) -> Strategy:
    return strategy_class(settings.strategy)(views, settings, stream(settings.seed, "strategy"))
