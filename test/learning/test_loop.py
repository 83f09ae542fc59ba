import numpy as np
import pytest

from atpil_ros.config import make_settings
from atpil_ros.learning.loop import Learner
from atpil_ros.learning.strategies import make_strategy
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


class YellowOnTheRight:
    """Stands for a discriminator on images: its reward can only come from the learner's frames."""

    needs_frames = True

    def watch(self, view, takes):
        pass

    def update(self, learner):
        return {}

    def rewards(self, learner, view):
        return learner.frames[view][:, 1:, 0, :, 0] @ np.arange(32.0)


def test_the_same_loop_films_the_learner_for_a_discriminator_that_needs_it(simulated):
    settings = make_settings(
        {"task": "point", "strategy": "uniform", "cameras.a.perspective": "x", "iterations": 2}
    )
    task = make_task("point")
    rig = simulated(**settings.model_dump())
    learner = Learner(
        task, settings, rig, make_strategy(settings, rig.views), YellowOnTheRight(), {}
    )
    learner.iterate(0)
    starts = task.start(20, np.random.default_rng(0))
    assert (learner.ppo.policy()(task.observe(starts))[:, 0] > 0.03).all()
