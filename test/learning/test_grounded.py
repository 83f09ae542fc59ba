import copy

import numpy as np
import pytest
import torch

from atpil_ros.cameras.raycast import RayCaster
from atpil_ros.errors import AtpilError
from atpil_ros.footage.framing import Framing
from atpil_ros.footage.take import Take, Track
from atpil_ros.learning.grounded.classifier import PairClassifier, pairs, unbroken_pairs
from atpil_ros.learning.grounded.filming import film_play
from atpil_ros.learning.grounded.foreground import PATCH, PLACE, spoilt
from atpil_ros.learning.grounded.grounding import ground
from atpil_ros.learning.grounded.play import Play
from atpil_ros.learning.grounded.view import UnfamiliarScene, encode_takes
from atpil_ros.learning.grounded.view_model import ViewModel
from atpil_ros.settings.learning import GroundedSettings
from atpil_ros.settings.rig import Camera
from atpil_ros.tasks import make_task
from atpil_ros.tasks.task import over_time


def ground_rig(rig, task="point", play=100):
    torch.manual_seed(0)
    task, rng = make_task(task), np.random.default_rng(0)
    return ground(task, film_play(task, rig, play, 6, rng), 500, torch.device("cpu"), rng).views


def test_play_spreads_wider_than_noise_and_comes_near_the_goal():
    task, rng = make_task("reacher"), np.random.default_rng(0)
    starts, noise = task.start(60, rng), rng.normal(0, 0.05, (54, 60, 2))
    measures = []
    for actor in (Play(task, 60, rng), lambda _states, _episodes, step: noise[step]):
        states, actions = task.roll_out(starts, actor)
        tip, goal = np.split(over_time(task.landmarks, states)[..., 2:], 2, axis=-1)
        cells = len(np.unique(np.concatenate(tip) // 0.03, axis=0))
        measures.append((cells, (np.linalg.norm(tip - goal, axis=-1) < 0.02).mean()))
        assert (np.abs(actions) <= task.action_scale).all()
    (cells, near), (noise_cells, noise_near) = measures
    assert cells > 1.2 * noise_cells
    assert near > 5 * noise_near


def test_play_does_not_give_away_a_goal_that_no_camera_sees(simulated):
    rig = simulated(cameras={"arm": {"perspective": "top", "hide": ["goal"]}})
    explained = ground_rig(rig, "reacher")["arm"].model.explained
    assert explained[:4].min() > 0.95
    assert explained[4:].max() < 0.5


def test_screening_keeps_the_few_cameras_that_complete_each_other(simulated):
    cameras = {f"x{i}": {"perspective": "x"} for i in range(5)}
    cameras |= {"y": {"perspective": "y"}, "y_chaser": {"perspective": "y", "hide": ["goal"]}}
    rig = simulated(task="point", cameras=cameras, faults={"static": True})
    footage = film_play(make_task("point"), rig, 40, 2, np.random.default_rng(0))
    assert [view[0] for view in footage.framings] == ["x", "y"]
    assert "y_chaser" in footage.screened_out
    assert len(footage.takes) == 40
    assert all(take.clips.keys() == footage.framings.keys() for take in footage.takes)


def test_each_view_reveals_the_coordinates_that_it_shows(simulated):
    cameras = {
        "a": {"perspective": "x"},
        "b": {"perspective": "y", "hide": ["goal"], "noise": 8},
        "c": {"perspective": "blank", "noise": 8},
    }
    views = ground_rig(simulated(task="point", cameras=cameras))
    assert list(views) == ["a", "b"]
    assert (views["a"].model.explained > 0.95).tolist() == [True, False, True, False]
    assert (views["b"].model.explained > 0.95).tolist() == [False, True, False, False]


def test_busy_cameras_that_show_nothing_of_the_task_are_ignored(simulated):
    rig = simulated(scenario="easy", faults={"distractor": True, "static": True})
    assert list(ground_rig(rig, "reacher", play=50)) == ["front", "side"]


@pytest.mark.parametrize("faults", [{}, {"distractor": True}])
def test_a_rig_of_blank_cameras_is_refused_by_name(simulated, faults):
    cameras = {"left": {"perspective": "blank"}, "right": {"perspective": "blank"}}
    with pytest.raises(AtpilError, match=r"every camera is blank \(left, right\)"):
        ground_rig(simulated(cameras=cameras, faults=faults), "reacher", play=50)


@pytest.mark.parametrize("latency", [0, 0.06, 0.2])
def test_a_cameras_lag_is_found_from_play(simulated, latency):
    faults = {"latency": latency, "jitter": 0.003, "drops": 0.1}
    view = ground_rig(simulated(scenario="adversarial", faults=faults), "reacher")["top"]
    assert view.encoder.lag / 1e9 == pytest.approx(latency, abs=0.01)
    assert view.model.explained.min() > 0.97


@pytest.mark.parametrize(
    "faults",
    [{}, {"exposure": 0.15, "noise": 4, "expert_light": [0.7, 0.6, 0.5]}, {"expert_hue": 120}],
)
def test_an_expert_is_read_under_other_light_and_in_another_colour(simulated, faults):
    task, rig = make_task("reacher"), simulated(scenario="adversarial", faults=faults)
    view = ground_rig(rig, "reacher")["top"]
    numbers, starts = rig.begin(10)
    states, _ = task.roll_out(starts, task.follow(task.expert))
    takes = [
        Take(task.duration, rig.film(number, episode, {"top": Framing()}, expert=True))
        for number, episode in zip(numbers, states, strict=True)
    ]
    found = np.array(
        [track.values for track in encode_takes(view.encoder, "top", takes, task.step_time)]
    )
    assert np.median(np.abs(found - over_time(task.landmarks, states)), axis=(0, 1)).max() < 0.008


def test_another_body_in_the_same_scene_is_refused(simulated):
    task, rig = make_task("reacher"), simulated(scenario="adversarial")
    encoder = ground_rig(rig, "reacher", play=50)["top"].encoder
    states, _ = task.roll_out(rig.begin(1)[1], task.follow(task.expert))

    def filmed(upper_arm):
        model = copy.deepcopy(task.model)
        model.body("elbow").pos[0] = upper_arm
        camera = RayCaster(model, task.viewpoint(Camera(perspective="top")), 64, 64)
        frames = camera.render(task.positions(states[0]))
        return [Take(task.duration, {"top": Track(task.times, frames)})]

    assert len(encode_takes(encoder, "top", filmed(0.1), task.step_time)[0]) == task.horizon + 1
    with pytest.raises(UnfamiliarScene, match="another body"):
        encode_takes(encoder, "top", filmed(0.25), task.step_time)


def test_spoiling_changes_colours_but_moves_no_pixel_and_adds_none():
    pixels = torch.randn(50, 20, PLACE + PATCH, generator=torch.Generator().manual_seed(0))
    pixels[..., PLACE - 1], pixels[:, 15:] = 1, 0
    result = spoilt(pixels, torch.Generator().manual_seed(1))
    kept = result[..., PLACE - 1] == 1
    assert not result[~kept].any()
    assert not kept[:, 15:].any()
    assert 0.8 < kept[:, :15].float().mean() < 1
    assert torch.equal(result[kept][:, :PLACE], pixels[kept][:, :PLACE])
    assert 0.3 < (result - pixels)[kept][:, PLACE:].std() < 1


def test_the_view_model_finds_an_oblique_direction_and_its_noise():
    rng = np.random.default_rng(0)
    truth = rng.normal(size=(200, 20, 2))
    seen = truth.mean(axis=-1, keepdims=True) + rng.normal(0, 0.1, (200, 20, 1))
    model = ViewModel.fit(truth, np.repeat(seen, 2, axis=-1), length=20)
    # It sees (x + y) / √2 with noise 0.1 √2, so 98% of that direction and none of the other.
    np.testing.assert_allclose(model.information, np.full((2, 2), 0.49), atol=0.03)
    errors = model.imagine(truth, rng) - model.read(truth)
    assert errors.std() == pytest.approx(0.1 * np.sqrt(2), rel=0.1)


def test_no_pair_touches_or_spans_a_gap():
    readings = np.array([0, 1, 2, np.nan, 4, 5, 6, 7])[:, None]
    assert unbroken_pairs(readings, shift=2)[..., 0].tolist() == [[1, 0], [2, 0], [6, 4], [7, 5]]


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
