"""Adam, and Adam in the axes along which a layer's gradients vary."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor
from torch.optim.adamw import adamw

MOMENTS = ("step", "exp_avg", "exp_avg_sq")
SIDES = ("rows", "columns")
SAMPLE_EVERY = 2
"""Steps between gradients that enter the covariances."""
TURN_EVERY, FIRST_TURNS = 40, (2, 6, 12, 24)
"""When the axes are found again, which costs several steps' time."""
CHASING = (0.6, 0.99)
"""Betas with little momentum, for a learner and a discriminator that move each other's goals."""

Kept = dict[str, Tensor]
"""What an optimiser knows of one parameter."""


class Adam:
    """PyTorch's fused AdamW, without the `Optimizer` class, whose imports take a second."""

    def __init__(
        self,
        parameters: Iterable[Tensor],
        betas: tuple[float, float] = (0.9, 0.999),
        decay: float = 0.0,
    ):
        self._parameters, (self._beta1, self._beta2), self._decay = list(parameters), betas, decay
        self._kept: dict[int, Kept] = {}

    def descend(self, loss: Tensor, rate: float, part: slice = slice(None)) -> None:
        """Take one step, with all the parameters or with a part of them."""
        numbers = range(len(self._parameters))[part]
        found = torch.autograd.grad(loss, self._parameters[part], allow_unused=True)
        slopes = {i: slope for i, slope in zip(numbers, found, strict=True) if slope is not None}
        for i in [i for i in slopes if i not in self._kept]:
            zeros = torch.zeros_like(self._parameters[i])
            self._kept[i] = {
                "step": zeros.new_zeros(()),
                "exp_avg": zeros,
                "exp_avg_sq": zeros.clone(),
            }
        parameters, kept = [self._parameters[i] for i in slopes], [self._kept[i] for i in slopes]
        with torch.no_grad():
            self._step(parameters, list(slopes.values()), kept, rate)

    def state_dict(self) -> dict[str, Any]:
        return {"state": dict(sorted(self._kept.items()))}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._kept = {}
        for i, own in state["state"].items():
            model = self._parameters[i]
            self._kept[i] = {key: value.to(model.device) for key, value in own.items()}
            self._kept[i] |= {key: _laid_out_as(model, own[key]) for key in MOMENTS[1:]}

    def _step(
        self, parameters: list[Tensor], slopes: list[Tensor], kept: list[Kept], rate: float
    ) -> None:
        steps, means, squares = ([own[key] for own in kept] for key in MOMENTS)
        adamw(
            parameters,
            # The fused kernel takes both to be laid out alike, and does not check.
            list(map(_laid_out_as, parameters, slopes)),
            means,
            squares,
            [],
            steps,
            fused=True,
            amsgrad=False,
            beta1=self._beta1,
            beta2=self._beta2,
            lr=rate,
            weight_decay=self._decay,
            eps=1e-8,
            maximize=False,
        )


class Soap(Adam):
    """SOAP (Vyas et al., arXiv 2409.11321): each weight matrix steps in axes of its own.

    Those are the eigenvectors of its gradients' row and column covariances, in which a step along
    one hardly disturbs another. A small network then needs a third of Adam's steps.
    """

    def _step(
        self, parameters: list[Tensor], slopes: list[Tensor], kept: list[Kept], rate: float
    ) -> None:
        stepped, matrices = list(parameters), [i for i, p in enumerate(parameters) if p.ndim == 2]
        for i in matrices:
            self._follow(slopes[i], kept[i])
            slopes[i] = kept[i]["rows"].mm(slopes[i]).mm(kept[i]["columns"].T)
            stepped[i] = torch.zeros_like(slopes[i])
        super()._step(stepped, slopes, kept, rate)
        for i in matrices:
            change = kept[i]["rows"].T.mm(stepped[i])
            parameters[i].addmm_(change, kept[i]["columns"], beta=1 - rate * self._decay)

    def _follow(self, slope: Tensor, own: Kept) -> None:
        """Keep the covariances, and now and then turn the axes, and Adam's moments, to them."""
        step = int(own["step"])
        if SIDES[0] not in own:
            for side, size in zip(SIDES, slope.shape, strict=True):
                own[side] = torch.eye(size, device=slope.device)
                own[f"{side}_covariance"] = 0 * own[side]
        if step % SAMPLE_EVERY == 0:
            for side, part in zip(SIDES, (slope, slope.T), strict=True):
                own[f"{side}_covariance"].addmm_(part, part.T, beta=self._beta2)
        if step % TURN_EVERY == 0 or step in FIRST_TURNS:
            turns = []
            for side in SIDES:
                axes = torch.linalg.eigh(own[f"{side}_covariance"].nan_to_num())[1].T.contiguous()
                turns.append(axes @ own[side].T)
                own[side] = axes
            rows, columns = turns
            own["exp_avg"] = rows @ own["exp_avg"] @ columns.T
            own["exp_avg_sq"] = rows.square() @ own["exp_avg_sq"] @ columns.square().T


def _laid_out_as(model: Tensor, values: Tensor) -> Tensor:
    alike = (values.stride(), values.device) == (model.stride(), model.device)
    return values if alike else torch.empty_like(model).copy_(values)
