"""What the rest of the package needs to know of a task."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property

import numpy as np

from atpil_ros.cameras.perspective import Perspective, Renderer
from atpil_ros.errors import AtpilError, not_one_of
from atpil_ros.settings.rig import Camera
from atpil_ros.tasks.motion import EXACT, Deviation, Motion

Actor = Callable[[np.ndarray, slice, int], np.ndarray]
"""Gives actions (episode, action) for the states of some episodes of a batch, at one step."""
Behaviour = Callable[[np.ndarray], np.ndarray]
"""Gives actions (episode, action) for observations (episode, observation)."""


class Task(ABC):
    """A batched simulator that keeps no state between calls.

    A state is the joints' positions followed by their velocities, where the task has any: just
    what a `JointState` carries. Methods take a batch along the first axis.
    """

    horizon: int
    """Steps in an episode."""
    scored_steps = 0
    """Steps in an episode that is scored, if they are not as many."""
    shift: int
    """The paper's Δ: steps between the two observations of a pair."""
    period: float
    """Seconds per step."""
    joints: tuple[str, ...]
    actuated: tuple[str, ...]
    """The joints that an action's numbers drive."""
    commands: tuple[str, ...]
    """The kinds of controller that can take its actions: effort, velocity or position."""
    moving: tuple[str, ...]
    """The points that a camera could follow: those of the robot, and of what it moves."""
    fixed: Mapping[str, tuple[str, ...]]
    """The task's objects, which stay put during an episode, and the joints that place each."""
    seen: Sequence[tuple[int, int]]
    """The point and the axis, in `places`, of each coordinate that varies: the landmarks."""
    observation_size: int
    action_size: int
    action_limit: float | np.ndarray
    """Actions are clipped to plus or minus this."""
    action_scale: float | np.ndarray
    """The size of a strong but ordinary action."""
    perspectives: tuple[str, ...]
    """The first is the one that shows everything."""
    parts: tuple[str, ...]
    """What a camera can be told to hide."""
    scenarios: Mapping[str, Sequence[str]]
    """The perspective of each camera in each scenario."""

    @abstractmethod
    def start(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """Draw initial states."""

    @abstractmethod
    def advance(
        self, states: np.ndarray, controls: np.ndarray, factors: np.ndarray | None = None
    ) -> np.ndarray:
        """Return the next states, perhaps with factors (episode, 2) on mass and damping."""

    @abstractmethod
    def observe(self, states: np.ndarray) -> np.ndarray:
        """Return what a policy is given."""

    @abstractmethod
    def places(self, states: np.ndarray) -> np.ndarray:
        """Return the moving points and then the fixed ones, (state, point, axis).

        Joint positions alone will do for states.
        """

    def reward(self, actions: np.ndarray, next_states: np.ndarray) -> np.ndarray:
        """Return the true reward, if there is one. Imitation never calls this; evaluation does."""
        raise NotImplementedError

    def expert(self, observations: np.ndarray) -> np.ndarray:
        """Return the expert's actions, if it can be simulated. The learner never calls this."""
        raise NotImplementedError

    def ended(self, states: np.ndarray) -> np.ndarray:
        """Say for each state whether it ends its episode, if episodes can end early."""
        raise NotImplementedError

    @abstractmethod
    def renderer(
        self,
        perspective: str | Perspective,
        hide: Collection[str] = (),
        zoom: int = 1,
        hue: float = 0,
    ) -> Renderer:
        """Return a renderer whose frames are `zoom` times the task's height and width.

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

    def viewpoint(self, camera: Camera) -> str | Perspective:
        """Return what `renderer` takes for a simulated camera."""
        if camera.pose:
            raise AtpilError("this task is not drawn in 3-D, so its cameras have no poses.")
        if camera.perspective not in self.perspectives:
            raise AtpilError(not_one_of("perspective", camera.perspective, self.perspectives))
        return camera.perspective

    @property
    def rough(self) -> "Task":
        """The same task with quicker physics, if it has any: for planning play and practising."""
        return self

    @cached_property
    def has_reward(self) -> bool:
        return type(self).reward is not Task.reward

    @property
    def has_expert(self) -> bool:
        return getattr(self.expert, "__func__", None) is not Task.expert

    @cached_property
    def can_end(self) -> bool:
        return type(self).ended is not Task.ended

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
        points = (*self.moving, *self.fixed)
        return [f"{points[point]}_{'xyz'[axis]}" for point, axis in self.seen]

    @property
    def moving_landmarks(self) -> int:
        """How many of the landmarks, from the first, belong to moving points."""
        return sum(point < len(self.moving) for point, _ in self.seen)

    @property
    def object_joints(self) -> list[str]:
        return [joint for joints in self.fixed.values() for joint in joints]

    @property
    def actuated_indices(self) -> list[int]:
        return [self.joints.index(joint) for joint in self.actuated]

    def positions(self, states: np.ndarray) -> np.ndarray:
        return states[..., : len(self.joints)]

    def landmarks(self, states: np.ndarray) -> np.ndarray:
        """Return the visible state: each coordinate of `places` that varies."""
        points, axes = zip(*self.seen, strict=True)
        return self.places(states)[:, points, axes]

    def controls(self, states: np.ndarray, actions: np.ndarray, clip: bool = True) -> np.ndarray:
        """Return what `advance` takes, and what a delay holds back."""
        return actions.clip(-self.action_limit, self.action_limit) if clip else actions

    def commands_of(self, kind: str, states: np.ndarray, actions: np.ndarray) -> np.ndarray:
        """Return what a controller of this kind was sent in each step of an episode."""
        applied = actions.clip(-self.action_limit, self.action_limit)
        return self.to_command(kind, states[: len(actions)], applied)

    def step(self, states: np.ndarray, actions: np.ndarray) -> np.ndarray:
        """Return the model's next states."""
        return self.advance(states, self.controls(states, actions))

    def roll_out(
        self, starts: np.ndarray, actor: Actor, deviation: Deviation = EXACT, steps: int = 0
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return states (episode, horizon + 1, state) and actions (episode, horizon, action)."""
        motion, states, actions = Motion(self, starts, deviation), [starts], []
        for step in range(steps or self.horizon):
            actions.append(actor(states[-1], slice(None), step))
            states.append(motion.step(actions[-1]))
        return np.stack(states, axis=1), np.stack(actions, axis=1)

    def wander(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """Return the states of episodes with random actions, each held for a third of the time."""
        pushes = rng.normal(0, 0.3 * self.action_scale, (3, count, self.action_size))
        return self.roll_out(
            self.start(count, rng),
            lambda _states, _episodes, step: pushes[3 * step // self.horizon],
        )[0]

    def going(self, states: np.ndarray) -> np.ndarray:
        """Mark the steps (episode, step) that come before the end of their episodes."""
        going = np.ones((len(states), states.shape[1] - 1), bool)
        if self.can_end:
            # An episode that has ended stays as it is, so its last state tells.
            last = (states[:, 1:-1] == states[:, -1:]).all(axis=-1)
            going[:, 1:] = ~(last & self.ended(states[:, -1])[:, None])
        return going

    def rewards(self, states: np.ndarray, actions: np.ndarray) -> np.ndarray:
        """Return the true rewards (episode, step) of whole episodes: none after their ends."""
        return self.going(states) * over_time(self.reward, actions, states[:, 1:])

    def still(self, observations: np.ndarray) -> np.ndarray:
        """The behaviour that scores 0."""
        return np.zeros((len(observations), self.action_size))

    def follow(self, policy: Behaviour) -> Actor:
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
