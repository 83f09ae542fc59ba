import numpy as np
import pytest

from atpil_ros.config import make_settings
from atpil_ros.errors import AtpilError
from atpil_ros.learning.discriminators import discriminator_class
from atpil_ros.learning.interfaces import Feedback, Setup
from atpil_ros.learning.loop import Learner
from atpil_ros.learning.strategies import make_strategy
from atpil_ros.rigs.cameras import rig_cameras
from atpil_ros.runs.encoders import load_grounding
from atpil_ros.settings import DISCRIMINATORS, STRATEGIES
from atpil_ros.tasks import make_task
from atpil_ros.tasks.point import Point
from atpil_ros.tasks.reacher import Reacher


def weights(folder):
    return [(folder.path / name).read_bytes() for name in (folder.POLICY, folder.ENCODERS)]


@pytest.mark.parametrize("reward_views", ["all", "chosen"])
def test_point_is_learnt_from_pixels(quick_run, reward_views):
    longer = {"iterations": 12, "ppo.rounds": 3, "ppo.episodes": 64, "eval_episodes": 100}
    summary = quick_run(**longer, reward_views=reward_views, max_demos=42).summary()
    assert summary["score"] > 0.85
    assert summary["demos"] == 42
    assert summary["demos_by_view"]["blank"] == 0


def test_a_few_demonstrations_are_still_shared_between_complementary_cameras(quick_run):
    summary = quick_run(max_demos=4, demos_per_iteration=10).summary()
    assert summary["demos_by_view"] == {"x": 2, "y": 2, "blank": 0}


def test_uniform_also_spends_demonstrations_on_blank_cameras(quick_run):
    summary = quick_run(strategy="uniform", scenario="adversarial", iterations=8).summary()
    blank = sum(n for view, n in summary["demos_by_view"].items() if view.startswith("blank"))
    assert 0 < blank <= summary["demos"] == 32


@pytest.mark.parametrize(("config", "task"), [("point_active", Point), ("reacher_active", Reacher)])
def test_changing_the_true_reward_changes_nothing_that_is_learnt(
    quick_run, monkeypatch, config, task
):
    honest = quick_run(config)
    monkeypatch.setattr(task, "reward", lambda self, actions, states: actions[:, 0] - states[:, 1])
    changed = quick_run(config)
    assert changed.summary()["return"] != honest.summary()["return"]
    assert weights(changed) == weights(honest)


def test_the_seed_decides_what_is_learnt(quick_run, point_run):
    assert weights(quick_run()) == weights(point_run) != weights(quick_run(seed=1))


@pytest.mark.parametrize("discriminator", DISCRIMINATORS)
@pytest.mark.parametrize("strategy", STRATEGIES)
def test_every_strategy_works_with_every_discriminator(
    simulated, grounding, strategy, discriminator
):
    values = {"task": "point", "strategy": strategy, "discriminator": discriminator}
    values |= {"reward_views": "chosen", "ppo.rounds": 1, "ppo.episodes": 6, "images.epochs": 1}
    settings, task = make_settings(values | {"demos_per_iteration": 4}), make_task("point")
    rig = simulated(**values)
    chooser, rng = make_strategy(settings, rig.views), np.random.default_rng(0)
    for name, view in grounding.views.items():
        chooser.update(name, Feedback(information=view.model.information))
    setup = Setup(task, settings, rig_cameras(task, settings), "cpu", rng, grounding.views)
    learner = Learner(task, settings, rig, chooser, discriminator_class(discriminator)(setup), {})
    figures = learner.iterate(0) | learner.iterate(1)
    assert (learner.demos, learner.rewards_by_view.total()) == (8, 12)
    assert {"accuracy/x", "accuracy/y"} <= figures.keys()
    assert 0 < figures["reward"] != pytest.approx(np.log(2))


@pytest.fixture(scope="module")
def grounding(point_run):
    return load_grounding(make_task("point"), point_run.path / point_run.ENCODERS, "xy", 0, "cpu")


def test_the_paper_chooses_for_each_batch_and_again_for_each_episode(quick_run):
    summary = quick_run("point_paper", iterations=1, **{"ppo.episodes": 15}).summary()
    assert sorted(summary["demos_by_view"].values()) == [0, 0, 4]
    assert sum(summary["rewards_by_view"].values()) == 30
    assert min(summary["rewards_by_view"].values()) > 3
    assert summary["play_episodes"] == 0


def test_information_has_the_robot_play_for_an_image_discriminator(quick_run):
    summary = quick_run("point_paper", strategy="information", iterations=2).summary()
    assert summary["demos_by_view"] == {"x": 4, "y": 4, "blank": 0}
    assert summary["rewards_by_view"]["blank"] == 0


def test_images_are_not_compared_between_bags_and_a_renderer(quick_run, point_bags):
    with pytest.raises(AtpilError, match="real frames of the expert with rendered ones"):
        quick_run("point_paper", demos=point_bags["demos"])


def test_a_users_own_strategy_and_discriminator_are_loaded_by_path(quick_run, own_code):
    own = {"strategy": "own:First", "discriminator": "own:YellowOnTheRight"}
    run = quick_run(**own, **{"ppo.episodes": 64})
    assert run.summary()["demos_by_view"] == {"x": 12, "y": 0, "blank": 0}
    task = make_task("point")
    assert (run.policy()(task.observe(task.start(20, np.random.default_rng(0))))[:, 0] > 0.03).all()


@pytest.mark.parametrize(
    ("path", "said"),
    [
        ("absent:First", "cannot load 'absent': No module named"),
        ("own:Second", "has no attribute 'Second'"),
        ("own:YellowOnTheRight", "not a subclass of atpil_ros.learning.interfaces.Strategy"),
        ("own:Strategy", "does not define choose"),
        ("own:Lost", "chose 'nowhere', which is not one of the cameras"),
    ],
)
def test_a_bad_import_path_is_explained(quick_run, own_code, path, said):
    with pytest.raises(AtpilError, match=said):
        quick_run("point_paper", strategy=path)
