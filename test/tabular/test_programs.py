import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import linprog

from atpil_ros.errors import AtpilError
from atpil_ros.tabular.gridworld import random_grid_world
from atpil_ros.tabular.options import Options
from atpil_ros.tabular.perspectives import basis_with_copies
from atpil_ros.tabular.programs import FeatureMatcher, Planner
from atpil_ros.tabular.trial import Trial

FIRST = [[1, 0]]
NO_TIES = np.zeros(6)


def value_iteration(mdp, reward):
    values = np.zeros(mdp.n_states)
    for _ in range(300):
        action_values = mdp.features @ reward + mdp.discount * mdp.transitions @ values
        values = action_values.reshape(mdp.n_states, -1).max(axis=1)
    return mdp.start @ values


@pytest.mark.parametrize("seed", range(10))
def test_the_experts_value_agrees_with_value_iteration(seed, random_mdp):
    rng = np.random.default_rng(seed)
    for mdp in (random_grid_world(rng), random_mdp(rng)):
        reward = rng.random(mdp.n_features)
        expert = Planner(mdp).solve(reward)
        played = mdp.feature_expectations(mdp.policy_of(expert.occupancy))
        assert_allclose(reward @ expert.features, value_iteration(mdp, reward), atol=1e-8)
        assert_allclose(played, expert.features, atol=1e-8)


def test_a_tiny_reward_still_decides_the_plan(fork):
    assert_allclose(Planner(fork).solve([1e-12, 0]).features, [1, 0])
    assert_allclose(Planner(fork).solve([0, 1e-12]).features, [0, 1])


def test_a_reachable_target_is_matched_by_a_stochastic_policy(fork):
    match = FeatureMatcher(fork, [FIRST], NO_TIES).solve([0.3], [1])
    assert_allclose(fork.policy_of(match.occupancy)[0], [0.3, 0.7])


def test_an_unreachable_target_gets_the_nearest_policy(fork):
    assert_allclose(FeatureMatcher(fork, [FIRST], NO_TIES).solve([5], [1]).features, [1, 0])


@pytest.mark.parametrize(("counts", "first"), [([3, 1], 0.2), ([1, 3], 0.9), ([0, 1], 0.9)])
def test_the_perspective_chosen_more_often_wins_a_disagreement(fork, counts, first):
    match = FeatureMatcher(fork, [FIRST, FIRST], NO_TIES).solve([0.2, 0.9], counts)
    assert_allclose(match.features[0], first)


def test_copies_of_a_perspective_are_matched_at_their_median(fork):
    match = FeatureMatcher(fork, [FIRST] * 3, NO_TIES).solve([0, 0.1, 0.8], [1, 1, 1])
    assert_allclose(match.features[0], 0.1)


def test_the_rows_of_one_perspective_share_their_largest_error(fork):
    match = FeatureMatcher(fork, [np.eye(2), FIRST], NO_TIES).solve([0.6, 0.8, 0], [1, 0])
    assert_allclose(match.features, [0.4, 0.6])


@pytest.mark.parametrize("scale", [1e-6, 1, 1e6])
def test_tie_costs_yield_to_the_match_in_any_unit(fork, scale):
    matcher = FeatureMatcher(fork, [[[scale, 0]]], [9, 0, 0, 0, 0, 0])
    assert_allclose(matcher.solve([0.3 * scale], [1]).features, [0.3, 0.7])


@pytest.mark.parametrize("dear", [0, 1])
def test_tie_costs_decide_what_the_perspectives_leave_open(fork, dear):
    match = FeatureMatcher(fork, [[[0, 0]]], np.eye(6)[dear]).solve([0], [1])
    assert_allclose(match.features, np.eye(2)[1 - dear])


@pytest.mark.parametrize("ties", ["random", "seek", "avoid"])
def test_a_match_is_optimal_and_independent_of_earlier_ones(ties):
    trial = Trial(Options(demos=20, ties=ties), 0)
    mdp, perspectives = trial.mdp, basis_with_copies()
    shown, errors = np.vstack(perspectives) @ mdp.features.T, np.eye(16)
    warm = FeatureMatcher(mdp, perspectives, trial.tie_costs)
    # The worst history: the solver starts from a perfect imitation of the expert.
    warm.solve(shown @ trial.expert.occupancy, np.ones(16))
    for seen in trial.watch(perspectives, "active_sim", range(1, 21)):
        targets, shares = seen.targets("mean"), seen.counts / seen.counts.sum()
        match = warm.solve(targets, seen.counts)
        cold = FeatureMatcher(mdp, perspectives, trial.tie_costs).solve(targets, seen.counts)
        equation_7 = linprog(
            np.concatenate([np.zeros(400), shares]),
            A_ub=np.block([[shown, -errors], [-shown, -errors]]),
            b_ub=np.concatenate([targets, -targets]),
            A_eq=np.hstack([mdp.flow_matrix().toarray(), np.zeros((100, 16))]),
            b_eq=mdp.start,
        )
        error = shares @ np.abs(shown @ match.occupancy - targets)
        played = mdp.feature_expectations(mdp.policy_of(match.occupancy))
        assert_allclose(error, equation_7.fun, atol=2e-6)
        assert_allclose(match.features, cold.features, atol=1e-6)
        assert_allclose(match.features, played, atol=1e-6)


@pytest.mark.parametrize(
    ("perspectives", "targets", "counts", "message"),
    [
        ([FIRST, [[1, 0, 0]]], [0, 0], [1, 1], r"perspective 1: expected shape \(n, 2\)"),
        ([], [], [], "perspectives: there are none"),
        ([FIRST], [0, 0], [1], r"targets: expected shape \(1\), got \(2,\)"),
        ([FIRST], [np.inf], [1], "targets: holds NaN or infinity"),
        ([FIRST], [1e30], [1], "HiGHS refused numbers this large"),
        ([FIRST], [0], [0], "counts: .* at least one must be positive"),
        ([FIRST, FIRST], [0, 0], [2, -1], "counts: none may be negative"),
    ],
)
def test_bad_input_gives_an_error_and_no_policy(fork, perspectives, targets, counts, message):
    with pytest.raises(AtpilError, match=message):
        FeatureMatcher(fork, perspectives, NO_TIES).solve(targets, counts)


def test_an_infeasible_program_gives_an_error_and_no_policy(fork):
    fork.start = -fork.start
    with pytest.raises(AtpilError, match=r"planning: .* no optimal policy \(Infeasible\)"):
        Planner(fork).solve([1, 0])
    with pytest.raises(AtpilError, match=r"feature matching: .* \(Infeasible\)"):
        FeatureMatcher(fork, [FIRST], NO_TIES).solve([0], [1])
