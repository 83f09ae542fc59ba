import numpy as np
import pytest
import torch

from atpil_ros.config import make_settings
from atpil_ros.errors import AtpilError
from atpil_ros.learning.grounded.classifier import PairClassifier, pairs
from atpil_ros.learning.grounded.grounding import ground
from atpil_ros.learning.grounded.play import Play
from atpil_ros.learning.grounded.view_model import ViewModel
from atpil_ros.runs.simulated_rig import SimulatedRig
from atpil_ros.settings import GroundedSettings
from atpil_ros.tasks import make_task
from atpil_ros.tasks.task import over_time
from atpil_ros.tasks.world import SimulatedWorld


def ground_point(cameras, rig=SimulatedRig):
    torch.manual_seed(0)
    task = make_task("point")
    world = SimulatedWorld(task, make_settings({"task": "point", "cameras": cameras}))
    settings = GroundedSettings(play_episodes=100, encoder_steps=500)
    return ground(task, rig(world), settings, torch.device("cpu"), np.random.default_rng(0))


class StaticRig(SimulatedRig):
    """Its camera `busy` shows a spot that jumps about, whatever the robot does."""

    def film(self, actor, count, views):
        episodes = super().film(actor, count, views)
        frames = episodes.frames["busy"]
        spots = np.random.default_rng(self._world.begin(1)[0].start).random(frames.shape[:-1])
        frames[spots > 0.9] = 255
        return episodes


def test_play_spreads_wider_than_noise_and_comes_near_the_goal():
    task, rng = make_task("reacher"), np.random.default_rng(0)
    starts, noise = task.start(60, rng), rng.normal(0, 0.05, (54, 60, 2))
    measures = []
    for actor in (Play(task, 60, rng), lambda _states, _episodes, step: noise[step]):
        states, actions = task.roll_out(starts, actor)
        tip, goal = np.split(over_time(task.landmarks, states)[..., 2:], 2, axis=-1)
        cells = len(np.unique(np.concatenate(tip) // 0.03, axis=0))
        measures.append((cells, (np.linalg.norm(tip - goal, axis=-1) < 0.02).mean()))
        assert np.abs(actions).max() <= task.action_scale
    (cells, near), (noise_cells, noise_near) = measures
    assert cells > 1.2 * noise_cells
    assert near > 5 * noise_near


def test_each_view_reveals_the_coordinates_that_it_shows():
    views = ground_point(
        {
            "a": {"perspective": "x"},
            "b": {"perspective": "y", "hide": ["goal"], "noise": 8},
            "c": {"perspective": "blank", "noise": 8},
        }
    )
    assert list(views) == ["a", "b"]
    assert (views["a"].model.explained > 0.95).tolist() == [True, False, True, False]
    assert (views["b"].model.explained > 0.95).tolist() == [False, True, False, False]


def test_a_busy_camera_that_shows_nothing_of_the_task_is_ignored():
    cameras = {"busy": {"perspective": "blank"}, "x": {"perspective": "x"}}
    assert list(ground_point(cameras, StaticRig)) == ["x"]
    with pytest.raises(AtpilError, match=r"every camera is blank \(busy\)"):
        ground_point({"busy": cameras["busy"]}, StaticRig)


def test_a_rig_of_blank_cameras_is_refused_by_name():
    with pytest.raises(AtpilError, match=r"every camera is blank \(left, right\)"):
        ground_point({"left": {"perspective": "blank"}, "right": {"perspective": "blank"}})


def test_the_view_model_finds_an_oblique_direction_and_its_noise():
    rng = np.random.default_rng(0)
    truth = rng.normal(size=(200, 20, 2))
    seen = truth.mean(axis=-1, keepdims=True) + rng.normal(0, 0.1, (200, 20, 1))
    model = ViewModel(truth, np.repeat(seen, 2, axis=-1))
    # It sees (x + y) / √2 with noise 0.1 √2, so 98% of that direction and none of the other.
    np.testing.assert_allclose(model.information, np.full((2, 2), 0.49), atol=0.03)
    errors = model.imagine(truth, rng) - model.read(truth)
    assert errors.std() == pytest.approx(0.1 * np.sqrt(2), rel=0.1)


def test_a_pair_looks_back_and_stops_at_the_episodes_start():
    steps = pairs(np.arange(5.0).reshape(1, 5, 1), shift=2)
    assert steps[0, :, :, 0].tolist() == [[1, 0], [2, 0], [3, 1], [4, 2]]


def test_the_classifier_tells_the_two_ways_round_a_circle_apart():
    torch.manual_seed(0)

    def circling(speed):
        angles = np.random.default_rng(0).uniform(0, 7, (30, 1)) + speed * np.arange(20)
        return pairs(np.stack([np.cos(angles), np.sin(angles)], axis=-1), shift=2)

    expert, learner = circling(0.2), circling(-0.2).flatten(0, 1)
    classifier = PairClassifier(np.full(2, 0.01), GroundedSettings())
    classifier.add(expert)
    classifier.fit(learner, steps=100)
    assert (classifier.logits(learner) > 0).all()
    assert (classifier.logits(expert) < 0).all()
