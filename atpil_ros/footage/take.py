"""An episode as it was recorded: each stream at its own times. Times are whole nanoseconds."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, Literal

import numpy as np

from atpil_ros.footage.framing import Framing

SECOND = 10**9
EARLIEST_LAG, LATEST_LAG = -SECOND // 10, SECOND // 4
"""How far a camera's stamps may be from the moments that its frames show."""
RESTART = SECOND
"""A larger step back is a looped bag or a restarted simulation, and not jitter."""
LONG_GAP = 3.5
"""In a stream's usual intervals. Two dropped frames in a row are bridged, and three are not."""

Kind = Literal["preview", "play", "demonstration", "practice"]
"""A preview is a first look at play, to find the cameras and the places where things move.
Practice is the learner's own policy, filmed for a discriminator on images."""
KINDS: tuple[Kind, ...] = ("demonstration", "play")
"""Those that a rig records, and that have markers in bags."""


def stamp_of(header: Any) -> int:
    return int(header.stamp.sec * SECOND + header.stamp.nanosec)


@dataclass(frozen=True)
class Track:
    times: np.ndarray
    """(sample,), strictly ascending."""
    values: np.ndarray
    """(sample, ...)."""

    @classmethod
    def ordered(cls, times: np.ndarray, values: np.ndarray) -> "Track":
        """Sort samples by time, and keep the first of any that share one."""
        times, first = np.unique(np.asarray(times, np.int64), return_index=True)
        return cls(times, values[first])

    def __len__(self) -> int:
        return len(self.times)

    def __iter__(self) -> Iterator[tuple[int, np.ndarray]]:
        return zip(self.times.tolist(), self.values, strict=True)

    def shifted(self, by: int) -> "Track":
        return Track(self.times + by, self.values)

    def between(self, first: int, last: int) -> "Track":
        part = slice(self.times.searchsorted(first), self.times.searchsorted(last, "right"))
        return Track(self.times[part], self.values[part])

    def at(self, times: np.ndarray) -> np.ndarray:
        """Interpolate vectors. The result is NaN outside the track and inside its long gaps."""
        before = (self.times.searchsorted(times, "right") - 1).clip(0, len(self) - 2)
        intervals = np.diff(self.times)
        share = (times - self.times[before]) / intervals[before]
        bridged = intervals[before] <= LONG_GAP * np.percentile(intervals, 75, method="lower")
        known = (share == 0) | (share == 1) | (bridged & (share > 0) & (share < 1))
        share = np.where(known, share, np.nan)[..., None]
        return (1 - share) * self.values[before] + share * self.values[before + 1]

    def nearest(self, times: np.ndarray) -> np.ndarray:
        if np.array_equal(times, self.times):
            return self.values
        return self.values[((self.times[:-1] + self.times[1:]) // 2).searchsorted(times)]


@dataclass(frozen=True)
class Take:
    """One episode, which starts at time 0."""

    duration: int
    clips: Mapping[str, Track]
    """Each view's frames, (frame, height, width, 3), uint8 RGB. They reach as far beyond the
    episode as a camera may lag. A view that delivered too little is left out."""
    robot: Track | None = None
    """The robot's own states, or at least its joint positions. Never there in a demonstration."""
    actions: np.ndarray | None = None
    """(step, action), if the learner drove the robot."""
    commands: Track | None = None
    """Otherwise what its controller was sent, if that is known, in the task's order of joints."""

    def framed(self, framings: Mapping[str, Framing]) -> "Take":
        """Keep only these views, each in its framing."""
        clips = {
            view: Track(clip.times, framings[view].apply_to_all(clip.values))
            for view, clip in self.clips.items()
            if view in framings
        }
        return replace(self, clips=clips)

    def pieces(self, length: int) -> Iterator["Take"]:
        """Cut long play into takes of about this length."""
        assert self.robot is not None
        edges = np.linspace(0, self.duration, max(1, self.duration // length) + 1, dtype=np.int64)
        for start, end in pairwise(edges.tolist()):
            clips = {
                view: clip.between(start + EARLIEST_LAG, end + LATEST_LAG).shifted(-start)
                for view, clip in self.clips.items()
            }
            robot = self.robot.between(start, end).shifted(-start)
            if len(robot) > 1:
                clips = {view: clip for view, clip in clips.items() if len(clip) > 1}
                sent = self.commands and self.commands.between(start + EARLIEST_LAG, end)
                yield Take(end - start, clips, robot, None, sent.shifted(-start) if sent else None)
