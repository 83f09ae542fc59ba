"""Small PyTorch helpers."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn


class Tanh(nn.Module):
    """Through the sigmoid, since PyTorch's own tanh is nine times slower on AMD processors."""

    def forward(self, inputs: Tensor) -> Tensor:
        return torch.sigmoid_(2 * inputs).mul(2).sub_(1)


def mlp(sizes: Sequence[int], activation: Callable[[], nn.Module]) -> nn.Sequential:
    layers: list[nn.Module] = []
    for inputs, outputs in pairwise(sizes):
        layers += [nn.Linear(inputs, outputs), activation()]
    return nn.Sequential(*layers[:-1])


def tensor(array: np.ndarray) -> Tensor:
    return torch.as_tensor(array, dtype=torch.float32)


def descend(optimiser: torch.optim.Optimizer, loss: Tensor) -> None:
    optimiser.zero_grad()
    loss.backward()
    optimiser.step()


def restore(optimiser: torch.optim.Optimizer, state: dict[str, Any]) -> None:
    """Load an optimiser's moments, but keep its learning rates, which the config gives."""
    optimiser.load_state_dict(optimiser.state_dict() | {"state": state["state"]})
