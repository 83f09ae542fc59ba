"""What a camera sees when nothing is there, and how a frame differs from that."""

import numpy as np
import torch
from torch import Tensor, nn

FAINT = 6
"""A difference, on a scale of 0 to 255, too small to count even in a camera with no noise."""
NOISE = 4
"""So many typical differences are noise too."""
SAMPLES = 300
METERED = 256
"""How many bright pixels measure a frame's exposure."""
DARK = 16
CHUNK = 64
"""Frames that are processed at once, few enough for the processor's cache."""


def sample_of(frames: np.ndarray) -> np.ndarray:
    return frames[np.linspace(0, len(frames) - 1, min(len(frames), SAMPLES), dtype=int)]


def strength(differences: Tensor) -> Tensor:
    red, green, blue = differences.abs().unbind(-1)
    return red.maximum(green).maximum(blue)


class Background(nn.Module):
    """Frames are (frame, height, width, 3), uint8 RGB."""

    def __init__(self, frames: np.ndarray, caution: float = 1):
        """With less `caution`, more of what is faint stands out, and more noise with it."""
        super().__init__()
        frames = sample_of(frames)
        # The median, which np.median takes several times as long to find.
        ranked = np.sort(np.moveaxis(frames, 0, -1).astype(np.int16, order="C"))
        image = torch.from_numpy(
            ranked[..., [(len(frames) - 1) // 2, len(frames) // 2]].mean(-1)
        ).float()
        brightness = image.amin(dim=-1).flatten()
        bright = (brightness >= brightness.quantile(0.75).clamp(min=DARK)).nonzero()[:, 0]
        self.image = nn.Buffer(image)
        self.metered = nn.Buffer(bright[:: 1 + len(bright) // METERED].clone())
        # Most pixels show the background, so the typical difference is noise.
        strengths = [strength(self._compare(part)[0]) for part in _chunks(frames)]
        self.noise = nn.Buffer(caution * torch.cat(strengths).median())

    def forward(self, frames: np.ndarray) -> tuple[Tensor, Tensor]:
        """Return the differences from the background, and how far each pixel stands out.

        Above 1, it is more than noise. Making up for dim light magnifies the noise as well.
        """
        differences, gains = self._compare(frames)
        return differences, strength(differences * (gains / (FAINT + NOISE * self.noise)))

    def _compare(self, frames: np.ndarray) -> tuple[Tensor, Tensor]:
        """Return the differences with changes of light divided out, and those changes."""
        pixels = torch.as_tensor(frames, device=self.image.device).float()
        gains = torch.ones_like(pixels[:, :1, :1])
        if len(self.metered):
            ratios = pixels.flatten(1, 2)[:, self.metered] / self.image.flatten(0, 1)[self.metered]
            # The mean of the middle half ignores whatever covers some of those pixels.
            trim = len(self.metered) // 4
            middle = ratios.sort(dim=1).values[:, trim : len(self.metered) - trim]
            gains = middle.mean(dim=1).clamp(min=0.1)[:, None, None]
        return pixels.div_(gains).sub_(self.image), gains


def moving_pixels(frames: np.ndarray) -> np.ndarray:
    """Mark the pixels (height, width) that stand out from the background more than once."""
    if (frames == frames[0]).all():
        return np.zeros(frames.shape[1:3], bool)
    background = Background(frames)
    counts = [(background(part)[1] > 1).sum(dim=0) for part in _chunks(sample_of(frames))]
    return (torch.stack(counts).sum(dim=0) > 1).numpy()


def _chunks(frames: np.ndarray) -> list[np.ndarray]:
    return np.split(frames, range(CHUNK, len(frames), CHUNK))
