"""One random world with its expert, and Algorithm 1's loop of watching and matching in it."""

from collections.abc import Collection, Iterator
from enum import IntEnum

import numpy as np

from atpil_ros.tabular.evidence import Evidence
from atpil_ros.tabular.gridworld import random_grid_world
from atpil_ros.tabular.mdp import Mdp
from atpil_ros.tabular.options import Options, Ties
from atpil_ros.tabular.perspectives import Perspectives
from atpil_ros.tabular.programs import Planner
from atpil_ros.tabular.strategies import STRATEGIES

Stream = IntEnum("Stream", "WORLD REWARD DEMOS TIES PERSPECTIVES ORDER STRATEGY")
"""Independent sources of randomness, so that nothing a learner draws tells of the reward."""


class Trial:
    """Every learner in a trial gets the same demonstrations and tie costs, so they pair up."""

    def __init__(self, options: Options, index: int) -> None:
        self._seed = (options.seed, index)
        self.mdp = random_grid_world(self.rng(Stream.WORLD))
        self.tie_costs = draw_tie_costs(self.mdp, options.ties, self.rng(Stream.TIES))
        self.reward = self.rng(Stream.REWARD).random(self.mdp.n_features)
        self.expert = Planner(self.mdp).solve(self.reward)
        self.demos = self.mdp.roll_out(
            self.mdp.policy_of(self.expert.occupancy), options.demos, self.rng(Stream.DEMOS)
        )

    def rng(self, stream: Stream) -> np.random.Generator:
        """Return this stream from its beginning."""
        return np.random.default_rng([stream, *self._seed])

    def watch(
        self, perspectives: Perspectives, strategy: str, pauses: Collection[int]
    ) -> Iterator[Evidence]:
        """Let a strategy watch, and yield its growing evidence after these numbers of demos."""
        choose = STRATEGIES[strategy](self.mdp, perspectives, self.rng(Stream.STRATEGY))
        evidence = Evidence(perspectives)
        for watched, demo in enumerate(self.demos, start=1):
            evidence.watch(choose(evidence), demo)
            if watched in pauses:
                yield evidence

    def normalised_reward(self, features: np.ndarray) -> float:
        """Return the true return of these feature expectations, as a share of the expert's."""
        return float(self.reward @ features / (self.reward @ self.expert.features))


def draw_tie_costs(mdp: Mdp, ties: Ties, rng: np.random.Generator) -> np.ndarray:
    """Return (pair,) costs that pick one among equally good matches, blind to the reward."""
    if ties == "random":
        return rng.random(len(mdp.features))
    # Equal worths would leave ties between the types of object.
    worth = mdp.features @ rng.uniform(0.5, 1, mdp.n_features)
    return -worth if ties == "seek" else worth
