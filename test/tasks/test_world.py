import numpy as np
import pytest

from atpil_ros.config import make_settings
from atpil_ros.errors import AtpilError
from atpil_ros.tasks import make_task
from atpil_ros.tasks.world import SimulatedWorld


def world(**values):
    settings = make_settings(values)
    return SimulatedWorld(make_task(settings.task), settings)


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
def test_just_the_cameras_named_blank_show_nothing(task, scenario, informative, blank):
    scene = world(task=task, scenario=scenario)
    demonstrations = scene.demonstrate(8)
    footage = {name: scene.film(name, *demonstrations) for name in scene.cameras}
    still = [name for name, frames in footage.items() if (frames == frames[0, 0]).all()]
    assert still == [name for name in scene.cameras if name.startswith("blank")]
    assert (len(scene.cameras) - len(still), len(still)) == (informative, blank)


def test_an_episode_does_not_depend_on_how_many_are_asked_for_at_once():
    values = {"task": "point", "cameras": {"a": {"perspective": "x", "noise": 5}}}
    together, apart = world(**values), world(**values)
    singly = [apart.film("a", *apart.demonstrate(1))[0] for _ in range(3)]
    np.testing.assert_array_equal(together.film("a", *together.demonstrate(3)), singly)


def test_reachers_goal_is_yellow_and_can_be_hidden():
    scene = world(
        cameras={"all": {"perspective": "top"}, "arm": {"perspective": "top", "hide": ["goal"]}}
    )
    states = np.array([[[0, 0, -0.1, 0.1, 0, 0, 0, 0]]])
    shown, hidden = (scene.film(name, [0], states)[0, 0].astype(int) for name in ("all", "arm"))
    assert (shown[..., :2].min(axis=-1) - shown[..., 2]).max() > 60
    assert (hidden[..., :2].min(axis=-1) - hidden[..., 2]).max() <= 0


@pytest.mark.parametrize(
    ("camera", "message"),
    [
        ({"perspective": "fornt"}, "camera 'a'.*Did you mean 'front'"),
        ({"perspective": "top", "hide": ["leg"]}, "camera 'a'.*Choose from: arm, goal"),
    ],
)
def test_a_camera_that_the_task_cannot_have_is_named(camera, message):
    with pytest.raises(AtpilError, match=message):
        world(cameras={"a": camera})
