import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from atpil_ros.errors import AtpilError
from atpil_ros.tabular.evidence import Evidence
from atpil_ros.tabular.gridworld import random_grid_world
from atpil_ros.tabular.perspectives import basis_with_copies, thresholded_projections
from atpil_ros.tabular.ridge import RidgeEstimate
from atpil_ros.tabular.strategies import STRATEGIES


def choices(strategy, perspectives, demos):
    rng = np.random.default_rng(0)
    choose = STRATEGIES[strategy](random_grid_world(rng), perspectives, rng)
    evidence, chosen = Evidence(perspectives), []
    for _ in range(demos):
        chosen.append(choose(evidence))
        evidence.watch(chosen[-1], np.zeros(4))
    return chosen


def test_the_basis_has_thirteen_perspectives_on_the_first_feature():
    assert_array_equal(np.vstack(basis_with_copies()), np.eye(4)[[0, 1, 2, 3] + [0] * 12])


def test_random_perspectives_have_no_entry_between_zero_and_a_half():
    entries = np.array(thresholded_projections(np.random.default_rng(0)))
    assert entries.shape == (40, 1, 4)
    assert 0.5 <= entries[entries != 0].min() < entries.max() < 1
    assert 0.4 < (entries == 0).mean() < 0.6


def test_uniform_goes_round_in_order():
    assert choices("uniform", basis_with_copies(), 18) == [*range(16), 0, 1]


@pytest.mark.parametrize("strategy", ["active_var", "information"])
def test_the_designs_cycle_through_the_features_and_skip_copies(strategy):
    assert choices(strategy, basis_with_copies(), 12) == [0, 1, 2, 3] * 3


def test_variance_favours_a_faint_perspective_where_log_det_takes_turns():
    # trace V⁻¹ = 1/(9a) + 1/b is least at b = 3a, and det V = 9ab is greatest at a = b.
    sharp_and_faint = [np.array([[3.0, 0, 0, 0]]), np.array([[0, 1.0, 0, 0]])]
    assert_array_equal(np.bincount(choices("active_var", sharp_and_faint, 40)), [10, 30])
    assert_array_equal(np.bincount(choices("information", sharp_and_faint, 40)), [20, 20])


@pytest.mark.parametrize("strategy", ["active_sim", "active_corr"])
def test_dissimilarity_spreads_over_features_rather_than_copies(strategy):
    shown = np.vstack(basis_with_copies())[choices(strategy, basis_with_copies(), 1000)]
    assert_allclose(shown.mean(axis=0), 0.25, atol=0.1)


@pytest.mark.parametrize("strategy", sorted(STRATEGIES.keys() - {"uniform"}))
def test_an_active_strategy_never_takes_a_blank(strategy):
    assert 0 not in choices(strategy, [np.zeros((1, 4)), *basis_with_copies()], 100)


@pytest.mark.parametrize("strategy", ["active_sim", "active_corr"])
def test_similarity_refuses_perspectives_of_different_shapes(strategy):
    with pytest.raises(AtpilError, match="similarity needs matrices of one shape"):
        choices(strategy, [np.eye(4), np.ones((1, 4))], 1)


def test_a_demonstration_is_kept_through_the_chosen_perspective_only():
    evidence = Evidence([np.array([[1.0, 0]]), np.eye(2), np.array([[2.0, 0]])])
    evidence.watch(0, np.array([1, 7]))
    evidence.watch(0, np.array([3, 7]))
    assert_array_equal(evidence.counts, [2, 0, 0])
    assert_allclose(evidence.targets("mean"), [2, 0, 0, 0])
    assert_allclose(evidence.targets("ridge"), np.array([4, 4, 0, 8]) / 2.01)


def test_the_ridge_estimate_and_its_ellipsoid_match_a_worked_case():
    estimate = RidgeEstimate(2, regularisation=4)
    estimate.update([[2, 0]], [6])
    assert_allclose(estimate.precision, [[8, 0], [0, 4]])
    assert_allclose(estimate.mean, [1.5, 0])
    assert_allclose(estimate.distance([0.5, 1]), np.sqrt(8 + 4))
    radius = estimate.radius(noise=3, norm=5, risk=0.1)
    assert_allclose(radius, 2 * 5 + 3 * np.sqrt(np.log(2) + 2 * np.log(10)))


def test_the_ellipsoid_holds_the_truth_unless_the_noise_is_understated():
    rng, truth, held = np.random.default_rng(0), np.array([0.6, -0.8]), []
    for _ in range(100):
        estimate = RidgeEstimate(2)
        for perspective in rng.normal(size=(10, 1, 2)):
            estimate.update(perspective, perspective @ truth + rng.normal())
        held.append([estimate.distance(truth) <= estimate.radius(n, norm=1) for n in (1, 0.1)])
    honest, understated = np.mean(held, axis=0)
    assert honest >= 0.95 > 0.5 > understated


def test_the_ridge_estimate_refuses_nonsense():
    with pytest.raises(AtpilError, match="regularisation: must be positive"):
        RidgeEstimate(2, regularisation=0)
    with pytest.raises(AtpilError, match=r"observation: expected shape \(1\)"):
        RidgeEstimate(2).update([[1, 0]], [1, 2])
    with pytest.raises(AtpilError, match="risk between 0 and 1"):
        RidgeEstimate(2).radius(noise=1, norm=1, risk=0)
