"""One camera, as the robot has come to know it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from atpil_ros.errors import AtpilError
from atpil_ros.footage.take import Take, Track
from atpil_ros.learning.grounded.encoder import Encoder
from atpil_ros.learning.grounded.foreground import Foreground
from atpil_ros.learning.grounded.view_model import ViewModel


class UnfamiliarScene(AtpilError):
    def __init__(self, view: str, picture: np.ndarray, message: str):
        super().__init__(message)
        self.view, self.picture = view, picture


def encode_takes(encoder: Encoder, view: str, takes: Sequence[Take], step: int) -> list[Track]:
    """Return each take's landmarks, free of lag and `step` nanoseconds apart, with NaN in gaps.

    Landmarks are interpolated, where repeating frames would make the motion jerk.
    """
    clips = [
        take.clips[view].shifted(-int(encoder.lag)).between(-step // 4, take.duration + step // 4)
        for take in takes
    ]
    sample = np.concatenate([clip.values[::8] for clip in clips])
    hue = 0.0
    if len(sample):
        _check_familiar(encoder.foreground, view, sample)
        hue = encoder.foreground.hue_of(sample)
    tracks = []
    for clip in clips:
        if len(clip) < 2:
            tracks.append(Track(np.empty(0, np.int64), np.empty((0, len(encoder.centre)))))
            continue
        times = np.arange(clip.times[0], clip.times[-1] + 1, step)
        tracks.append(Track(times, Track(clip.times, encoder.encode(clip.values, hue)).at(times)))
    return tracks


def _check_familiar(foreground: Foreground, view: str, frames: np.ndarray) -> None:
    if not foreground.is_same_scene(frames):
        cause = (
            "does not show the scene that it showed in play: it has moved, or its settings or its "
            "background have changed. Put it back as it was"
        )
    elif not foreground.is_same_body(frames):
        cause = (
            "shows shapes that it never showed in play: another body, something new in the scene, "
            "or a nudged camera. Demonstrate with the robot that played, in the same scene"
        )
    else:
        return
    raise UnfamiliarScene(
        view, foreground.comparison(frames), f"camera '{view}' {cause}, or start a new run."
    )


@dataclass(frozen=True)
class GroundedView:
    name: str
    encoder: Encoder
    model: ViewModel

    def read(self, takes: Sequence[Take], step: int) -> list[np.ndarray]:
        """Return each take's readings, (time, reading)."""
        tracks = encode_takes(self.encoder, self.name, takes, step)
        return [self.model.read(track.values) for track in tracks]
