"""Episodes in progress, on a robot that may differ from its model."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from atpil_ros.settings.task import Mismatch, Randomise

if TYPE_CHECKING:
    from atpil_ros.tasks.task import Task


@dataclass(frozen=True)
class Deviation:
    """How a robot differs from the model. Each is one number, or one for each episode."""

    mass: float | np.ndarray = 1.0
    damping: float | np.ndarray = 1.0
    delay: int | np.ndarray = 0

    @classmethod
    def of(cls, mismatch: Mismatch) -> "Deviation":
        return cls(mismatch.mass, mismatch.damping, mismatch.delay)

    def varied(self, ranges: Randomise, count: int, rng: np.random.Generator) -> "Deviation":
        """Draw one for each episode, around this one."""
        if not (ranges.mass or ranges.damping or ranges.delay):
            return self
        mass, damping = 1 + rng.uniform(-1, 1, (2, count)) * [[ranges.mass], [ranges.damping]]
        delay = np.maximum(self.delay, rng.integers(ranges.delay + 1, size=count))
        return Deviation(self.mass * mass, self.damping * damping, delay)


EXACT = Deviation()


class Motion:
    """Keeps what a state does not: the commands that are on their way, and who has finished.

    An episode that has ended stays in its last state. So all last equally long, and no reward can
    favour an episode just for being long or short.
    """

    def __init__(self, task: "Task", starts: np.ndarray, deviation: Deviation = EXACT):
        self._task, self.states, count = task, starts, len(starts)
        factors = np.ones((count, 2))
        factors[:, 0], factors[:, 1] = deviation.mass, deviation.damping
        self._factors = None if (factors == 1).all() else factors
        self._delays = np.broadcast_to(deviation.delay, count)
        resting = task.controls(starts, np.zeros((count, task.action_size)))
        self._sent = [resting] * int(self._delays.max())
        self._ended = np.zeros(count, bool)

    def step(self, actions: np.ndarray, clip: bool = True) -> np.ndarray:
        task = self._task
        controls = task.controls(self.states, actions, clip)
        if self._sent:
            sent = [controls, *self._sent]
            controls, self._sent = np.array(sent)[self._delays, np.arange(len(controls))], sent[:-1]
        if not task.can_end:
            self.states = task.advance(self.states, controls, self._factors)
        elif (going := ~self._ended).any():
            factors = None if self._factors is None else self._factors[going]
            self.states = self.states.copy()
            self.states[going] = task.advance(self.states[going], controls[going], factors)
            self._ended |= task.ended(self.states)
        return self.states
