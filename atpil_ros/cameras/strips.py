"""Frames side by side, under their captions."""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw

ZOOM = 3
"""How much larger than the learner's a frame for people is."""
BORDER, CAPTION = 2, 16
GREY = (48, 48, 48)


def captioned(captions: Sequence[str], height: int, width: int) -> Image.Image:
    """Return an empty strip with a place for a frame under each caption."""
    cell = width + 2 * BORDER
    strip = Image.new("RGB", (cell * len(captions), CAPTION + height + BORDER), GREY)
    for i, caption in enumerate(captions):
        ImageDraw.Draw(strip).text((i * cell + 2 * BORDER, BORDER), caption, fill="white")
    return strip


def with_frames(strip: Image.Image, frames: np.ndarray) -> Image.Image:
    """Paste the frames in their places, and return the same strip."""
    for i, frame in enumerate(frames):
        strip.paste(Image.fromarray(frame), (i * strip.width // len(frames) + BORDER, CAPTION))
    return strip
