from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import ortho_group

from atpil_ros.config import make_settings
from atpil_ros.learning.features import feature_expectation
from atpil_ros.learning.interfaces import Feedback
from atpil_ros.learning.strategies import (
    STRATEGIES,
    UCB,
    Dissimilarity,
    Information,
    Uniform,
    with_pairs,
)
from atpil_ros.packing import pack, unpack
from atpil_ros.settings import Settings


def informed(**shown):
    """Each view is given by how well it shows each landmark, or by None if it is blank."""
    strategy = Information(list(shown), Settings(), np.random.default_rng(0))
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
    counts = watch(Uniform(["x", "y", "blank"], Settings(), np.random.default_rng(0)), 3000)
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


def test_ucb_gives_the_choices_worked_out_by_hand():
    strategy = UCB(["x", "y", "blank"], Settings(), np.random.default_rng(0))
    for view, resemblance in {"x": 0.1, "y": 0.3, "blank": 0.5}.items():
        strategy.update(view, Feedback(resemblance=resemblance))
    # D − √(log t / N) for x, y and blank, once each has been tried:
    # t = 4: −1.077, −0.877, −0.677     t = 5: −0.797, −0.969, −0.769
    # t = 6: −0.847, −0.647, −0.839     t = 7: −0.705, −0.686, −0.895
    chosen = [strategy.choose("reward") for _ in range(7)]
    assert chosen == ["x", "y", "blank", "x", "y", "x", "blank"]


def dissimilarity(**features):
    settings = make_settings({"choosing.memory": 0.75})
    strategy = Dissimilarity(list(features), settings, np.random.default_rng(0))
    for view, values in features.items():
        assert strategy.choose("demonstration") == view
        strategy.update(view, Feedback(features=np.array(values, float)))
    return strategy


def test_algorithm_3_gives_the_chances_worked_out_by_hand():
    # Correlations: a with b 1/2, a with c −1, b with c −1/2. Scores: 2/3, 1, 2/3.
    strategy = dissimilarity(a=[1, 0, -1], b=[1, -1, 0], c=[-1, 0, 1])
    np.testing.assert_allclose(strategy.chances(), [2 / 7, 3 / 7, 2 / 7])
    assert watch(strategy, 7000)["b"] == pytest.approx(3000, abs=150)
    # 0.75 · (1, −1, 0) + 0.25 · (1, 3, −4) = (1, 0, −1), a copy of a.
    strategy.update("b", Feedback(features=np.array([1.0, 3, -4])))
    assert watch(strategy, 6000)["b"] == pytest.approx(2000, abs=150)


def test_algorithm_3_takes_constant_frames_as_like_any_other():
    # Scores: 1 / (1/2 + 1) twice, and 1 / 2.
    strategy = dissimilarity(a=[1, 0, -1], b=[1, -1, 0], black=[0, 0, 0])
    np.testing.assert_allclose(strategy.chances(), [4 / 11, 4 / 11, 3 / 11])
    assert watch(dissimilarity(only=[1, 2, 3]), 3) == {"only": 3}


@pytest.mark.parametrize("shape", [(1, 32), (64, 64), (48, 100)])
def test_features_are_discounted_frames_of_one_size(shape):
    frames = np.zeros((3, *shape, 3), np.uint8)
    frames[:, :, : shape[1] // 2] = np.reshape([8, 4, 16], (3, 1, 1, 1))
    features = feature_expectation([frames, 0 * frames], 0.5).reshape(32, 32, 3)
    np.testing.assert_allclose(features[:, :16], (8 + 2 + 4) / 2)
    assert not features[:, 16:].any()


@pytest.mark.parametrize("name", STRATEGIES)
@given(seed=st.integers(0, 1000), before=st.integers(0, 12))
def test_a_restored_strategy_goes_on_as_it_would_have(name, seed, before):
    def drive(strategy, count, rng):
        chosen = []
        for _ in range(count):
            chosen.append(strategy.choose("demonstration"))
            strategy.update(chosen[-1], Feedback(1, None, rng.random(), rng.random(5)))
        return chosen

    first, second = (STRATEGIES[name]("abc", Settings(), np.random.default_rng(n)) for n in (0, 1))
    for view, shares in zip("abc", np.eye(3), strict=True):
        first.update(view, Feedback(information=np.diag(shares)))
    drive(first, before, np.random.default_rng(seed))
    second.load_state_dict(unpack(pack(first.state_dict())))
    assert drive(second, 9, np.random.default_rng(1)) == drive(first, 9, np.random.default_rng(1))
