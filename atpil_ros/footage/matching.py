"""Gathers messages, in the order in which they arrive, into episodes."""

from collections import defaultdict, deque
from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from atpil_ros.errors import warn_once
from atpil_ros.footage.clocks import use_stamps
from atpil_ros.footage.take import EARLIEST_LAG, LATEST_LAG, RESTART, SECOND, Track

HOLD = SECOND
"""How long before an episode's start, and after its end, its messages may arrive."""
MARKERS = "the marker topic"


@dataclass(slots=True)
class Sample:
    received: int
    stamp: int
    """0 if it has none."""
    load: Callable[[], ArrayLike | None] | None = None
    """Decodes the message, if it turns out to be wanted."""
    value: ArrayLike | None = None
    """What it gave. None stands for a bad one."""

    def loaded(self) -> ArrayLike | None:
        if self.load is not None:
            self.value, self.load = self.load(), None
        return self.value


@dataclass
class _Episode:
    start: Sample
    samples: defaultdict[str, list[Sample]]
    end: Sample | None = None


class Matcher:
    """Finds the episodes of one kind. Only the last second of messages is held undecoded."""

    def __init__(self, kind: str, clock: str, batch: int = 1):
        """With a `batch`, so many messages at a time are decoded, on two threads."""
        self._kind, self._clock, self._batch = kind, clock, batch
        self._due: list[Sample] = []
        self._begun: set[str] = set()
        self._recent: deque[tuple[str, Sample]] = deque()
        self._episodes: deque[_Episode] = deque()

    def mark(self, boundary: str, sample: Sample) -> None:
        """Take a marker such as 'play/start'. Whatever is not its end discards an open episode."""
        if self._episodes and self._episodes[-1].end is None:
            if boundary == f"{self._kind}/end":
                self._episodes[-1].end = sample
            else:
                self._episodes.pop()
        if boundary == f"{self._kind}/start":
            self._episodes.append(_Episode(sample, defaultdict(list)))
            for topic, earlier in self._recent:
                self._episodes[-1].samples[topic].append(earlier)

    def add(self, topic: str, sample: Sample, wanted: bool) -> None:
        """Take a message. `wanted` speaks of the oldest episode, as later ones are undecided."""
        self._recent.append((topic, sample))
        while self._recent[0][1].received < sample.received - HOLD:
            self._recent.popleft()
        for place, episode in enumerate(self._episodes):
            if place == 0 and wanted and sample.load:
                self._queue(topic, sample)
            if place > 0 or wanted:
                episode.samples[topic].append(sample)

    def may_be_whole(self, now: float) -> bool:
        """Say whether the oldest episode ended so long ago that no camera lags more."""
        end = self._episodes[0].end if self._episodes else None
        return end is not None and now > end.received + LATEST_LAG

    def pop(
        self, now: float, topics: Collection[str], extras: Collection[str] = ()
    ) -> tuple[int, dict[str, Track]] | None:
        """Return the oldest episode's duration and tracks, once all of it can have arrived.

        Extras come along, but are not waited for.
        """
        if not self.may_be_whole(now) or (end := self._episodes[0].end) is None:
            return None
        streams = {topic: self._episodes[0].samples[topic] for topic in topics}
        passed = all(
            samples and samples[-1].stamp > end.stamp + LATEST_LAG for samples in streams.values()
        )
        if not passed and now <= end.received + HOLD:
            return None
        streams |= {topic: self._episodes[0].samples[topic] for topic in extras}
        self._decode()
        return _line_up(self._episodes.popleft().start, end, streams, self._clock)

    def _queue(self, topic: str, sample: Sample) -> None:
        if self._batch > 1 and topic in self._begun:
            self._due.append(sample)
            if len(self._due) == self._batch:
                self._decode()
        elif sample.loaded() is not None:
            # A camera's first good frame sets the size of the rest, so it must not be overtaken.
            self._begun.add(topic)

    def _decode(self) -> None:
        due, self._due = self._due, []
        if due:
            with ThreadPoolExecutor(1) as helper:
                helped = helper.submit(_load, due[: len(due) // 2])
                _load(due[len(due) // 2 :])
                helped.result()


def _load(samples: list[Sample]) -> None:
    for sample in samples:
        sample.loaded()


def _line_up(
    start: Sample, end: Sample, streams: dict[str, list[Sample]], clock: str
) -> tuple[int, dict[str, Track]]:
    streams = {topic: samples for topic, samples in streams.items() if len(samples) > 1}
    times = {topic: _times(samples) for topic, samples in streams.items()}
    if not times:
        return 0, {}
    marked = bool(start.stamp and end.stamp)
    markers = _times([start, end])
    usable = {topic: _same_playback(times[topic], start.received) for topic in times}
    compared = {topic: times[topic][usable[topic]] for topic in times if usable[topic].sum() > 1}
    column = int(use_stamps(clock, compared | {MARKERS: markers} if marked else compared))

    for topic in times:
        if column and not times[topic][:, 1].all():
            warn_once(f"{topic}: messages with a zero stamp are dropped.")
            usable[topic] &= times[topic][:, 1] != 0
    if marked:
        first, last = markers[:, column].tolist()
    else:
        every = np.concatenate([times[topic][usable[topic], column] for topic in times])
        if not len(every):
            return 0, {}
        # Without markers, every frame belongs to the episode, whatever its camera's lag.
        first, last = every.min() - LATEST_LAG, every.max() - EARLIEST_LAG

    tracks = {}
    for topic, samples in streams.items():
        moments = times[topic][:, column] - first
        near = usable[topic] & (moments >= EARLIEST_LAG) & (moments <= last - first + LATEST_LAG)
        kept = [i for i in np.flatnonzero(near).tolist() if samples[i].loaded() is not None]
        order = Track.ordered(moments[kept], np.array(kept))
        if len(order) > 1:
            values = np.array([samples[i].value for i in order.values.tolist()])
            tracks[topic] = Track(order.times, values)
    return int(last - first), tracks


def _times(samples: list[Sample]) -> np.ndarray:
    """Return the receive times and the stamps, (sample, 2)."""
    return np.array([[s.received for s in samples], [s.stamp for s in samples]]).T


def _same_playback(times: np.ndarray, started: int) -> np.ndarray:
    """Mark the samples that no jump back in the stamps separates from the episode's start."""
    stamped = np.flatnonzero(times[:, 1])
    jumps = np.zeros(len(times), int)
    jumps[stamped[1:]] = np.diff(times[stamped, 1]) < -RESTART
    laps = jumps.cumsum()
    return laps == laps[min(int(times[:, 0].searchsorted(started)), len(times) - 1)]
