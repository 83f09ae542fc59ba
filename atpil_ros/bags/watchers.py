"""What there is to say about the contents of a camera, joint or episode topic."""

import math
from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np

from atpil_ros.cameras.decoding import FrameError, decode
from atpil_ros.footage.take import KINDS

MAX_NAMES = 20
"""How many distinct causes, encodings or sizes are kept for one topic."""


class Watcher:
    """For a topic whose contents are not examined."""

    def add(self, message: Any) -> None:
        pass

    def facts(self) -> dict[str, Any]:
        return {}

    def problems(self) -> list[str]:
        return []


class CameraWatcher(Watcher):
    def __init__(self, encoding: str, show: Callable[[np.ndarray], None] | None):
        self.encoding, self.show = encoding, show
        self.first: dict[str, Any] = {}
        self.labels: Counter[str] = Counter()
        self.sizes: Counter[str] = Counter()
        self.causes: Counter[str] = Counter()
        self.good = self.bad = self.repeated = 0
        self.previous: np.ndarray | None = None

    def add(self, message: Any) -> None:
        _count(self.labels, message.format if hasattr(message, "format") else message.encoding)
        try:
            frame = decode(message, self.encoding)
        except FrameError as error:
            self.bad += 1
            _count(self.causes, str(error))
            width, height = (getattr(message, name, None) for name in ("width", "height"))
            self.first = self.first or _first_frame(width, height, None, str(error))
            return
        height, width, _ = frame.shape
        if not self.first:
            self.first = _first_frame(width, height, frame.mean((0, 1)).round(3).tolist())
        self.good += 1
        _count(self.sizes, f"{width}×{height}")
        self.repeated += self.previous is not None and np.array_equal(frame, self.previous)
        self.previous = frame
        if self.show:
            self.show(frame)

    def facts(self) -> dict[str, Any]:
        return (self.first or _first_frame(None, None, None, "there is no readable message")) | {
            "encodings": list(self.labels),
            "encoding_override": self.encoding or None,
            "bad_frames": self.bad,
            "repeated_frames": self.repeated,
        }

    def problems(self) -> list[str]:
        problems = []
        if self.bad:
            cause, _ = self.causes.most_common(1)[0]
            problems.append(f"{self.bad} of {self.bad + self.good} frames are bad: {cause}")
        for what, seen in (("size", self.sizes), ("encoding", self.labels)):
            if len(seen) > 1:
                problems.append(f"the {what} changes: {', '.join(seen)}")
        if self.repeated and self.repeated == self.good - 1:
            problems.append("the picture never changes: the camera is blank or frozen")
        return problems


class JointWatcher(Watcher):
    def __init__(self) -> None:
        self.names: dict[str, None] = {}
        self.orders: set[tuple[str, ...]] = set()
        self.not_finite: dict[str, set[str]] = {"position": set(), "velocity": set()}
        self.without_positions = 0

    def add(self, message: Any) -> None:
        names = tuple(message.name)
        self.names |= dict.fromkeys(names)
        if len(self.orders) < MAX_NAMES:
            self.orders.add(names)
        self.without_positions += not names or len(message.position) != len(names)
        for part, spoilt in self.not_finite.items():
            values = zip(names, getattr(message, part).tolist(), strict=False)
            spoilt.update(name for name, value in values if not math.isfinite(value))

    def facts(self) -> dict[str, Any]:
        return {
            "joint_names": list(self.names),
            "not_finite": {part: sorted(names) for part, names in self.not_finite.items()},
            "without_positions": self.without_positions,
        }

    def problems(self) -> list[str]:
        problems = [
            f"the {part} of {', '.join(sorted(names))} is NaN or infinite"
            for part, names in self.not_finite.items()
            if names
        ]
        if self.without_positions:
            problems.append(f"messages that lack a position per name: {self.without_positions}")
        if len(self.orders) > 1:
            problems.append("the joints or their order change, as when several nodes publish")
        return problems


class EpisodeWatcher(Watcher):
    def __init__(self) -> None:
        self.complete = dict.fromkeys(KINDS, 0)
        self.open: str | None = None
        self.discarded = self.unfinished = self.stray = 0
        self.paused: list[bool] = []
        """After each marker, whether no episode was running."""

    def add(self, message: Any) -> None:
        kind, _, event = message.frame_id.partition("/")
        if kind in KINDS and event == "start":
            self.unfinished += self.open is not None
            self.open = kind
        elif kind == self.open and event in ("end", "discard"):
            self.complete[kind] += event == "end"
            self.discarded += event == "discard"
            self.open = None
        else:
            self.stray += 1
        self.paused.append(self.open is None)

    def facts(self) -> dict[str, Any]:
        return {"episodes": self.complete, "discarded": self.discarded}

    def problems(self) -> list[str]:
        counts = {
            "episodes that start but never end": self.unfinished + (self.open is not None),
            "markers that are unknown or have no start": self.stray,
        }
        return [f"{what}: {count}" for what, count in counts.items() if count]


def _first_frame(
    width: int | None, height: int | None, mean: list[float] | None, error: str | None = None
) -> dict[str, Any]:
    return {
        "width": width,
        "height": height,
        "first_frame_mean_rgb": mean,
        "first_frame_error": error,
    }


def _count(counter: Counter[str], name: str) -> None:
    if name in counter or len(counter) < MAX_NAMES:
        counter[name] += 1
