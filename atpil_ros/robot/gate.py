"""The one way by which a command reaches a robot. Times are seconds on a steady clock."""

import math
from collections.abc import Callable, Mapping
from typing import Literal

import numpy as np

from atpil_ros.robot.limits import Limits

Mode = Literal["disarmed", "armed", "stopped"]
LAG = 5
"""Periods by which a robot is believed to trail its position commands, at the most."""


class Gate:
    """Disarmed, it sends nothing. Stopped, it sends only its stop command, until it is armed again.

    It never starts by itself after a stop: a fault that clears must not set the robot moving.
    """

    def __init__(
        self,
        limits: Limits,
        max_ages: Mapping[str, float],
        period: float,
        send: Callable[[list[float]], None],
    ):
        """max_ages: each input that commands rest on, by the name that messages give it."""
        self._limits, self._max_ages, self._period, self._send = limits, max_ages, period, send
        self._heard = dict.fromkeys(max_ages, -math.inf)
        self._positions = np.full(len(limits.joints), np.nan)
        self._sent, self._sent_at = self._positions, 0.0
        self._emergency = False
        self.mode: Mode = "disarmed"
        self.reason = "it has not been armed"

    def hear(self, name: str, now: float) -> None:
        self._heard[name] = now

    def place(self, positions: np.ndarray) -> None:
        """Take the commanded joints' positions."""
        self._positions = positions

    def arm(self, now: float) -> str | None:
        """Arm the gate, or else return why not."""
        fault = self._fault(now)
        if not fault and self.mode != "armed":
            self.mode, self.reason = "armed", ""
            self._sent, self._sent_at = self._limits.rest(self._positions), now
        return fault

    def command(self, wanted: np.ndarray, now: float) -> None:
        if self.mode != "armed":
            return
        if wanted.shape != self._sent.shape or not np.isfinite(wanted).all():
            self.stop(f"the command {wanted} is not one finite number for each joint", now)
        elif fault := self._fault(now):
            self.stop(fault, now)
        else:
            # A pause does not save up change for one large jump.
            seconds = min(max(now - self._sent_at, 1e-9), self._period)
            self._sent, self._sent_at = self._limits.clamp(wanted, self._sent, seconds), now
            self._emit()

    def rest(self, now: float) -> None:
        """Command no motion. Following the measured position would let a loaded arm sink."""
        holding = self._limits.command == "position"
        self.command(self._sent if holding else self._limits.rest(self._positions), now)

    def watch(self, now: float) -> None:
        """Call this every period: nothing else notices that messages have stopped coming."""
        if self.mode == "stopped":
            self._emit()
        elif self.mode == "armed" and (fault := self._fault(now)):
            self.stop(fault, now)

    def emergency(self, pressed: bool, now: float) -> None:
        self._emergency = pressed
        self.watch(now)

    def stop(self, reason: str, now: float) -> None:
        if self.mode == "armed":
            self._sent = self._stop_command(now)
            self.mode, self.reason = "stopped", reason
            self._emit()

    def disarm(self, reason: str, now: float) -> None:
        """Stop the robot, and then leave its controller to others."""
        self.stop(reason, now)
        self.mode, self.reason = "disarmed", reason

    def _stop_command(self, now: float) -> np.ndarray:
        limits = self._limits
        if limits.command != "position":
            return limits.rest(self._positions)
        # A position that is old, or a glitch of the encoder, must not become a place to go to.
        if self._stale(now) or self._out_of_range():
            return self._sent
        return limits.clamp(self._positions, self._sent, LAG * self._period)

    def _emit(self) -> None:
        self._send(self._sent[self._limits.controller_order].tolist())

    def _fault(self, now: float) -> str | None:
        if self._emergency:
            return "the emergency stop is pressed"
        return self._stale(now) or self._out_of_range()

    def _out_of_range(self) -> str | None:
        limits, positions = self._limits, self._positions
        inside = (limits.position_min <= positions) & (positions <= limits.position_max)
        if inside.all():
            return None
        joint = int(inside.argmin())
        return f"joint '{limits.joints[joint]}' is at {positions[joint]:.3g}, outside its range"

    def _stale(self, now: float) -> str | None:
        for name, max_age in self._max_ages.items():
            if (heard := self._heard[name]) == -math.inf:
                return f"nothing has been heard of {name}"
            if now - heard > max_age:
                return f"nothing has been heard of {name} for {now - heard:.2f} s"
        return None
