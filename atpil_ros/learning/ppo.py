"""Proximal policy optimisation (Schulman et al., 2017) on episodes of one fixed length."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from atpil_ros.learning.interfaces import Episodes, State
from atpil_ros.learning.networks import Tanh, mlp, tensor
from atpil_ros.learning.optimisers import CHASING, Adam, Soap
from atpil_ros.learning.threads import in_threads
from atpil_ros.policy import Policy
from atpil_ros.settings.learning import PpoSettings
from atpil_ros.tasks.task import Task, over_time

SCALING_EPISODES = 64

Batch = tuple[Tensor, ...]


def advantages(rewards: Tensor, values: Tensor, discount: float, gae_lambda: float) -> Tensor:
    """Return generalised advantages. All are (episode, step), and nothing follows the last step."""
    errors = rewards + discount * nn.functional.pad(values[:, 1:], (0, 1)) - values
    steps = torch.arange(rewards.shape[1])
    weights = ((discount * gae_lambda) ** (steps[:, None] - steps).abs()).tril()
    return errors @ weights


class Explorer:
    """An actor that adds noise (episode, step, action) to a policy, and keeps what it saw."""

    def __init__(self, task: Task, policy: Policy, noise: np.ndarray):
        self._task, self._policy, self._noise = task, policy, noise
        self.observations = np.zeros((*noise.shape[:2], task.observation_size))

    def __call__(self, states: np.ndarray, episodes: slice, step: int) -> np.ndarray:
        self.observations[episodes, step] = seen = self._task.observe(states)
        return self._policy.unclipped(seen) + self._noise[episodes, step]


class PPO:
    """A Gaussian policy, and a value function that is also told the time."""

    def __init__(self, task: Task, settings: PpoSettings, rng: np.random.Generator):
        self._task, self._settings, self._rng = task, settings, rng
        self._mean = mlp([task.observation_size, *settings.hidden, task.action_size], Tanh)
        self._value = mlp([task.observation_size + 1, *settings.hidden, 1], Tanh)
        self._scale = np.full(task.action_size, task.action_scale if settings.scale_actions else 1)
        log_std = settings.log_std + np.log(task.action_scale / self._scale)
        self._log_std = nn.Parameter(tensor(log_std))
        with torch.no_grad():
            for parameter in self._mean[-1].parameters():
                parameter.mul_(0.01)
            for layer in list(self._mean)[2:-1:2] + list(self._value)[2:-1:2]:
                layer.get_parameter("weight").mul_(settings.gain)
        self._networks = nn.ParameterList([self._mean, self._value, self._log_std])
        own = [*self._mean.parameters(), self._log_std]
        every = [*own, *self._value.parameters()]
        self._optimiser = Soap(every, CHASING) if settings.optimiser == "soap" else Adam(every)
        self._acting, self._valuing = slice(len(own)), slice(len(own), None)
        self._centre, spread = self._observation_scale()
        self._spread = spread / settings.gain

    def policy(self) -> Policy:
        """Return the policy's mean, with the scaling of inputs and outputs folded in."""
        layers = [
            (layer.weight.detach().double().numpy(), layer.bias.detach().double().numpy())
            for layer in self._mean
            if isinstance(layer, nn.Linear)
        ]
        task = self._task
        weight, bias = layers[0]
        layers[0] = weight / self._spread, bias - weight @ (self._centre / self._spread)
        weight, bias = layers[-1]
        layers[-1] = weight * self._scale[:, None], bias * self._scale
        return Policy(layers, np.full(task.action_size, task.action_limit))

    def explorer(self, count: int) -> Explorer:
        """Return an actor that samples from the policy for `count` episodes."""
        noise = self._rng.standard_normal((count, self._task.horizon, self._task.action_size))
        noise *= self._scale * self._log_std.detach().exp().numpy()
        return Explorer(self._task, self.policy(), noise)

    def update(
        self, explorer: Explorer, episodes: Episodes, rewards: np.ndarray, progress: float
    ) -> dict[str, float]:
        """Improve the policy from the explorer's episodes, `progress` (0 to 1) into training."""
        settings = self._settings
        slowed = 1 - progress**3 * settings.anneal
        columns = self._samples(explorer.observations, episodes, rewards)
        count = len(columns[0])
        parts = min(max(1, round(rewards.size / settings.batch_size)), count)
        batches: list[Batch] = []
        for _ in range(settings.epochs):
            order = torch.as_tensor(self._rng.permutation(count))
            shuffled = (column.index_select(0, order).tensor_split(parts) for column in columns)
            batches += zip(*shuffled, strict=True)
        jobs = [partial(fit, batches, slowed) for fit in (self._fit_policy, self._fit_value)]
        _, value_loss = in_threads(jobs)
        return {
            "value_loss": value_loss,
            "log_std": self._log_std.mean().item(),
            "weight_norm": nn.utils.get_total_norm(self._networks.parameters()).item(),
        }

    def state_dict(self) -> State:
        return {
            "networks": self._networks.state_dict(),
            "optimiser": self._optimiser.state_dict(),
            "scale": [self._centre, self._spread],
        }

    def load_state_dict(self, state: State) -> None:
        self._networks.load_state_dict(state["networks"])
        self._optimiser.load_state_dict(state["optimiser"])
        self._centre, self._spread = state["scale"]

    def _fit_policy(self, batches: Sequence[Batch], slowed: float) -> float:
        settings = self._settings
        for inputs, taken, before, advantage, _ in batches:
            ratio = (self._log_probability(inputs, taken) - before).exp()
            clipped = ratio.clamp(1 - settings.clip, 1 + settings.clip)
            loss = -torch.minimum(ratio * advantage, clipped * advantage).mean()
            if settings.entropy:
                loss = loss - settings.entropy * self._log_std.sum()
            self._optimiser.descend(loss, slowed * settings.learning_rate, self._acting)
        return loss.item()

    def _fit_value(self, batches: Sequence[Batch], slowed: float) -> float:
        rate = slowed * self._settings.value_learning_rate
        for inputs, *_, target in batches:
            loss = nn.functional.mse_loss(self._value(inputs), target)
            self._optimiser.descend(loss, rate, self._valuing)
        return loss.item()

    @torch.no_grad()
    def _samples(
        self, observations: np.ndarray, episodes: Episodes, rewards: np.ndarray
    ) -> list[Tensor]:
        """Return every step's input, action, log probability, advantage and value target."""
        task, settings = self._task, self._settings
        observations = (observations - self._centre) / self._spread
        clock = torch.linspace(-1, 1, task.horizon).expand(len(rewards), -1)
        inputs = torch.cat([tensor(observations), clock[..., None]], dim=-1)
        taken = tensor(episodes.actions / self._scale)
        values = self._value(inputs)[..., 0]
        # Standardised, and a tenth of that so that values stay near 1. As all episodes are
        # equally long, neither changes which policy is best.
        scaled = tensor(0.1 * (rewards - rewards.mean()) / (rewards.std() + 1e-8))
        going = torch.as_tensor(task.going(episodes.states))
        if not going.all():
            # No action matters after the end, so what is still to come there is known.
            values = values.where(going, advantages(scaled, 0 * values, settings.discount, 1))
        advantage = advantages(scaled, values, settings.discount, settings.gae_lambda)[going]
        inputs, taken, targets = inputs[going], taken[going], (advantage + values[going])[:, None]
        advantage = (advantage - advantage.mean()) / (advantage.std() + 1e-8)
        return [inputs, taken, self._log_probability(inputs, taken), advantage, targets]

    def _log_probability(self, inputs: Tensor, actions: Tensor) -> Tensor:
        """Return the actions' log density, up to a constant."""
        deviation = (actions - self._mean(inputs[..., :-1])) * (-self._log_std).exp()
        return -0.5 * deviation.square().sum(-1) - self._log_std.sum()

    def _observation_scale(self) -> tuple[np.ndarray, np.ndarray]:
        """Measure the observations' mean and spread under random actions, each held for a while."""
        task = self._task
        if not self._settings.scale_observations:
            return np.zeros(task.observation_size), np.ones(task.observation_size)
        observations = over_time(task.observe, task.wander(SCALING_EPISODES, self._rng))
        spread = observations.std(axis=(0, 1))
        return observations.mean(axis=(0, 1)), np.where(spread > 1e-6, spread, 1)
