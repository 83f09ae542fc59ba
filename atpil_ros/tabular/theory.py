"""Puts the statements of §4 and §5.1 to the test. Each result is ready to print as JSON."""

from collections import defaultdict
from dataclasses import asdict
from typing import Any

import numpy as np

from atpil_ros.progress import track
from atpil_ros.tabular.bound import largest_mismatch, loss_bound
from atpil_ros.tabular.curves import growing_sets
from atpil_ros.tabular.diameter import feature_diameter
from atpil_ros.tabular.gridworld import MOST_COLLECTED
from atpil_ros.tabular.nonlinear import conjunction, conjunction_and_swing
from atpil_ros.tabular.options import Options
from atpil_ros.tabular.perspectives import thresholded_projections
from atpil_ros.tabular.programs import FeatureMatcher
from atpil_ros.tabular.trial import Stream, Trial

SOLVER_SLACK = 1e-6
"""How far a loss may exceed its bound through the tolerances of the linear programs."""


def theorem_1(options: Options) -> list[dict[str, Any]]:
    """Return the bound's terms and the true loss of Figure 13's learners, as medians over worlds.

    `holds` counts the worlds whose loss is within the bound, and `tightest` is the largest share
    of its bound that any loss reached. Rewards are scaled to length 1, as the theorem asks.
    """
    measured = defaultdict(list)
    for world in track(range(options.worlds), "bounds"):
        trial = Trial(options, world)
        diameter = feature_diameter(trial.mdp)
        reward, expert = trial.reward / np.linalg.norm(trial.reward), trial.expert.features
        for (setting, _), (perspectives, strategy) in growing_sets(trial).items():
            (seen,) = trial.watch(perspectives, strategy, [options.demos])
            matcher = FeatureMatcher(trial.mdp, perspectives, trial.tie_costs)
            learner = matcher.solve(seen.targets(options.targets), seen.counts).features
            mismatch = largest_mismatch(perspectives, expert, learner)
            bound = loss_bound(perspectives, reward, mismatch, diameter)
            loss = abs(float(reward @ (expert - learner)))
            measured[setting, len(perspectives)].append(
                asdict(bound) | {"bound": bound.value, "loss": loss}
            )
    return [
        {"setting": setting, "perspectives": count}
        | {term: float(np.median([row[term] for row in rows])) for term in rows[0]}
        | {
            "holds": sum(row["loss"] <= row["bound"] + SOLVER_SLACK for row in rows),
            "tightest": max(row["loss"] / (row["bound"] + SOLVER_SLACK) for row in rows),
        }
        for (setting, count), rows in measured.items()
    ]


def ellipsoid(options: Options) -> dict[str, Any]:
    """Return how well the 95% ellipsoid of `information` holds the expert's feature expectations.

    `holds` counts the worlds where it did after every demonstration, and `tightest` is the largest
    share of the radius reached. `error` is the median Euclidean error of the final estimate.
    """
    shares, errors = [], []
    for world in track(range(options.worlds), "ellipsoids"):
        trial = Trial(options, world)
        perspectives = thresholded_projections(trial.rng(Stream.PERSPECTIVES))
        share = 0.0
        for seen in trial.watch(perspectives, "information", range(1, options.demos + 1)):
            # An observation lies in [0, MOST_COLLECTED], so Hoeffding's lemma gives the noise.
            radius = seen.ridge.radius(noise=MOST_COLLECTED / 2, norm=MOST_COLLECTED)
            share = max(share, seen.ridge.distance(trial.expert.features) / radius)
        shares.append(share)
        errors.append(np.linalg.norm(seen.ridge.mean - trial.expert.features))
    return {
        "holds": sum(share <= 1 for share in shares),
        "tightest": max(shares),
        "error": float(np.median(errors)),
    }


def theorem_2() -> dict[str, Any]:
    """Return what each action shows through the two one-bit perspectives, and what it earns."""
    decision = conjunction()
    marginals = np.stack([decision.distributions(bit[None]) for bit in np.eye(2)], axis=1)
    return {
        action: {"marginals": marginals[index].tolist(), "return": float(decision.returns[index])}
        for index, action in enumerate(("left", "right"))
    }


def observation_1() -> dict[str, float]:
    """Return the expert's return, and the worst that each way of matching it allows."""
    decision = conjunction_and_swing()
    by_subset = [np.array([[1, 1, 0], [0, 1, 0]]), np.array([[0, 0, 2]])]
    by_feature = list(np.eye(3)[:, None])
    return {
        "expert": float(decision.returns.max()),
        "distributions_by_subset": decision.worst_match(by_subset, "distributions"),
        "distributions_by_feature": decision.worst_match(by_feature, "distributions"),
        "expectations_by_subset": decision.worst_match(by_subset, "expectations"),
    }
