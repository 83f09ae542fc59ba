"""The convolutional trunks of Tables 1 and 2."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn.functional import conv2d, leaky_relu, linear, pad

from atpil_ros.learning.images.pairs import Patch

KERNEL = 4
SLOPE = 0.2
"""That of DCGAN's LeakyReLU."""

Film = Sequence[Tensor] | None
"""For each layer, (2, channel): how much to add to its scale of 1, and its shift."""


class Trunk(nn.Module):
    """From pairs of frames to features, (pair, feature)."""

    size: tuple[int, int]
    """The height and width that it takes."""
    filters: tuple[int, ...]
    features: int
    hidden: int
    """Units in the classification head that follows it."""


class Trunk1D(Trunk):
    """Table 1, for frames one pixel high."""

    size, filters, features, hidden = (1, 32), (16, 32, 32), 64, 32

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.ModuleList(
            nn.Conv1d(inputs, outputs, KERNEL, 2, padding)
            for (inputs, outputs), padding in zip(
                pairwise((6, *self.filters)), (0, 1, 0), strict=True
            )
        )
        self.norms = nn.ModuleList([nn.Identity(), *map(nn.BatchNorm1d, self.filters[1:])])

    def forward(self, pairs: Patch, film: Film = None) -> Tensor:
        """The pairs are not cropped: batch normalisation needs every pixel."""
        maps = pairs.change[:, :, 0].transpose(1, 2)
        for depth, (layer, norm) in enumerate(zip(self.layers, self.norms, strict=True)):
            assert isinstance(layer, nn.Conv1d)
            maps = norm(_convolve_rows(layer, maps))
            if film:
                scale, shift = film[depth]
                maps = shift.addcmul(maps, 1 + scale)
            maps = leaky_relu(maps, SLOPE).view(len(pairs.change), -1, layer.out_channels)
        return maps.flatten(1)


def _convolve_rows(layer: nn.Conv1d, maps: Tensor) -> Tensor:
    """From (pair, place, channel) to (pair × place, channel), in half the time of `layer` itself.

    With a stride of 2, the kernel covers two neighbouring couples of places.
    """
    padding = int(layer.padding[0])
    if padding or maps.shape[1] % 2:
        maps = pad(maps, (0, 0, padding, padding - maps.shape[1] % 2))
    couples = maps.reshape(len(maps), -1, 2 * layer.in_channels)
    covered = torch.cat([couples[:, :-1], couples[:, 1:]], dim=2).flatten(0, 1)
    return linear(covered, layer.weight.transpose(1, 2).flatten(1), layer.bias)


class Trunk2D(Trunk):
    """Table 2. It gives what its layers would give on whole frames, at the cost of their window.

    A convolution is linear, so that of a frame is that of the still plus that of the change, and
    the change stays zero wherever the window is out of the kernel's reach.
    """

    size, filters, features, hidden = (64, 64), (16, 32, 32, 32), 128, 64

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.ModuleList(
            nn.Conv2d(inputs, outputs, KERNEL, stride, padding)
            for (inputs, outputs), stride, padding in zip(
                pairwise((6, *self.filters)), (2, 2, 2, 4), (1, 1, 1, 0), strict=True
            )
        )

    def forward(self, pairs: Patch, film: Film = None) -> Tensor:
        maps = pairs
        for depth, layer in enumerate(self.layers):
            assert isinstance(layer, nn.Conv2d)
            weight, bias = layer.weight, layer.bias
            if film:
                scale, shift = film[depth]
                weight, bias = weight * (1 + scale[:, None, None, None]), bias * (1 + scale) + shift
            maps = _layer(maps, weight, bias, layer.stride[0], int(layer.padding[0]))
        return maps.whole().flatten(1)


def _layer(maps: Patch, weight: Tensor, bias: Tensor | None, stride: int, padding: int) -> Patch:
    """Apply a convolution and its activation."""
    summed = conv2d(maps.still, weight, bias, stride, padding)
    still = leaky_relu(summed, SLOPE)
    if not maps.change.numel():
        return Patch(still, still.new_empty(len(maps.change), still.shape[1], 0, 0), 0, 0)
    corner: list[int] = []
    pads: list[int] = []
    extents = zip((maps.top, maps.left), maps.change.shape[2:], still.shape[2:], strict=True)
    for start, length, size in extents:
        first = max(0, (start + padding - KERNEL) // stride + 1)
        last = min(size - 1, (start + length - 1 + padding) // stride)
        corner.append(first)
        before = start - (first * stride - padding)
        pads = [before, (last - first) * stride + KERNEL - before - length, *pads]
    reached = Patch(still, conv2d(pad(maps.change, pads), weight, None, stride), *corner)
    active = leaky_relu(reached.change.add_(reached.window(summed)), SLOPE, inplace=True)
    return reached._replace(change=active - reached.window(still))
