import numpy as np
import torch

from atpil_ros.learning.ppo import PPO, advantages
from atpil_ros.runs.evaluation import Evaluator
from atpil_ros.runs.expert import train_expert
from atpil_ros.settings import Settings
from atpil_ros.settings.learning import PpoSettings
from atpil_ros.tasks import make_task


def test_advantages_are_those_worked_out_by_hand():
    rewards, values = torch.tensor([[1.0, 0.0, 2.0]]), torch.tensor([[0.5, 1.0, 4.0]])
    # With γ = 0.5 the errors are 1, 1 and -2, and each later one counts γλ = 0.25 as much.
    expected = [[1 + 0.25 - 2 / 16, 1 - 2 / 4, -2]]
    np.testing.assert_allclose(advantages(rewards, values, 0.5, 0.5), expected)


def test_the_explorer_scatters_around_the_policy():
    task, rng = make_task("reacher"), np.random.default_rng(0)
    ppo = PPO(task, PpoSettings(log_std=-1.0), rng)
    states = task.start(4000, rng)
    noise = ppo.explorer(4000)(states, slice(None), 0) - ppo.policy()(task.observe(states))
    np.testing.assert_allclose(noise.std(axis=0), 0.25 * np.exp(-1), rtol=0.05)
    np.testing.assert_allclose(noise.mean(axis=0), 0, atol=0.005)


def test_ppo_learns_point_from_its_true_reward():
    task = make_task("point")
    assert (
        Evaluator.of(task, Settings(), 200).evaluate(train_expert(task, rounds=25))["score"] > 0.9
    )
