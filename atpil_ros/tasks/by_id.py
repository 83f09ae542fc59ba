"""A Gymnasium MuJoCo environment as a task, with no code of the user's."""

import copy
from pathlib import Path
from typing import Any

import gymnasium
import mujoco
import numpy as np
from gymnasium.envs.mujoco import MujocoEnv

from atpil_ros.errors import AtpilError
from atpil_ros.plugins import load_module
from atpil_ros.tasks.anatomy import object_slots
from atpil_ros.tasks.model import MujocoTask
from atpil_ros.tasks.physics import velocity_slots

LONGEST_EPISODE = 100
"""For training. The score is over the environment's own limit."""


class GymnasiumTask(MujocoTask):
    """Physics is batched here. Starts, observations, ends and rewards are the environment's."""

    has_reward = True

    def __init__(self, name: str):
        self._env, limit = _make(name)
        self._slots = velocity_slots(self._env.model)
        self._nothing = np.zeros(self._env.model.nu)
        self._asked: tuple[np.ndarray, np.ndarray, np.ndarray] = (self._nothing,) * 3
        self.period, self.scored_steps = self._env.dt, limit
        self.horizon = min(limit or LONGEST_EPISODE, LONGEST_EPISODE)
        self._bodies = self._sort_bodies()
        super().__init__()
        states = self.start(4, np.random.default_rng(0))
        actions = np.random.default_rng(0).uniform(-1, 1, (4, self.action_size)) * self.action_scale
        theirs = [self._step(*pair) for pair in zip(states, actions, strict=True)]
        if not np.allclose(self.positions(self.step(states, actions)), theirs, atol=1e-4):
            raise AtpilError(
                f"'{name}' does more in a step than apply the action to its model's actuators. "
                "Write a task for its model."
            )
        # From here on it only looks at the states that it is put in.
        self._env.do_simulation = self._arrive

    def start(self, count: int, rng: np.random.Generator) -> np.ndarray:
        env, states = self._env, np.zeros((count, 2 * len(self._env.data.qpos)))
        env.np_random = rng
        for state in states:
            env.reset()
            state[: env.model.nq], state[self._slots] = env.data.qpos, env.data.qvel
        return states

    def observe(self, states: np.ndarray) -> np.ndarray:
        return self._ask(states)[0]

    def ended(self, states: np.ndarray) -> np.ndarray:
        return self._ask(states)[1]

    def rewards(self, states: np.ndarray, actions: np.ndarray) -> np.ndarray:
        rewards = np.zeros(actions.shape[:2])
        for episode, step in np.argwhere(self.going(states)):
            self._put(states[episode, step])
            self._next = states[episode, step + 1]
            rewards[episode, step] = self._env.step(actions[episode, step])[1]
        return rewards

    def _ask(self, states: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return observations and ends. Those who want one want the other next."""
        if not np.array_equal(states, self._asked[0]):
            answers = []
            for self._next in states:
                answers.append(self._env.step(self._nothing))
            observations, _, ends, *_ = zip(*answers, strict=True)
            self._asked = states.copy(), np.array(observations, float), np.array(ends)
        return self._asked[1:]

    def _arrive(self, *_: object) -> None:
        self._put(self._next)

    def _put(self, state: np.ndarray) -> None:
        model, data = self._env.model, self._env.data
        data.qpos, data.qvel, data.qacc_warmstart = state[: model.nq], state[self._slots], 0
        mujoco.mj_forward(model, data)

    def _step(self, state: np.ndarray, action: np.ndarray) -> np.ndarray:
        self._put(state)
        self._env.step(action)
        return np.array(self._env.data.qpos)

    def _sort_bodies(self) -> dict[str, int]:
        """Each body with a joint is a moving point, unless nothing can ever move it."""
        model = self._env.model
        starts = self.start(8, np.random.default_rng(0))
        bodies = {
            model.body(i).name or f"body{i}": i for i in np.flatnonzero(model.body_jntnum).tolist()
        }
        solid = model.geom_bodyid[np.flatnonzero(model.geom_contype | model.geom_conaffinity)]
        driven = model.jnt_bodyid[model.actuator_trnid[:, 0]]
        self.objects = tuple(
            name
            for name, body in bodies.items()
            if body not in (*solid, *driven, *model.body_parentid)
            and (slots := object_slots(model, body))
            and np.ptp(starts[:, slots], axis=0).all()
        )
        self.moving = tuple(name for name in bodies if name not in self.objects)
        return bodies

    def _load(self, file: str | Path) -> mujoco.MjModel:
        return copy.copy(self._env.model)

    def _find(self, name: str) -> tuple[str, int]:
        """A centre of mass moves with its own joint, where the body's origin may not."""
        return "xipos", self._bodies[name]


def _make(name: str) -> tuple[Any, int]:
    """Return the bare environment, and its limit on an episode's steps."""
    module, _, identity = name.rpartition(":")
    if module:
        load_module(module)
    try:
        env = gymnasium.make(identity, disable_env_checker=True)
    except (gymnasium.error.Error, ImportError) as error:
        raise AtpilError(f"cannot make the task '{name}': {error}") from None
    spaces = env.observation_space, env.action_space
    if not isinstance(env.unwrapped, MujocoEnv) or any(len(s.shape or ()) != 1 for s in spaces):
        raise AtpilError(f"'{name}' is not a MujocoEnv whose observations and actions are vectors.")
    return env.unwrapped, (env.spec and env.spec.max_episode_steps) or 0
