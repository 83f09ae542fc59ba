"""Small PyTorch helpers."""

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.adamw import adamw

MOMENTS = ("step", "exp_avg", "exp_avg_sq")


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


class Adam:
    """PyTorch's fused AdamW, without the `Optimizer` class, whose imports take a second."""

    def __init__(self, parameters: Iterable[Tensor], beta2: float = 0.999, decay: float = 0.0):
        self._parameters, self._beta2, self._decay = list(parameters), beta2, decay
        self._moments: dict[int, dict[str, Tensor]] = {}

    def descend(self, loss: Tensor, rate: float, part: slice = slice(None)) -> None:
        """Take one step, with all the parameters or with a part of them."""
        numbers = range(len(self._parameters))[part]
        found = torch.autograd.grad(loss, self._parameters[part], allow_unused=True)
        slopes = dict(zip(numbers, found, strict=True))
        used = [i for i in numbers if slopes[i] is not None]
        for i in set(used) - self._moments.keys():
            zeros = torch.zeros_like(self._parameters[i])
            self._moments[i] = {
                "step": zeros.new_zeros(()),
                "exp_avg": zeros,
                "exp_avg_sq": zeros.clone(),
            }
        steps, means, squares = ([self._moments[i][key] for i in used] for key in MOMENTS)
        with torch.no_grad():
            adamw(
                [self._parameters[i] for i in used],
                # The fused kernel takes both to be laid out alike, and does not check.
                [_laid_out_as(self._parameters[i], slopes[i]) for i in used],
                means,
                squares,
                [],
                steps,
                fused=True,
                amsgrad=False,
                beta1=0.9,
                beta2=self._beta2,
                lr=rate,
                weight_decay=self._decay,
                eps=1e-8,
                maximize=False,
            )

    def state_dict(self) -> dict[str, Any]:
        return {"state": dict(sorted(self._moments.items()))}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._moments = {
            i: {key: _laid_out_as(self._parameters[i], own[key]) for key in MOMENTS[1:]}
            | {"step": own["step"].to(self._parameters[i].device)}
            for i, own in state["state"].items()
        }


def _laid_out_as(model: Tensor, values: Tensor) -> Tensor:
    alike = (values.stride(), values.device) == (model.stride(), model.device)
    return values if alike else torch.empty_like(model).copy_(values)
