"""Reduces a camera's frames to the few pixels that differ from its background."""

from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from atpil_ros.learning.grounded.background import Background, sample_of
from atpil_ros.learning.grounded.palette import Palette
from atpil_ros.learning.grounded.shapes import Shapes

MOST_PIXELS = 320
CAUTION = 0.7
"""An encoder can learn to ignore a stray pixel, but cannot see one that was left out."""
PLACE, PATCH = 3, 27
"""Numbers per pixel: its row, column and presence, then the 3×3 RGB differences around it."""
TINT, GRAIN, LOSS = 0.33, 0.3, 0.2
"""How far `spoilt` mixes the colours, its noise as a share of the contrast, and the most pixels
that it loses, as a share."""


def spoilt(pixels: Tensor, generator: torch.Generator) -> Tensor:
    """Make a `Foreground`'s output look as it might in other light, or with another paint."""
    count, size, _ = pixels.shape
    draw = partial(torch.rand, generator=generator, device=pixels.device)

    def wobble(*shape: int) -> Tensor:
        return 12**0.5 * (draw(shape) - 0.5)

    places, patches = pixels.split([PLACE, PATCH], dim=-1)
    mixes = torch.eye(3, device=pixels.device) + TINT * wobble(count, 3, 3)
    patches = patches @ torch.kron(mixes, torch.eye(9, device=pixels.device))
    patches += GRAIN * wobble(*patches.shape)
    kept = draw((count, size, 1)) > LOSS * draw((count, 1, 1))
    return torch.cat([places, patches], dim=-1) * (kept * places[..., -1:])


class Foreground(nn.Module):
    """With this, an encoder's cost depends on the size of the robot and not that of the frame."""

    def __init__(self, frames: np.ndarray):
        """Learn the background, and what stands out from it, from frames of play."""
        super().__init__()
        self.background = Background(frames, CAUTION)
        differences, levels = self.background(sample_of(frames))
        moving = levels > 1
        places = moving.nonzero()[:, 1:].float()
        self.busiest = nn.Buffer(moving.sum((1, 2)).max())
        self.pixels = nn.Buffer(self.busiest.clamp(1, MOST_PIXELS))
        self.centre = nn.Buffer(places.mean(0).nan_to_num())
        self.spread = nn.Buffer(places.std(0, correction=0).nan_to_num().clamp(min=0.5))
        self.contrast = nn.Buffer(differences[moving].abs().mean().nan_to_num(1))
        self.palette = Palette(differences[moving])
        self.shapes = Shapes(moving)

    def forward(self, frames: np.ndarray, hue: float = 0) -> Tensor:
        """Turn frames (frame, height, width, 3) into (frame, pixel, PLACE + PATCH).

        With a hue, the frames show a robot whose colours are turned by so many degrees.
        """
        differences, levels = self.background(frames)
        if hue:
            differences[levels > 1] = self.palette.restore(*self._colours(differences, levels), hue)
        which, rows, columns = (levels > 1).nonzero().T
        # Each frame's pixels in turn, the strongest first.
        order = (which + 1 / levels[which, rows, columns].double()).argsort(stable=True)
        ranks = torch.arange(len(which), device=which.device) - torch.searchsorted(which, which)
        kept = ranks < self.pixels
        which, rows, columns = (index[order[kept]] for index in (which, rows, columns))

        patches = nn.functional.pad(differences, (0, 0, 1, 1, 1, 1)).unfold(1, 3, 1).unfold(2, 3, 1)
        patches = patches[which, rows, columns].flatten(1) / self.contrast
        places = (torch.stack([rows, columns], dim=-1) - self.centre) / self.spread
        result = differences.new_zeros(len(frames), int(self.pixels), PLACE + PATCH)
        result[which, ranks[kept]] = torch.cat([places, torch.ones_like(places[:, :1]), patches], 1)
        return result

    def is_same_scene(self, frames: np.ndarray) -> bool:
        """Say whether these frames have the size and the background of play's."""
        if frames.shape[1:] != self.background.image.shape:
            return False
        standing_out = (self.background(sample_of(frames))[1] > 1).sum((1, 2))
        return bool(standing_out.median() <= 2 * self.busiest)

    def is_same_body(self, frames: np.ndarray) -> bool:
        """Say whether what stands out in these frames is shaped and placed as in play."""
        return self.shapes.are_known(self.background(sample_of(frames))[1] > 1)

    def comparison(self, frames: np.ndarray) -> np.ndarray:
        """Draw play's background beside one of these frames, and then what stands out in it."""
        known, frame = self.background.image.byte().cpu().numpy(), frames[len(frames) // 2]
        panels = [known, frame]
        if frame.shape == known.shape:
            standing_out = (self.background(frame[None])[1][0] > 1).cpu().numpy()
            panels.append(np.where(standing_out[..., None], np.array([255, 0, 0], np.uint8), frame))
        height = max(map(len, panels))
        return np.hstack([np.pad(p, [(0, height - len(p)), (0, 2), (0, 0)]) for p in panels])

    def hue_of(self, frames: np.ndarray) -> float:
        """Return by how many degrees the colours of the robot in these frames are turned."""
        return self.palette.hue_of(*self._colours(*self.background(sample_of(frames))))

    def _colours(self, differences: Tensor, levels: Tensor) -> tuple[Tensor, Tensor]:
        """Return the differences of the pixels that stand out, and the background behind them."""
        return differences[levels > 1], self.background.image.expand_as(differences)[levels > 1]
