import itertools
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.spatial.distance import pdist

from atpil_ros.errors import AtpilError
from atpil_ros.tabular import diameter, theory
from atpil_ros.tabular.bound import Bound, largest_mismatch, loss_bound
from atpil_ros.tabular.diameter import feature_diameter
from atpil_ros.tabular.gridworld import random_grid_world
from atpil_ros.tabular.nonlinear import conjunction
from atpil_ros.tabular.options import Options
from atpil_ros.tabular.programs import FeatureMatcher, Planner

seeded = settings(derandomize=True, deadline=None, max_examples=30, database=None)
seeds = st.integers(0, 2**32)


def spiteful_learner(mdp, perspectives, noise, rng):
    """Return a unit reward, its expert, and the worst of the best matches of a noisy target."""
    reward = rng.normal(size=mdp.n_features)
    reward /= np.linalg.norm(reward)
    expert = Planner(mdp).solve(reward).features
    targets = np.vstack(perspectives) @ expert
    matcher = FeatureMatcher(mdp, perspectives, tie_costs=mdp.features @ reward)
    match = matcher.solve(rng.normal(targets, noise), np.ones(len(perspectives)))
    return reward, expert, match.features


@seeded
@given(seeds, st.booleans(), st.lists(st.integers(1, 2), min_size=1, max_size=4), st.booleans())
def test_theorem_1_bounds_the_loss_on_random_worlds(random_mdp, seed, grid, rows, noisy):
    rng = np.random.default_rng(seed)
    mdp = random_grid_world(rng) if grid else random_mdp(rng)
    shapes = [(count, mdp.n_features) for count in rows]
    perspectives = [rng.normal(size=shape) * rng.integers(2, size=shape) for shape in shapes]
    reward, expert, learner = spiteful_learner(mdp, perspectives, 0.02 * noisy, rng)
    mismatch = largest_mismatch(perspectives, expert, learner)
    bound = loss_bound(perspectives, reward, mismatch, feature_diameter(mdp))
    assert abs(reward @ (expert - learner)) <= bound.value + 1e-8


@seeded
@given(seeds)
def test_exact_matching_at_full_rank_loses_nothing(seed):
    rng = np.random.default_rng(seed)
    perspectives = list(rng.normal(size=(4, 1, 4)))
    reward, expert, learner = spiteful_learner(random_grid_world(rng), perspectives, 0, rng)
    assert_allclose(reward @ learner, reward @ expert, atol=1e-7)
    assert loss_bound(perspectives, reward, mismatch=0, diameter=1).value == 0


def test_the_bound_is_reached_when_the_reward_is_all_unseen(fork):
    reward = np.array([1, -1]) / math.sqrt(2)
    worst = FeatureMatcher(fork, [[[1, 1]]], fork.features @ reward).solve([1], [1]).features
    bound = loss_bound([[[1, 1]]], reward, 0, feature_diameter(fork))
    assert_allclose(reward @ ([1, 0] - worst), math.sqrt(2))
    assert_allclose(bound.value, math.sqrt(2), rtol=1e-3)


def test_the_terms_of_the_bound_match_a_worked_case():
    perspectives = [[[2, 0, 0]], [[0, 0.5, 0]]]
    assert_allclose(largest_mismatch(perspectives, [1, 1, 1], [0.95, 0.9, 0]), 0.1)
    bound = loss_bound(perspectives, [0.8, 0, 0.6], mismatch=0.1, diameter=3)
    assert bound == Bound(epsilon=0.2, sigma=0.5, rho=0.6, diameter=3)
    assert_allclose(bound.value, 0.4 + 1.8)


def test_copies_add_no_rank_and_blanks_leave_the_whole_diameter():
    copies = loss_bound([[[0.3, 0.4]], [[0.3, 0.4]]], [0.8, -0.6], 0, 1)
    assert_allclose([copies.sigma, copies.rho], [math.sqrt(0.5), 1])
    assert loss_bound([[[0, 0]]], [1, 0], mismatch=0, diameter=3).value == 3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([[[1, 0]]], [3, 4], 0, 1), "reward: .* length of at most 1; divide by 5"),
        (([[[1, 0, 0]]], [1, 0], 0, 1), r"perspective 0: expected shape \(n, 2\), got \(1, 3\)"),
        (([[[1, 0]]], [1, 0], -1, 1), "mismatch: must be finite and at least 0"),
        (([[[1, 0]]], [1, 0], 0, math.nan), "diameter: must be finite"),
    ],
)
def test_the_bound_refuses_what_the_theorem_does_not_cover(arguments, message):
    with pytest.raises(AtpilError, match=message):
        loss_bound(*arguments)


def enumerated_diameter(mdp):
    policies = itertools.product(np.eye(mdp.n_actions), repeat=mdp.n_states)
    return pdist([mdp.feature_expectations(policy) for policy in policies]).max()


@pytest.mark.parametrize("features", [1, 2, 3, 4, 5])
def test_the_diameter_is_that_of_all_deterministic_policies(random_mdp, features):
    mdp = random_mdp(np.random.default_rng(features), states=4, features=features)
    assert 1 - 1e-9 <= feature_diameter(mdp) / enumerated_diameter(mdp) <= 1.001


@pytest.mark.parametrize("features", [4, 12])
def test_a_diameter_cut_short_errs_upwards(random_mdp, monkeypatch, features):
    monkeypatch.setattr(diameter, "MAX_SPLITS", 1)
    mdp = random_mdp(np.random.default_rng(0), states=3, features=features)
    assert 1 < feature_diameter(mdp) / enumerated_diameter(mdp) <= math.sqrt(features)


def test_theorem_2_has_equal_marginals_and_returns_of_a_half_and_nothing():
    fair = [[0.5, 0.5], [0.5, 0.5]]
    assert theory.theorem_2() == {
        "left": {"marginals": fair, "return": 0.5},
        "right": {"marginals": fair, "return": 0},
    }


def test_seeing_both_bits_together_tells_the_actions_apart():
    joint = conjunction().distributions(np.eye(2))
    assert_allclose(joint, [[0.5, 0, 0, 0.5], [0, 0.5, 0.5, 0]])


def test_observation_1_needs_whole_subsets_and_whole_distributions():
    assert theory.observation_1() == pytest.approx(
        {
            "expert": 1,
            "distributions_by_subset": 1,
            "distributions_by_feature": 0.5,
            "expectations_by_subset": 0,
        }
    )


def test_the_study_reports_a_bound_or_an_ellipsoid_that_fails(monkeypatch):
    monkeypatch.setattr(Bound, "value", 0.0)
    monkeypatch.setattr(theory, "MOST_COLLECTED", 1e-6)
    options = Options(worlds=1, demos=4)
    assert [row["holds"] for row in theory.theorem_1(options)] == [0] * 8
    assert theory.ellipsoid(options)["holds"] == 0
