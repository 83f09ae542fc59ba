"""Small PyTorch helpers."""

from collections.abc import Callable, Sequence
from itertools import pairwise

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
