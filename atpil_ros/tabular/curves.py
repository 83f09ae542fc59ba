"""The learning curves of Figures 3 and 13."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from atpil_ros.progress import track
from atpil_ros.tabular import perspectives as sets
from atpil_ros.tabular.gridworld import OBJECT_TYPES
from atpil_ros.tabular.options import Options
from atpil_ros.tabular.programs import FeatureMatcher
from atpil_ros.tabular.strategies import STRATEGIES
from atpil_ros.tabular.trial import Stream, Trial

Learners: TypeAlias = dict[tuple[str, str], tuple[sets.Perspectives, str]]
"""The perspectives and the strategy for each (setting, name of a curve)."""


@dataclass(frozen=True)
class Curves:
    demos: list[int]
    """(point,): how many demonstrations had been watched."""
    rewards: dict[str, dict[str, np.ndarray]]
    """For each setting and name, the (world, point) normalised rewards."""

    def means(self) -> dict[str, dict[str, list[float]]]:
        return {
            setting: {name: rewards.mean(axis=0).tolist() for name, rewards in named.items()}
            for setting, named in self.rewards.items()
        }


def selection_curves(options: Options, matcher: type[FeatureMatcher] = FeatureMatcher) -> Curves:
    """Return Figure 3: every strategy, after every demonstration."""

    def learners(trial: Trial) -> Learners:
        settings = {
            "basis": sets.basis_with_copies(),
            "random": sets.thresholded_projections(trial.rng(Stream.PERSPECTIVES)),
        }
        if options.shuffle:
            for perspectives in settings.values():
                trial.rng(Stream.ORDER).shuffle(perspectives)
        return {
            (setting, strategy): (perspectives, strategy)
            for setting, perspectives in settings.items()
            for strategy in STRATEGIES
        }

    return _curves(options, learners, range(1, options.demos + 1), matcher)


def perspective_curves(options: Options) -> Curves:
    """Return Figure 13: one to four perspectives, each time the demonstrations have doubled."""
    return _curves(options, growing_sets, doublings(options.demos), FeatureMatcher)


def growing_sets(trial: Trial) -> Learners:
    """Return the learners of appendix I, who go round the first one to four perspectives."""
    settings = {
        "subset": sets.one_per_feature(),
        "random": sets.random_projections(OBJECT_TYPES, trial.rng(Stream.PERSPECTIVES)),
    }
    return {
        (setting, str(count)): (perspectives[:count], "uniform")
        for setting, perspectives in settings.items()
        for count in range(1, len(perspectives) + 1)
    }


def doublings(last: int) -> list[int]:
    """Return 1, 2, 4 and so on, ending on `last`."""
    return sorted({2**power for power in range(last.bit_length())} | {last})


def _curves(
    options: Options,
    learners: Callable[[Trial], Learners],
    demos: Sequence[int],
    matcher: type[FeatureMatcher],
) -> Curves:
    rewards: dict[str, dict[str, np.ndarray]] = {}
    for world in track(range(options.worlds), "worlds"):
        trial = Trial(options, world)
        for (setting, name), (perspectives, strategy) in learners(trial).items():
            program = matcher(trial.mdp, perspectives, trial.tie_costs)
            named = rewards.setdefault(setting, {})
            curve = named.setdefault(name, np.empty((options.worlds, len(demos))))
            for point, seen in enumerate(trial.watch(perspectives, strategy, demos)):
                match = program.solve(seen.targets(options.targets), seen.counts)
                curve[world, point] = trial.normalised_reward(match.features)
    return Curves(list(demos), rewards)
