"""What the rest of the package needs to know of a task."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import ClassVar

import numpy as np

from atpil_ros.cameras.perspective import Renderer

Actor = Callable[[np.ndarray, slice, int], np.ndarray]
"""Gives actions (episode, action) for the states of some episodes of a batch, at one step."""


class Task(ABC):
    """A batched simulator that keeps no state between calls.

    A state is the joints' positions followed by their velocities, where the task has any: just
    what a `JointState` carries. Methods take a batch along the first axis.
    """

    horizon: ClassVar[int]
    """Steps in an episode."""
    shift: ClassVar[int]
    """The paper's Δ: steps between the two observations of a pair."""
    period: ClassVar[float]
    """Seconds per step."""
    joints: ClassVar[tuple[str, ...]]
    actuated: ClassVar[tuple[str, ...]]
    """The joints that an action's numbers drive."""
    commands: ClassVar[tuple[str, ...]]
    """The kinds of controller that can take its actions: effort, velocity or position."""
    moving: ClassVar[tuple[str, ...]]
    """The points of the robot that a camera could follow."""
    fixed: ClassVar[Mapping[str, tuple[str, ...]]]
    """The task's objects, which stay put during an episode, and the joints that place each."""
    axes: ClassVar[str] = "xy"
    """The coordinates in which those points vary."""
    observation_size: ClassVar[int]
    action_size: ClassVar[int]
    action_limit: ClassVar[float]
    """Actions are clipped to plus or minus this."""
    action_scale: ClassVar[float]
    """The size of a strong but ordinary action."""
    perspectives: ClassVar[tuple[str, ...]]
    """The first is the one that shows everything."""
    parts: ClassVar[tuple[str, ...]]
    """What a camera can be told to hide."""
    scenarios: ClassVar[Mapping[str, Sequence[str]]]
    """The perspective of each camera in each scenario."""

    @abstractmethod
    def start(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """Draw initial states."""

    @abstractmethod
    def step(self, states: np.ndarray, actions: np.ndarray) -> np.ndarray:
        """Return the next states."""

    @abstractmethod
    def observe(self, states: np.ndarray) -> np.ndarray:
        """Return what a policy is given."""

    @abstractmethod
    def landmarks(self, states: np.ndarray) -> np.ndarray:
        """Return the visible state: each coordinate of the moving points, then of the fixed.

        Joint positions alone will do for states.
        """

    @abstractmethod
    def reward(self, actions: np.ndarray, next_states: np.ndarray) -> np.ndarray:
        """Return the true reward. Imitation never calls this; evaluation does."""

    @abstractmethod
    def expert(self, observations: np.ndarray) -> np.ndarray:
        """Return the expert's actions. Only the simulated world and evaluation call this."""

    @abstractmethod
    def renderer(
        self, perspective: str, hide: Collection[str] = (), zoom: int = 1, hue: float = 0
    ) -> Renderer:
        """Return a renderer whose frames are `zoom` times the paper's height and width.

        The robot's colours are turned by `hue` degrees.
        """

    @abstractmethod
    def to_command(self, kind: str, states: np.ndarray, actions: np.ndarray) -> np.ndarray:
        """Return actions in the SI units that a controller of this kind takes."""

    @abstractmethod
    def to_action(self, kind: str, states: np.ndarray, commands: np.ndarray) -> np.ndarray:
        """The inverse of `to_command`."""

    @abstractmethod
    def collides(self, states: np.ndarray) -> np.ndarray:
        """Say for each state whether a real robot would touch itself or its surroundings."""

    def pose(self, perspective: str) -> tuple[float, ...]:
        """Return a camera's azimuth, elevation and distance, where it has any (appendix H.1)."""
        return ()

    @property
    def step_time(self) -> int:
        """Nanoseconds per step."""
        return round(self.period * 1e9)

    @property
    def duration(self) -> int:
        return self.horizon * self.step_time

    @property
    def times(self) -> np.ndarray:
        """When an episode has each of its states, in nanoseconds."""
        return np.arange(self.horizon + 1) * self.step_time

    @property
    def landmark_names(self) -> list[str]:
        return [f"{point}_{axis}" for point in (*self.moving, *self.fixed) for axis in self.axes]

    @property
    def moving_landmarks(self) -> int:
        """How many of the landmarks, from the first, belong to moving points."""
        return len(self.moving) * len(self.axes)

    @property
    def actuated_indices(self) -> list[int]:
        return [self.joints.index(joint) for joint in self.actuated]

    def positions(self, states: np.ndarray) -> np.ndarray:
        return states[..., : len(self.joints)]

    def roll_out(self, starts: np.ndarray, actor: Actor) -> tuple[np.ndarray, np.ndarray]:
        """Return states (episode, horizon + 1, state) and actions (episode, horizon, action)."""
        states, actions = [starts], []
        for step in range(self.horizon):
            actions.append(actor(states[-1], slice(None), step))
            states.append(self.step(states[-1], actions[-1]))
        return np.stack(states, axis=1), np.stack(actions, axis=1)

    def follow(self, policy: Callable[[np.ndarray], np.ndarray]) -> Actor:
        """Return the actor that follows a policy from observations to actions."""
        return lambda states, _episodes, _step: policy(self.observe(states))


def over_time(function: Callable[..., np.ndarray], *arrays: np.ndarray) -> np.ndarray:
    """Apply a function of batches to arrays shaped (episode, time, ...)."""
    result = function(*(array.reshape(-1, *array.shape[2:]) for array in arrays))
    return result.reshape(*arrays[0].shape[:2], *result.shape[1:])


def in_disc(radius: float, count: int, rng: np.random.Generator) -> np.ndarray:
    """Draw points (count, 2) uniformly from a disc about the origin."""
    area, turn = rng.random((2, count, 1))
    angle = 2 * np.pi * turn
    return radius * np.sqrt(area) * np.hstack([np.cos(angle), np.sin(angle)])
