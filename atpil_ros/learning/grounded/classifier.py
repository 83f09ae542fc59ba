"""Tells the learner's pairs of readings from the expert's, in one view."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import softplus

from atpil_ros.learning.interfaces import State
from atpil_ros.learning.networks import mlp, tensor
from atpil_ros.learning.optimisers import CHASING, Soap
from atpil_ros.settings.learning import GroundedSettings

BATCH = 256
"""Pairs from each side in a gradient step. A quarter as many are used for the penalty."""
LEAST_VARIANCE = 1e-4
COMPARED = 1000


def pairs(readings: np.ndarray, shift: int) -> Tensor:
    """Return what each step led to and what it was Δ steps before: (episode, step, 2, reading).

    Looking back, not ahead, keeps a step's reward free of later actions.
    """
    after = np.arange(1, readings.shape[1])
    return tensor(readings[:, np.stack([after, (after - shift).clip(0)], axis=1)])


def unbroken_pairs(readings: np.ndarray, shift: int) -> Tensor:
    """Return one episode's pairs (pair, 2, reading), without those that touch or span a NaN."""
    gaps = np.pad(np.isnan(readings[:, 0]).cumsum(), (1, 0))
    after = np.arange(1, len(readings))
    return pairs(readings[None], shift)[0, gaps[after + 1] == gaps[(after - shift).clip(0)]]


class PairClassifier:
    """A small network on pairs (pair, 2, reading), which keeps the demonstrations."""

    def __init__(self, noise: np.ndarray, settings: GroundedSettings, bias: float = 0):
        """`noise` is a reading's typical error, and `bias` how much of it a pair shares besides."""
        self._network = mlp([2 * len(noise), 64, 64, 1], nn.ReLU)
        self._noise, self._bias = tensor(settings.blur * noise), bias
        self._penalty = settings.gradient_penalty
        self._optimiser = Soap(self._network.parameters(), CHASING)
        self._rate = settings.learning_rate
        self._expert = torch.empty(0, 2, len(noise))
        self._episodes = 0

    def add(self, demonstrations: Sequence[Tensor]) -> None:
        """Keep each episode's pairs, and whiten the inputs by all those kept.

        Whitening magnifies whatever the expert holds steady, such as its distance from a goal.
        A few episodes seem steadier than the expert is, so they are trusted less.
        """
        self._expert = torch.cat([self._expert, *demonstrations])
        self._episodes += len(demonstrations)
        motion = _motion(self._blur(self._expert))
        variances, axes = torch.linalg.eigh(motion.T.cov())
        floor = LEAST_VARIANCE + self._episodes**-2
        self._centre = motion.mean(dim=0)
        self._whiten = axes * (variances + floor).rsqrt() @ axes.T

    @torch.no_grad()
    def logits(self, pairs: Tensor) -> Tensor:
        """Return the log odds that each pair is the learner's."""
        return self._network(self._inputs(pairs))[..., 0]

    def distance(self, pairs: Tensor) -> float:
        """Return the energy distance from these pairs to the expert's. The network has no part."""
        ours, theirs = (
            self._inputs(side[torch.randint(len(side), (COMPARED,))])
            for side in (pairs.flatten(0, 1), self._expert)
        )
        within = torch.cdist(ours, ours).mean() + torch.cdist(theirs, theirs).mean()
        return float(2 * torch.cdist(ours, theirs).mean() - within)

    def fit(self, learner: Tensor, steps: int) -> float:
        """Train against the learner's pairs, and return the accuracy on the last batch."""
        sides = [side[torch.randint(len(side), (steps, BATCH))] for side in (learner, self._expert)]
        batches = self._inputs(self._blur(torch.cat(sides, dim=1)))
        signs = torch.tensor([1.0, -1.0]).repeat_interleave(BATCH)
        few = BATCH // 4
        betweens = batches[:, :few].lerp(batches[:, -few:], torch.rand(steps, few, 1))
        for batch, between in zip(batches, betweens, strict=True):
            margins = signs * self._network(batch)[:, 0]
            between = between.detach().requires_grad_()
            (slope,) = torch.autograd.grad(self._network(between).sum(), between, create_graph=True)
            penalty = self._penalty * slope.square().sum(dim=1).mean()
            self._optimiser.descend(2 * softplus(-margins).mean() + penalty, self._rate)
        return (margins > 0).float().mean().item()

    def state_dict(self) -> State:
        return {
            "network": self._network.state_dict(),
            "optimiser": self._optimiser.state_dict(),
            "demonstrations": [self._expert, self._episodes, self._centre, self._whiten],
        }

    def load_state_dict(self, state: State) -> None:
        self._network.load_state_dict(state["network"])
        self._optimiser.load_state_dict(state["optimiser"])
        self._expert, self._episodes, self._centre, self._whiten = state["demonstrations"]

    def _blur(self, pairs: Tensor) -> Tensor:
        """Add noise as large as the encoder's, which hides what the view model gets wrong."""
        bias = self._bias * torch.randn_like(pairs[..., :1, :])
        return pairs + self._noise * (torch.randn_like(pairs) + bias)

    def _inputs(self, pairs: Tensor) -> Tensor:
        return (_motion(pairs) - self._centre) @ self._whiten


def _motion(pairs: Tensor) -> Tensor:
    now, before = pairs.unbind(-2)
    return torch.cat([now, now - before], dim=-1)
