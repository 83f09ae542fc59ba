"""What real sensors do to clean frames."""

import numpy as np

from atpil_ros.settings.rig import Faults

DISTRACTOR_COLOUR = (235, 235, 235)
DISTRACTOR_RADIUS = 0.04
"""As a share of the frame's width."""


def degrade(
    frames: np.ndarray, faults: Faults, rng: np.random.Generator, expert: bool = False
) -> np.ndarray:
    """Spoil an episode's frames (frame, height, width, 3), in the order in which a camera does."""
    relit = expert and faults.expert_light != [1, 1, 1]
    if not (relit or faults.distractor or faults.exposure or faults.noise or faults.jpeg):
        return frames
    light = frames.astype(np.float32)
    if faults.distractor:
        _draw_distractor(light, rng)
    if relit:
        light *= np.tile(faults.expert_light, (light.shape[2], 1)).astype(np.float32)
    if faults.exposure:
        gains = 1 + faults.exposure * _wander(len(frames), rng)
        light *= gains.astype(np.float32)[:, None, None, None]
    if faults.noise:
        light += faults.noise * rng.standard_normal(light.shape, np.float32)
    frames = np.rint(light).clip(0, 255).astype(np.uint8)
    return np.stack([_through_jpeg(f, faults.jpeg) for f in frames]) if faults.jpeg else frames


def deliver(
    times: np.ndarray, faults: Faults, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Return which of the frames taken at these times (ns) arrive, and the stamps of those."""
    late = faults.latency + faults.jitter * rng.standard_normal(len(times)).clip(-3, 3)
    arrived = rng.random(len(times)) >= faults.drops
    return arrived, (times + np.rint(late * 1e9).astype(np.int64))[arrived]


def _wander(count: int, rng: np.random.Generator) -> np.ndarray:
    """Return a smooth course between -1 and 1."""
    return np.sin(rng.uniform(0, 2 * np.pi) + rng.uniform(2, 8) * np.linspace(0, 1, count))


def _draw_distractor(frames: np.ndarray, rng: np.random.Generator) -> None:
    """Draw a ball that wanders in front of everything, through the middle of the frame."""
    count, height, width, _ = frames.shape
    rows, columns = (
        np.arange(size) + 0.5 - size * (0.5 + reach * _wander(count, rng))[:, None]
        for size, reach in ((height, 0.3), (width, 0.45))
    )
    edge = DISTRACTOR_RADIUS * width + 0.5
    frame, row, column = np.nonzero((abs(rows) < edge)[:, :, None] & (abs(columns) < edge)[:, None])
    cover = (edge - np.hypot(rows[frame, row], columns[frame, column])).clip(0, 1)[:, None]
    frames[frame, row, column] += cover * (DISTRACTOR_COLOUR - frames[frame, row, column])


def _through_jpeg(frame: np.ndarray, quality: int) -> np.ndarray:
    import cv2  # Slow to import, and most runs have no faults.

    data = cv2.imencode(".jpg", frame[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, quality])[1]
    return np.asarray(cv2.imdecode(data, cv2.IMREAD_COLOR_RGB))
