"""One camera, as the robot has come to know it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from atpil_ros.errors import AtpilError
from atpil_ros.footage.take import Take, Track
from atpil_ros.learning.grounded.encoder import Encoder
from atpil_ros.learning.grounded.view_model import ViewModel


def encode_takes(encoder: Encoder, view: str, takes: Sequence[Take], step: int) -> list[Track]:
    """Return each take's landmarks, free of lag and `step` nanoseconds apart, with NaN in gaps.

    Landmarks are interpolated, where repeating frames would make the motion jerk.
    """
    clips = [
        take.clips[view].shifted(-int(encoder.lag)).between(-step // 4, take.duration + step // 4)
        for take in takes
    ]
    expected = tuple(encoder.foreground.background.image.shape)
    if sizes := {clip.values.shape[1:] for clip in clips} - {expected}:
        raise AtpilError(
            f"camera '{view}' gives frames of shape {sizes.pop()} after shrinking, but gave "
            f"{expected} in play. Record play and demonstrations with the same camera settings."
        )
    hue = encoder.foreground.hue_of(np.concatenate([clip.values[::8] for clip in clips]))
    tracks = []
    for clip in clips:
        if len(clip) < 2:
            tracks.append(Track(np.empty(0, np.int64), np.empty((0, len(encoder.centre)))))
            continue
        times = np.arange(clip.times[0], clip.times[-1] + 1, step)
        tracks.append(Track(times, Track(clip.times, encoder.encode(clip.values, hue)).at(times)))
    return tracks


@dataclass(frozen=True)
class GroundedView:
    name: str
    encoder: Encoder
    model: ViewModel

    def read(self, takes: Sequence[Take], step: int) -> list[np.ndarray]:
        """Return each take's readings, (time, reading)."""
        tracks = encode_takes(self.encoder, self.name, takes, step)
        return [self.model.read(track.values) for track in tracks]
