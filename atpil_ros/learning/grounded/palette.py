"""Makes an expert of another colour look like the robot that the encoder knows."""

import torch
from torch import Tensor, nn

from atpil_ros.cameras.colour import hue_turn
from atpil_ros.learning.networks import tensor

BIN = 12
BINS = 2 * (255 // BIN) + 1
COVERS = (0.3, 0.6, 1.0)
"""Shares of a pixel that the robot may cover. Only that share of its colour is turned."""
HUES = range(10, 360, 10)
EVIDENCE = 0.25
"""How much log likelihood a pixel must gain, on average, before colours count as turned."""
MOST_TRIED = 2000


class Palette(nn.Module):
    """How often play showed each difference from the background.

    Differences, and the background behind them, are (pixel, 3).
    """

    def __init__(self, differences: Tensor):
        super().__init__()
        counts = _bins(differences).bincount(minlength=BINS**3).view(1, BINS, BINS, BINS).float()
        smooth = counts + 2 * nn.functional.avg_pool3d(counts, 3, stride=1, padding=1)
        self.log_likelihood = nn.Buffer((smooth / smooth.sum().clamp(min=1) + 1e-6).log().flatten())

    def hue_of(self, differences: Tensor, behind: Tensor) -> float:
        """Return the turn of hue that best explains these pixels, or 0 if they need none."""
        if not len(differences):
            return 0
        few = slice(None, None, 1 + len(differences) // MOST_TRIED)
        pixels = differences[few], behind[few]
        # Trying several colours for each pixel gains a little by chance, even at the least turn.
        fits = [self._candidates(*pixels, hue)[1].amax(dim=0).mean().item() for hue in HUES]
        best = max(fits)
        return HUES[fits.index(best)] if best > max(fits[0], fits[-1]) + EVIDENCE else 0

    def restore(self, differences: Tensor, behind: Tensor, hue: float) -> Tensor:
        """Turn back the pixels that then look more familiar. The task's objects stay."""
        candidates, fits = self._candidates(differences, behind, hue)
        return candidates.take_along_dim(fits.argmax(dim=0)[None, :, None], dim=0)[0]

    def _candidates(self, differences: Tensor, behind: Tensor, hue: float) -> tuple[Tensor, Tensor]:
        back = tensor(hue_turn(-hue)).to(behind.device)
        turned = [(differences + cover * behind) @ back - cover * behind for cover in COVERS]
        candidates = torch.stack([differences, *turned])
        return candidates, self.log_likelihood[_bins(candidates)]


def _bins(differences: Tensor) -> Tensor:
    steps = (differences / BIN).round().long() + BINS // 2
    red, green, blue = steps.clamp(0, BINS - 1).unbind(-1)
    return (red * BINS + green) * BINS + blue
