"""Decides which clock lines up an episode's streams. Two clocks are never compared."""

from collections.abc import Mapping

import numpy as np

from atpil_ros.errors import AtpilError, warn_once
from atpil_ros.footage.take import LATEST_LAG, SECOND

ANOTHER_CLOCK = 5 * SECOND
"""No delivery is this much slower than another."""


def use_stamps(clock: str, streams: Mapping[str, np.ndarray]) -> bool:
    """Say whether to go by header stamps or else by receive times.

    streams: each topic's (sample, 2) receive times and header stamps.
    """
    if clock != "auto" or not streams:
        return clock != "receive"
    stamped = {topic: times[times[:, 1] != 0] for topic, times in streams.items()}
    for topic, times in stamped.items():
        if 2 * len(set(times[:, 1].tolist())) <= len(streams[topic]):
            warn_once(f"{topic} has zero or stuck stamps, so all topics go by receive time.")
            return False
    # Simulated time, or a playback, may run faster or slower than the receiver's clock.
    densest = max(stamped.values(), key=len)
    received_span, stamp_span = np.ptp(densest, axis=0)
    pace = received_span / stamp_span
    pace = 1 if abs(pace - 1) < 0.15 else pace
    # A hiccup in delivery only ever adds, so the least offset is the truest.
    offsets = {
        topic: float(((t - densest[0]) @ [1.0, -pace]).min()) for topic, t in stamped.items()
    }
    prompt, *_, late = sorted(offsets, key=offsets.__getitem__) * 2
    spread = offsets[late] - offsets[prompt]
    if spread > ANOTHER_CLOCK:
        warn_once(f"{late} and {prompt} stamp by different clocks, so all go by receive time.")
        return False
    if spread > LATEST_LAG:
        raise AtpilError(
            f"{late} arrives {spread / SECOND:.2f} s longer after its stamps than {prompt} does. "
            "If its stamps are off, set clock to 'receive'. If it is only delivered late, set "
            "clock to 'header'."
        )
    return True
