"""Judges one topic's timing from its receive times and header stamps, in nanoseconds."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from atpil_ros.footage.take import RESTART, SECOND

WALL_TIME = 10**9 * SECOND
"""The year 2001. No simulation has run for so long, and no recording is older."""
GAP = 1.75
"""In usual periods. One dropped message makes 2, and jitter seldom makes this much."""
LATE, EARLY = 0.1, -0.02
"""The offsets, in seconds, between which a stamp is explained by transport alone."""


def clock_of(times: np.ndarray) -> str:
    return "wall" if np.median(times) >= WALL_TIME else "simulated"


def measure_timing(
    received: np.ndarray, stamps: np.ndarray, end: int, pauses: Sequence[tuple[int, int]] = ()
) -> dict[str, Any]:
    """`stamps` is empty if the type has no header. `end` is when listening stopped.

    What is missed in the `pauses` between episodes is no gap.
    """
    if not received.size:
        return {}
    span = int(received[-1] - received[0])
    timing: dict[str, Any] = {
        "rate_hz": round((received.size - 1) * SECOND / span, 3) if span > 0 else None,
        "silent_at_end_seconds": _seconds(max(0, end - int(received[-1]))),
        "receive_clock": clock_of(received),
    }
    steps = np.diff(received)
    if stamps.size:
        timing["stamps"] = _measure_stamps(received, stamps)
        # Stamps tell a dropped message from one that merely arrived late.
        if stamps.all() and np.ptp(stamps) and np.diff(stamps).min() >= 0:
            steps = np.diff(stamps)
    if (steps > 0).any():
        usual = np.median(steps[steps > 0])
        steps = steps * (1 - _shares_paused(received, pauses))
        timing["gaps"] = int((steps > GAP * usual).sum())
        timing["longest_gap_seconds"] = _seconds(steps.max()) if timing["gaps"] else 0.0
    return timing


def timing_problems(timing: dict[str, Any]) -> list[str]:
    problems = []
    if timing.get("gaps"):
        problems.append(f"gaps: {timing['gaps']}, the longest {timing['longest_gap_seconds']} s")
    rate, silence = timing.get("rate_hz"), timing.get("silent_at_end_seconds", 0)
    if rate and silence > max(1, 10 / rate):
        problems.append(f"fell silent {silence:.1f} s before the end")
    stamps = timing.get("stamps")
    if not stamps:
        return problems
    if not stamps["clock"]:
        return [*problems, "every stamp is zero, so only the receive time can be used"]
    counted = {
        "zero": "stamps that are zero",
        "repeated": "stamps that repeat the one before",
        "backward": "stamps that step back a little",
        "restarts": "jumps back in time, as from a looped bag",
    }
    problems += [f"{what}: {stamps[key]}" for key, what in counted.items() if stamps[key]]
    offset = stamps["offset_seconds"]
    if offset is None:
        problems.append(
            f"stamped in {stamps['clock']} time but received in {timing['receive_clock']} time; "
            "the two cannot be compared"
        )
    elif not EARLY <= offset <= LATE:
        problems.append(
            f"stamps are {abs(offset):.3f} s {'behind' if offset > 0 else 'ahead of'} the receive "
            "time: the clocks differ, the driver is slow, or this is a replay"
        )
    return problems


def _shares_paused(received: np.ndarray, pauses: Sequence[tuple[int, int]]) -> np.ndarray:
    """Return how much of each interval between messages lies in a pause."""
    edges = np.array(pauses or [(0, 0)]) - received[0]
    lengths = edges[:, 1] - edges[:, 0]
    so_far = np.stack([lengths.cumsum() - lengths, lengths.cumsum()], axis=1)
    paused = np.interp(received - received[0], edges.ravel(), so_far.ravel())
    return np.diff(paused) / np.diff(received).clip(1)


def _measure_stamps(received: np.ndarray, stamps: np.ndarray) -> dict[str, Any]:
    valid = stamps != 0
    clock = clock_of(stamps[valid]) if valid.any() else None
    if clock == "simulated" and stamps.size > 1 and stamps[1]:
        # A simulation does begin at zero.
        valid[0] = True
    received, stamps = received[valid], stamps[valid]
    steps = np.diff(stamps)
    comparable = clock is not None and clock == clock_of(received)
    return {
        "clock": clock,
        "offset_seconds": _seconds(np.median(received - stamps)) if comparable else None,
        "zero": int((~valid).sum()),
        "repeated": int((steps == 0).sum()),
        "backward": int(((steps < 0) & (steps >= -RESTART)).sum()),
        "restarts": int((steps < -RESTART).sum()),
    }


def _seconds(nanoseconds: float) -> float:
    return round(float(nanoseconds) / SECOND, 4)
