import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from atpil_ros.runs.evaluation import Evaluator
from atpil_ros.settings import Settings
from atpil_ros.tasks import make_task


@pytest.mark.filterwarnings("ignore:.*(infinity|symmetric and normalized)")
@pytest.mark.parametrize("name", ["atpil/Point-v0", "atpil/Reacher-v0"])
def test_gymnasiums_checker_passes(name):
    check_env(gymnasium.make(name, render_mode="rgb_array").unwrapped)


@pytest.mark.parametrize(("name", "steps"), [("atpil/Point-v0", 42), ("atpil/Reacher-v0", 54)])
def test_episodes_are_truncated_at_the_papers_length(name, steps):
    env = gymnasium.make(name)
    env.reset(seed=0)
    endings = [env.step(np.zeros(2, np.float32))[2:4] for _ in range(steps)]
    assert endings == [(False, False)] * (steps - 1) + [(False, True)]


@pytest.mark.parametrize("push", [(0.0, 0.0), (0.02, 0.1)], ids=["free", "into the joint limit"])
def test_reacher_moves_and_rewards_as_reacher_v5(push):
    task, stock = make_task("reacher"), gymnasium.make("Reacher-v5").unwrapped
    observation, _ = stock.reset(seed=1)
    states = stock.state_vector()[None]
    np.testing.assert_allclose(task.observe(states)[0], observation, atol=1e-12)
    for action in np.random.default_rng(0).normal(push, 0.2, (task.horizon, 2)):
        observation, reward, *_ = stock.step(action)
        states = task.step(states, action[None])
        np.testing.assert_allclose(states[0], stock.state_vector(), atol=1e-6)
        # Gymnasium reads the fingertip from the integrator's last stage, not from the new state.
        np.testing.assert_allclose(task.observe(states)[0], observation, atol=1e-3)
        assert task.reward(action[None], states)[0] == pytest.approx(reward, abs=1e-3)


def test_reacher_starts_as_reacher_v5():
    stock = gymnasium.make("Reacher-v5").unwrapped
    stock.reset(seed=0)
    theirs = np.array([(stock.reset(), stock.state_vector())[1] for _ in range(2000)])
    ours = make_task("reacher").start(2000, np.random.default_rng(0))
    np.testing.assert_allclose(ours.std(axis=0), theirs.std(axis=0), rtol=0.05)
    np.testing.assert_allclose(np.abs(ours).max(axis=0), np.abs(theirs).max(axis=0), rtol=0.03)


def test_a_step_does_not_depend_on_its_batch():
    task, rng = make_task("reacher"), np.random.default_rng(0)
    states, actions = task.start(300, rng), rng.normal(size=(300, 2))
    states[:, 1] = 3.01
    alone = [
        task.step(state[None], action[None])[0]
        for state, action in zip(states, actions, strict=True)
    ]
    np.testing.assert_array_equal(task.step(states, actions), alone)


def test_reachers_rough_physics_stays_near_the_exact():
    task = make_task("reacher")
    starts = task.start(50, np.random.default_rng(0))
    exact, actions = task.roll_out(starts, task.follow(task.expert))
    rough, _ = task.rough.roll_out(starts, lambda _states, _episodes, step: actions[:, step])
    assert 1e-4 < np.abs(rough - exact)[..., :2].mean() < 0.02 * np.abs(exact[..., :2]).mean()


def test_reachers_expert_is_good():
    task = make_task("reacher")
    assert Evaluator.of(task, Settings(seed=3)).evaluate(task.expert)["expert_return"] > -4.1


def test_point_follows_the_papers_equations():
    task = make_task("point")
    states = np.array([[0.0, 0.0, 3.0, -4.0]])
    np.testing.assert_allclose(task.observe(states), [[0, 0, 5, 3, -4]])
    np.testing.assert_allclose(task.expert(task.observe(states)), [[0.1, -0.1]])
    moved = task.step(states, np.array([[7.0, -0.05]]))
    np.testing.assert_allclose(moved, [[0.1, -0.05, 3, -4]])
    assert task.reward(None, moved)[0] == pytest.approx(-np.hypot(2.9, 3.95))


def test_points_side_views_are_projections_of_the_top_view():
    task, positions = make_task("point"), np.array([[1.0, -2.0, -3.3, 4.1]])
    top, x, y, blank = (task.renderer(name).render(positions)[0] for name in task.perspectives)
    assert top.shape == (32, 32, 3)
    assert top[22, 19].tolist() == [255, 255, 0]
    np.testing.assert_array_equal(x[0], top.max(axis=0))
    np.testing.assert_array_equal(y[0], top.max(axis=1)[::-1])
    assert blank.shape == (1, 32, 3)
    assert not blank.any()
