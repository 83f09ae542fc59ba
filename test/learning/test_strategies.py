from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import ortho_group

from atpil_ros.learning.interfaces import Feedback
from atpil_ros.learning.strategies import Information, Uniform, with_pairs


def informed(**shown):
    """Each view is given by how well it shows each landmark, or by None if it is blank."""
    strategy = Information(list(shown), np.random.default_rng(0))
    for view, shares in shown.items():
        if shares is not None:
            strategy.update(view, Feedback(information=np.diag(shares)))
    return strategy


def watch(strategy, count):
    chosen = []
    for _ in range(count):
        chosen.append(strategy.choose("demonstration"))
        strategy.update(chosen[-1], Feedback(demonstrations=1))
    return Counter(chosen)


def test_information_shares_out_complementary_views_and_skips_blank_ones():
    assert watch(informed(blank=None, x=[1, 0], y=[0, 1]), 10) == {"x": 5, "y": 5}


def test_copies_of_a_view_get_no_more_between_them_than_one_would():
    assert watch(informed(x=[1, 0], x2=[1, 0], x3=[1, 0], y=[0, 1]), 10)["y"] == 5


def test_seeing_things_together_beats_seeing_each_sharply():
    # Without the pairs, two sharp looks would be worth more than two at 49%.
    assert watch(informed(arm=[1, 0], goal=[0, 1], both=[0.49, 0.49]), 100)["both"] > 50


def test_only_demonstrations_count():
    strategy = informed(blank=None, x=[1, 0], y=[0, 1])
    strategy.update("x", Feedback(demonstrations=1))
    assert {strategy.choose("reward") for _ in range(20)} == {"x"}
    assert strategy.choose("demonstration") == "y"


@given(st.integers(0, 1000))
def test_pair_information_does_not_depend_on_the_landmarks_axes(seed):
    a, b, c = shares = np.random.default_rng(seed).random(3)
    turn = ortho_group.rvs(3, random_state=seed)
    found = np.linalg.eigvalsh(with_pairs(turn * shares @ turn.T))
    np.testing.assert_allclose(
        found, sorted([a, b, c, a * a, b * b, c * c, a * b, a * c, b * c]), atol=1e-12
    )


def test_uniform_chooses_every_camera_alike():
    counts = watch(Uniform(["x", "y", "blank"], np.random.default_rng(0)), 3000)
    assert len(counts) == 3
    assert min(counts.values()) > 900


def test_with_real_cameras_the_noisier_view_of_both_is_preferred(quick_run):
    cameras = {
        "arm": {"perspective": "top", "hide": ["goal"]},
        "goal": {"perspective": "top", "hide": ["arm"]},
        "both": {"perspective": "top", "noise": 4},
    }
    play = {"grounded.play_episodes": 100, "grounded.encoder_steps": 600}
    summary = quick_run("reacher_active", cameras=cameras, iterations=10, **play).summary()
    assert summary["revealed"]["arm"]["fingertip_x"] > 0.9 > summary["revealed"]["arm"]["goal_x"]
    assert summary["revealed"]["goal"]["goal_x"] > 0.9 > summary["revealed"]["goal"]["elbow_x"]
    assert summary["demos_by_view"]["both"] >= 30
