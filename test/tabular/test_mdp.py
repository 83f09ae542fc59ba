import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from atpil_ros.errors import AtpilError
from atpil_ros.tabular.gridworld import MOST_COLLECTED, grid_world, random_grid_world
from atpil_ros.tabular.mdp import Mdp

VALID = {
    "transitions": np.eye(2),
    "start": [1, 0],
    "features": np.ones((2, 1, 1)),
    "discount": 0.5,
}


def test_feature_expectations_follow_the_policy(fork):
    assert_allclose(fork.feature_expectations([[0.25, 0.75], [1, 0], [0, 1]]), [0.25, 0.75])


def test_an_unvisited_state_gets_the_random_policy(fork):
    policy = fork.policy_of(np.array([1, 0, 0.25, 0.75, 0, 0]))
    assert_allclose(policy, [[1, 0], [0.25, 0.75], [0.5, 0.5]])


def test_episodes_average_to_the_exact_expectations(random_mdp):
    rng = np.random.default_rng(0)
    mdp, policy = random_mdp(rng), rng.dirichlet(np.ones(3), 5)
    episodes = mdp.roll_out(policy, 20_000, rng)
    error = episodes.mean(axis=0) - mdp.feature_expectations(policy)
    assert (np.abs(error) < 4 * episodes.std(axis=0) / np.sqrt(len(episodes))).all()


def test_more_episodes_keep_the_earlier_ones(fork):
    few, many = (fork.roll_out(fork.random_policy(), n, np.random.default_rng(0)) for n in (9, 30))
    assert_array_equal(few, many[:9])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"transitions": np.eye(3)}, r"transitions: expected shape \(2, 2\), got \(3, 3\)"),
        ({"transitions": sparse.eye_array(3)}, r"transitions: expected shape \(2, 2\)"),
        ({"transitions": [[1, 0], [1]]}, "transitions: expected a rectangular array"),
        ({"transitions": [[2, -1], [0, 1]]}, "transitions: each distribution"),
        ({"start": [0.5, 0.2]}, "start: each distribution"),
        ({"features": np.ones((3, 1, 1))}, r"features: expected shape \(2, n, n\)"),
        ({"features": np.full((2, 1, 1), np.nan)}, "features: holds NaN"),
        ({"discount": 1}, "discount: must lie strictly between 0 and 1"),
    ],
)
def test_a_malformed_mdp_is_refused_by_name(change, message):
    with pytest.raises(AtpilError, match=message):
        Mdp(**VALID | change)


def test_a_policy_that_is_no_distribution_is_refused(fork):
    with pytest.raises(AtpilError, match="policy: each distribution"):
        fork.feature_expectations(np.ones((3, 2)))


def test_moves_stop_at_walls_and_objects_send_the_agent_to_an_empty_cell():
    transitions = grid_world(2, {3: 0}).transitions.toarray().reshape(4, 4, 4)
    assert_array_equal(transitions[0], np.eye(4)[[0, 2, 0, 1]])
    assert_allclose(transitions[3], [[1 / 3, 1 / 3, 1 / 3, 0]] * 4)


def test_walking_to_the_object_earns_what_the_renewal_equation_says():
    down, right = np.eye(4)[[1, 3]]
    arrival = (0.3 + 0.3 + 0.3**2) / 3
    earned = grid_world(2, {3: 0}).feature_expectations([down, down, right, right])
    assert_allclose(earned, [arrival / (1 - 0.3 * arrival)])


def test_a_world_with_an_object_at_every_turn_collects_the_most():
    crowded = grid_world(2, {1: 0, 2: 0, 3: 0})
    assert_allclose(crowded.feature_expectations(np.eye(4)[[1] * 4]), [MOST_COLLECTED])


def test_the_papers_world_has_two_objects_of_each_of_four_types():
    mdp = random_grid_world(np.random.default_rng(0))
    assert (mdp.n_states, mdp.n_actions, mdp.discount) == (100, 4, 0.3)
    assert_array_equal(mdp.features[::4].sum(axis=0), [2, 2, 2, 2])
    assert_array_equal(mdp.start > 0, ~mdp.features[::4].any(axis=1))


@pytest.mark.parametrize("objects", [{}, {4: 0}, {0: -1}, dict.fromkeys(range(4), 0)])
def test_objects_must_fit_the_grid(objects):
    with pytest.raises(AtpilError, match="objects: a 2×2 grid needs"):
        grid_world(2, objects)
