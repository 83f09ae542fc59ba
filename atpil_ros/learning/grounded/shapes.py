"""Tells whether what stands out in a frame has a shape and a place that play has shown."""

import math

from torch import Tensor, nn
from torch.nn.functional import avg_pool2d, max_pool2d

CELLS = 40
"""Along a frame's longer side. A shape may be off by one."""
PARTS = 2
"""Frames of play that explain one frame together, since the robot and its objects move apart."""
STRANGE = 0.2
"""The share of a typical frame that play may leave unexplained, beyond what it does of its own.
The robot itself, in any paint or light that we simulate, stays under 0.03."""


class Shapes(nn.Module):
    """Masks are (frame, height, width), true where a pixel stands out from the background."""

    def __init__(self, masks: Tensor):
        super().__init__()
        cells = _cells(masks)
        known = max_pool2d(cells, 3, stride=1, padding=1) > 0
        half = len(masks) // 2
        self.known = nn.Buffer(known)
        self.usual = nn.Buffer(_unexplained(cells[half:], known[:half]))

    def are_known(self, masks: Tensor) -> bool:
        return bool(_unexplained(_cells(masks), self.known) <= self.usual + STRANGE)


def _cells(masks: Tensor) -> Tensor:
    side = math.ceil(max(masks.shape[1:]) / CELLS)
    return avg_pool2d(masks.float(), side, ceil_mode=True, divisor_override=1)


def _unexplained(cells: Tensor, known: Tensor) -> Tensor:
    whole, known = cells.flatten(1), known.flatten(1).float()
    left = whole
    for _ in range(PARTS):
        left = left * (1 - known[(left @ known.T).argmax(dim=1)])
    return (left.sum(dim=1) / whole.sum(dim=1).clamp(min=1)).median()
