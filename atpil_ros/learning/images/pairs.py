"""Pairs of frames, kept as one still image and the small window in which any frame differs."""

from typing import NamedTuple

import torch
from torch import Tensor


class Patch(NamedTuple):
    """Images or feature maps that are all equal to `still` outside one window."""

    still: Tensor
    """(1, channel, height, width)."""
    change: Tensor
    """What each adds to it inside the window, (image, channel, row, column). It may be empty."""
    top: int
    left: int

    def window(self, maps: Tensor) -> Tensor:
        rows, columns = self.change.shape[2:]
        return maps[..., self.top : self.top + rows, self.left : self.left + columns]

    def whole(self) -> Tensor:
        images = self.still.repeat(len(self.change), 1, 1, 1)
        self.window(images).add_(self.change)
        return images

    def mirrored(self) -> "Patch":
        left = self.still.shape[3] - self.left - self.change.shape[3]
        return Patch(self.still.flip(3), self.change.flip(3), self.top, left)


class Pairs:
    """One pair for each step: the frame that it led to, and the frame Δ steps before that."""

    def __init__(self, frames: Tensor, shift: int, crop: bool = True):
        """Take episodes (episode, time, height, width, 3), uint8."""
        episodes, times, height, width, _ = frames.shape
        flat = frames.reshape(-1, height, width, 3)
        rows, columns = slice(0, height), slice(0, width)
        if crop:
            varies = (flat.amin(dim=0) != flat.amax(dim=0)).any(dim=-1).cpu()
            rows, columns = _span(varies.any(dim=1)), _span(varies.any(dim=0))
        self._corner = rows.start, columns.start
        # Where the window is the whole frame, a black still leaves the frames as they are.
        still = flat[0].clone()
        still[rows, columns] = 0
        self._still = _scaled(still.repeat(1, 1, 1, 2))
        windows = frames[:, :, rows, columns]
        before = (torch.arange(1, times, device=frames.device) - shift).clamp(min=0)
        self._windows = torch.cat([windows[:, before], windows[:, 1:]], dim=-1).flatten(0, 1)
        self.shape = episodes, times - 1

    def __len__(self) -> int:
        return len(self._windows)

    def __getitem__(self, which: Tensor | slice) -> Patch:
        """Return these pairs as images of six channels, from 0 to 1."""
        return Patch(self._still, _scaled(self._windows[which]), *self._corner)


def _span(marked: Tensor) -> slice:
    places = marked.nonzero()
    return slice(int(places[0]), int(places[-1]) + 1) if len(places) else slice(0, 0)


def _scaled(images: Tensor) -> Tensor:
    return images.float().div_(255).permute(0, 3, 1, 2)
