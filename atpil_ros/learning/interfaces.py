"""The parts that the learning loop is made of, and what passes between them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, Protocol

import numpy as np

from atpil_ros.footage.framing import Framing
from atpil_ros.footage.take import Kind, Take
from atpil_ros.tasks.task import Actor

Purpose = Literal["demonstration", "reward"]


@dataclass(frozen=True)
class Episodes:
    """The learner's own episodes."""

    states: np.ndarray
    """(episode, horizon + 1, state)."""
    actions: np.ndarray
    """(episode, horizon, action)."""
    frames: Mapping[str, np.ndarray] = field(default_factory=dict)
    """For each view that filmed them, (episode, horizon + 1, height, width, 3), uint8 RGB."""


@dataclass(frozen=True)
class Feedback:
    """News about one view, for the strategy."""

    demonstrations: int = 0
    """How many more demonstrations are watched through it."""
    information: np.ndarray | None = None
    """§5.1's AᵀA, (landmark, landmark), for whitened landmarks: 0 is blind, and 1 exact."""


class Rig(Protocol):
    """The cameras, the robot and the expert. Of the expert it gives pixels and nothing else."""

    views: list[str]

    def record(
        self, kind: Kind, framings: Mapping[str, Framing], count: int, actor: Actor | None = None
    ) -> Iterator[Take]:
        """Yield the next episodes as these views see them, and fewer if there are no more.

        The actor drives a simulated robot's play. Any other play is only watched.
        """
        ...


class Strategy(Protocol):
    """Chooses the view for the next demonstrations, or for a learner episode's reward."""

    def choose(self, purpose: Purpose) -> str: ...
    def update(self, view: str, feedback: Feedback) -> None: ...


class Discriminator(Protocol):
    """Tells the learner from the expert, in each view."""

    @property
    def needs_frames(self) -> bool:
        """Whether the learner's episodes must be filmed. If not, they run in its simulator."""
        ...

    def watch(self, view: str, takes: Sequence[Take]) -> None:
        """Take in demonstrations."""
        ...

    def update(self, learner: Episodes) -> dict[str, float]:
        """Train against the learner's episodes, and return figures for the log."""
        ...

    def rewards(self, learner: Episodes, view: str) -> np.ndarray:
        """Return -log D for each step, (episode, horizon)."""
        ...
