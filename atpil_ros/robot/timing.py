"""What the stamps of a running robot's joint states say. All times are nanoseconds."""

from collections import deque

from atpil_ros.footage.take import SECOND

OTHER_CLOCK = 3600 * SECOND
"""Stamps this far from our clock are simulated time or uptime, which may run at any speed."""
DRIFT = 1e-3
"""How fast two computers' clocks may part."""
WINDOW = 10
SLOWEST = 1.25
"""In periods, on average over the window. A policy was trained, and play checked, at one."""


class Pace:
    """Picks the states to act on, and notices when they come late or too seldom."""

    def __init__(self, period: int):
        self._period = period
        self._due = 0
        self._acted: deque[int] = deque(maxlen=WINDOW + 1)
        self._quickest: tuple[float, int] | None = None

    def is_due(self, stamp: int) -> bool:
        """Keep to the period on average, however fast the states come."""
        period, late = self._period, stamp - self._due
        if -2 * period < late < -period // 4:
            return False
        self._due = (self._due if -period < late < period else stamp) + period
        self._acted.append(stamp)
        return True

    def is_fast_enough(self) -> bool:
        acted = self._acted
        return len(acted) > WINDOW and acted[-1] - acted[0] <= SLOWEST * WINDOW * self._period

    def delay(self, stamp: int, now: int) -> float:
        """Return how much longer this state took to come than the quickest, in seconds."""
        if abs(lag := now - stamp) > OTHER_CLOCK:
            return 0.0
        least, then = self._quickest or (lag, now)
        least = min(lag, least + DRIFT * (now - then))
        self._quickest = least, now
        return (lag - least) / SECOND
