"""Reduces a camera's frames to the few pixels that differ from its background."""

import numpy as np
import torch
from torch import Tensor, nn

FAINT = 6
"""A difference, on a scale of 0 to 255, too small to count even in a camera with no noise."""
MOST_PIXELS = 256
SAMPLES = 300
PLACE, PATCH = 3, 27
"""Numbers per pixel: its row, column and presence, then the 3×3 RGB differences around it."""


def _separate(frames: np.ndarray) -> tuple[np.ndarray, float, np.ndarray]:
    """Return the background, the least real difference from it, and a sample of differences."""
    frames = frames.reshape(-1, *frames.shape[-3:])
    frames = frames[np.linspace(0, len(frames) - 1, min(len(frames), SAMPLES), dtype=int)]
    background = np.median(frames, axis=0).astype(np.int16)
    differences = frames - background
    # Most pixels show the background, so the typical difference is noise.
    threshold = FAINT + 3 * float(np.median(_strength(torch.from_numpy(differences))))
    return background, threshold, differences


def _strength(differences: Tensor) -> Tensor:
    red, green, blue = differences.abs().unbind(-1)
    return red.maximum(green).maximum(blue)


def anything_moves(frames: np.ndarray) -> bool:
    """Say whether frames (..., height, width, 3) change by more than their noise."""
    _, threshold, differences = _separate(frames)
    return bool((np.abs(differences) > threshold).any())


class Foreground(nn.Module):
    """With this, an encoder's cost depends on the size of the robot and not that of the frame."""

    def __init__(self, frames: np.ndarray):
        """Learn the background, and how much stands out from it, from frames of play."""
        super().__init__()
        background, threshold, sample = _separate(frames)
        differences = torch.from_numpy(sample)
        moving = _strength(differences) > threshold
        places = moving.nonzero()[:, 1:].float()
        self.background = nn.Buffer(torch.from_numpy(background))
        self.threshold = nn.Buffer(torch.tensor(threshold))
        self.pixels = nn.Buffer(moving.sum((1, 2)).max().clamp(1, MOST_PIXELS))
        self.centre = nn.Buffer(places.mean(0).nan_to_num())
        self.spread = nn.Buffer(places.std(0, correction=0).nan_to_num().clamp(min=0.5))
        self.contrast = nn.Buffer(differences[moving].float().abs().mean().nan_to_num(1))

    def forward(self, frames: np.ndarray) -> Tensor:
        """Turn frames (frame, height, width, 3) into (frame, pixel, PLACE + PATCH)."""
        differences = torch.as_tensor(frames, device=self.background.device) - self.background
        strength, where = _strength(differences).flatten(1).topk(int(self.pixels))
        rows, columns = where // frames.shape[2], where % frames.shape[2]
        patches = nn.functional.pad(differences, (0, 0, 1, 1, 1, 1)).unfold(1, 3, 1).unfold(2, 3, 1)
        which = torch.arange(len(frames), device=where.device)[:, None]
        patches = patches[which, rows, columns].flatten(2) / self.contrast
        places = (torch.stack([rows, columns], dim=-1) - self.centre) / self.spread
        present = (strength > self.threshold)[..., None]
        return torch.cat([places, present, patches], dim=-1) * present
