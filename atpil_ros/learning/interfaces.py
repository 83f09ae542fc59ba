"""The parts that the learning loop is made of, and what passes between them."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from atpil_ros.footage.framing import Framing
from atpil_ros.footage.take import Kind, Take
from atpil_ros.settings import Settings
from atpil_ros.settings.rig import Camera
from atpil_ros.tasks.task import Actor, Task

if TYPE_CHECKING:
    import torch

    from atpil_ros.learning.grounded.view import GroundedView

Purpose = Literal["demonstration", "reward"]
State = dict[str, Any]
"""What a checkpoint can hold: dicts and lists of arrays, tensors, numbers and text."""


@dataclass(frozen=True)
class Episodes:
    """The learner's own episodes."""

    states: np.ndarray
    """(episode, horizon + 1, state)."""
    actions: np.ndarray
    """(episode, horizon, action)."""
    frames: Mapping[str, np.ndarray] = field(default_factory=dict)
    """For the view that filmed them, (episode, horizon + 1, height, width, 3), uint8 RGB."""


@dataclass(frozen=True)
class Feedback:
    """News about one view. A strategy gets the optional fields that it names in `needs`."""

    demonstrations: int = 0
    """How many more demonstrations are watched through it."""
    information: np.ndarray | None = None
    """§5.1's AᵀA, (landmark, landmark), for whitened landmarks: 0 is blind, and 1 exact."""
    resemblance: float | None = None
    """The mean probability, by its discriminator, that the learner's episodes are the expert's."""
    features: np.ndarray | None = None
    """Appendix E's discounted feature expectation: the mean frame, flat and of one size for all."""


class Rig(ABC):
    """The cameras, the robot and the expert. Of the expert it gives pixels and nothing else."""

    views: list[str]

    @abstractmethod
    def record(
        self, kind: Kind, framings: Mapping[str, Framing], count: int, actor: Actor | None = None
    ) -> Iterator[Take]:
        """Yield the next episodes as these views see them, and fewer if there are no more.

        The actor drives a simulated robot's play. Any other play is only watched.
        """

    def practise(self, framings: Sequence[Mapping[str, Framing]], actor: Actor) -> list[Take]:
        """Film the learner, each episode through its own views. Only a simulated world can."""
        raise NotImplementedError

    def seek(self, done: Mapping[Kind, int]) -> None:  # noqa: B027
        """Go on from so many episodes of each kind, where the source can be wound."""


class Strategy(ABC):
    """Chooses the view for the next demonstrations, or for a learner episode's reward."""

    needs: frozenset[str] = frozenset()
    """The optional fields of `Feedback` that it reads. For `information`, the robot plays."""

    def __init__(self, views: Sequence[str], settings: Settings, rng: np.random.Generator):
        self.views, self.settings, self.rng = list(views), settings, rng
        self.memory: State = {}
        """Whatever is kept here, and the state of `rng`, survives a resume."""

    @abstractmethod
    def choose(self, purpose: Purpose) -> str: ...

    def update(self, view: str, feedback: Feedback) -> None:  # noqa: B027
        pass

    def state_dict(self) -> State:
        return {"rng": self.rng.bit_generator.state, "memory": self.memory}

    def load_state_dict(self, state: State) -> None:
        self.rng.bit_generator.state, self.memory = state["rng"], state["memory"]


@dataclass(frozen=True)
class Setup:
    """What a discriminator is built from."""

    task: Task
    settings: Settings
    cameras: Mapping[str, Camera]
    device: "torch.device"
    rng: np.random.Generator
    """Its state, and that of PyTorch's own generator, survives a resume."""
    grounded: "Mapping[str, GroundedView]" = field(default_factory=dict)
    """The views that reveal something, if the robot has played."""


class Discriminator(ABC):
    """Tells the learner from the expert, in each view."""

    needs_frames = True
    """If so, the learner is filmed, and `update` follows each batch of demonstrations with as many
    episodes in the same view. If not, the robot plays first, the learner practises unfilmed, and
    `update` gets the episodes of every round."""

    def __init__(self, setup: Setup):
        self.setup = setup

    @abstractmethod
    def watch(self, view: str, takes: Sequence[Take]) -> None:
        """Take in demonstrations."""

    @abstractmethod
    def update(self, learner: Episodes) -> dict[str, float]:
        """Train against the learner's episodes, and return figures for the log."""

    @abstractmethod
    def rewards(self, learner: Episodes, view: str) -> np.ndarray:
        """Return -log D for each step, (episode, horizon). D is the probability of *learner*."""

    def match(self, learner: Episodes, still: Episodes) -> dict[str, float]:
        """Place unfilmed episodes between standing still, 0, and the expert, 1, in each view."""
        return {}

    @abstractmethod
    def state_dict(self) -> State:
        """Return all that it has learnt and kept."""

    @abstractmethod
    def load_state_dict(self, state: State) -> None: ...
