"""A quick estimate of what cameras reveal, with no training, to choose a few among many."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from atpil_ros.learning.grounded.background import Background
from atpil_ros.learning.grounded.view_model import error_axes
from atpil_ros.selection import with_pairs

HUES = 6
KERNELS = ((0.0, 1e-3), (0.0, 1e-1), (1.0, 1e-2))
"""The weight of a radial kernel beside the linear one, and the ridge. The best fit counts."""
SHARPNESS = 4
"""The power on the share explained. It sets a sharp view apart from one that only just reveals."""
PRIOR = 0.1


def glance(frames: np.ndarray, truth: np.ndarray, episodes: np.ndarray, moving: int) -> np.ndarray:
    """Return AᵀA as a `ViewModel` would, from a regression on where each colour is.

    Each frame has its landmarks, of which the first so many move, and its episode's number.
    """
    features = _colour_moments(frames)
    if not features.shape[1]:
        return np.zeros((truth.shape[1],) * 2)
    targets = torch.as_tensor(truth - truth.mean(axis=0))
    groups = [torch.as_tensor(episodes == episode).nonzero()[:, 0] for episode in set(episodes)]
    linear = features @ features.T / features.shape[1]
    radial = (2 * linear - linear.diag() - linear.diag()[:, None]).exp()
    attempts = torch.empty(len(KERNELS), *targets.shape, dtype=torch.float64)
    for errors, (weight, ridge) in zip(attempts, KERNELS, strict=True):
        kernel = 1 + linear + weight * radial + ridge * torch.eye(len(linear))
        inverse = torch.cholesky_inverse(torch.linalg.cholesky(kernel))
        weights = inverse @ targets
        for own in groups:
            # The errors of a fit that has not seen this episode.
            errors[own] = torch.linalg.solve(inverse[own][:, own], weights[own])
            errors[own, moving:] = errors[own, moving:].median(dim=0).values
    best = attempts.square().sum(dim=1).argmin(dim=0)
    _, unexplained, directions = error_axes(
        truth, attempts.take_along_dim(best[None, None], dim=0)[0].numpy()
    )
    return directions * (1 - unexplained).clip(0) ** SHARPNESS @ directions.T


def worth(informations: Sequence[np.ndarray]) -> float:
    """Return the log det that these cameras add together, pairs of landmarks included."""
    total = np.sum([with_pairs(information) for information in informations], axis=0)
    return float(np.linalg.slogdet(np.eye(len(total)) + total / PRIOR)[1])


def best_few(informations: Sequence[np.ndarray], count: int) -> list[int]:
    """Choose greedily, and then let each choice be made again in view of the others."""
    chosen: list[int] = []
    for _ in range(2 * min(count, len(informations))):
        chosen = chosen[len(chosen) == min(count, len(informations)) :]
        others = [informations[i] for i in chosen]
        free = [i for i in range(len(informations)) if i not in chosen]
        chosen.append(max(free, key=lambda i: worth([*others, informations[i]])))
    return sorted(chosen)


def _colour_moments(frames: np.ndarray) -> Tensor:
    """Return the amount, centre and shape of each hue, and of light and dark, standardised."""
    differences, levels = Background(frames)(frames)
    frame, row, column = (levels > 1).nonzero().T
    if not len(frame):
        return torch.empty(len(frames), 0)
    red, green, blue = (colours := differences[frame, row, column]).T
    chroma = torch.complex(red - (green + blue) / 2, (green - blue) * 3**0.5 / 2)
    turns = chroma.angle()[:, None] * HUES / (2 * torch.pi) - torch.arange(HUES)
    nearness = (1 - ((turns + HUES / 2) % HUES - HUES / 2).abs()).relu()
    grey = colours.mean(dim=1, keepdim=True)
    amounts = torch.cat([nearness * chroma.abs()[:, None], grey.relu(), (-grey).relu()], dim=1)

    x, y = (part - part.float().mean() for part in (column, row))
    powers = torch.stack([torch.ones_like(x), x, y, x * x, x * y, y * y], dim=1)
    sums = torch.zeros(len(frames), HUES + 2, 6)
    sums.index_add_(0, frame, amounts[..., None].square() * powers[:, None])
    # A hue that is all but absent from a frame has no place in it.
    total = sums[..., 0] + 1e-2 * sums[..., 0].mean(dim=0) + 1e-6
    _, x, y, xx, xy, yy = (sums / total[..., None]).unbind(-1)
    features = torch.cat([total.sqrt(), x, y, xx - x * x, xy - x * y, yy - y * y], dim=1).double()
    features = features[:, features.std(dim=0) > 1e-6]
    return ((features - features.mean(dim=0)) / features.std(dim=0)).clamp(-4, 4)
