import numpy as np
import pytest

from atpil_ros.config import make_settings
from atpil_ros.errors import AtpilError
from atpil_ros.footage.framing import Framing


def watch(rig, count=1):
    return list(rig.record("demonstration", dict.fromkeys(rig.views, Framing()), count))


@pytest.mark.parametrize(
    ("task", "scenario", "informative", "blank"),
    [
        ("reacher", "easy", 2, 1),
        ("reacher", "duplicate", 6, 3),
        ("reacher", "adversarial", 1, 5),
        ("point", "easy", 2, 1),
        ("point", "duplicate", 6, 3),
        ("point", "adversarial", 2, 6),
    ],
)
def test_just_the_cameras_named_blank_show_nothing(simulated, task, scenario, informative, blank):
    rig = simulated(task=task, scenario=scenario)
    takes = watch(rig, 8)
    footage = {view: np.concatenate([t.clips[view].values for t in takes]) for view in rig.views}
    still = [view for view, frames in footage.items() if (frames == frames[0]).all()]
    assert still == [view for view in rig.views if view.startswith("blank")]
    assert (len(rig.views) - len(still), len(still)) == (informative, blank)


def test_a_demonstration_is_frames_and_nothing_else(simulated):
    (take,) = watch(simulated())
    assert (take.robot, take.actions) == (None, None)
    assert take.clips["front"].values.shape == (55, 64, 64, 3)


def test_an_episode_does_not_depend_on_how_many_are_asked_for_at_once(simulated):
    together, apart = (simulated(task="point", faults={"noise": 5}) for _ in range(2))
    for take in watch(together, 3):
        np.testing.assert_array_equal(take.clips["x"].values, watch(apart)[0].clips["x"].values)


def test_reachers_goal_is_yellow_and_can_be_hidden(simulated):
    cameras = {"all": {"perspective": "top"}, "arm": {"perspective": "top", "hide": ["goal"]}}
    (take,) = watch(simulated(cameras=cameras))
    shown, hidden = (take.clips[view].values[0].astype(int) for view in cameras)
    assert (shown[..., :2].min(axis=-1) - shown[..., 2]).max() > 40
    assert (hidden[..., :2].min(axis=-1) - hidden[..., 2]).max() <= 0


@pytest.mark.parametrize(
    ("fault", "least", "most"),
    [
        ({"noise": 4}, 2.5, 3.5),
        ({"exposure": 0.15}, 3, 18),
        ({"jpeg": 80}, 0.5, 6),
        ({"distractor": True}, 0.2, 1),
        ({"expert_hue": 120}, 0.05, 1),
        ({"expert_light": [0.5, 0.5, 0.5]}, 50, 70),
    ],
)
def test_each_fault_changes_the_frames_by_about_its_size(simulated, fault, least, most):
    clean, spoilt = (
        watch(simulated(scenario="adversarial", faults=faults))[0].clips["top"].values.astype(int)
        for faults in ({}, fault)
    )
    assert least < np.abs(clean - spoilt).mean() < most


def test_frames_can_be_late_and_lost(simulated):
    rig = simulated(task="point", faults={"drops": 0.2, "latency": 0.04, "jitter": 0.003})
    times = np.concatenate([take.clips["x"].times for take in watch(rig, 30)]) / 1e9
    assert len(times) / (30 * 43) == pytest.approx(0.8, abs=0.04)
    assert (times % 0.1).mean() == pytest.approx(0.04, abs=0.001)
    assert (times % 0.1).std() == pytest.approx(0.003, rel=0.1)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"cameras.a.perspective": "fornt"}, "camera 'a'.*Did you mean 'front'"),
        ({"cameras.a": {"perspective": "top", "hide": ["leg"]}}, "Choose from: arm, goal"),
        ({"cameras.a.topic": "/cam/image_raw"}, "camera 'a'.*set 'simulate' to false"),
        ({"simulate": False}, "has no topic to read live"),
        ({"cameras.a": {"perspective": "top", "encoding": "yuvy"}}, "unknown encoding 'yuvy'"),
        ({"objects.gaol": "/tag"}, "Did you mean 'goal'"),
    ],
)
def test_a_rig_that_cannot_work_is_explained(simulated, values, message):
    make_settings(values)
    with pytest.raises(AtpilError, match=message):
        simulated(**values)
