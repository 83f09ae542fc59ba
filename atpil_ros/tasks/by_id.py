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
TRIAL_STEPS = 50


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
        self._check(name)

    def start(self, count: int, rng: np.random.Generator) -> np.ndarray:
        self._env.np_random, states = rng, []
        for _ in range(count):
            self._env.reset()
            states.append(self._state())
        return np.array(states)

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

    def _check(self, name: str) -> None:
        """Step the environment by itself once more. From then on it only looks at our states."""
        env, rng = self._env, np.random.default_rng(0)
        states = [self.start(1, rng)[0]]
        actions = rng.uniform(-1, 1, (TRIAL_STEPS, self.action_size)) * self.action_scale
        theirs = []
        for action in actions:
            theirs.append(env.step(action)[0])
            states.append(self._state())
        env.do_simulation = self._arrive
        ours = self.step(np.array(states[:1]), actions[:1])[0]
        if not np.allclose(self.positions(ours), self.positions(states[1]), atol=1e-4):
            cause = "does more in a step than apply the action to its actuators"
        # Gymnasium reads the bodies' places one substep late.
        elif (
            np.abs(self.observe(np.array(states[1:])) - theirs)
            > 0.02 + 0.2 * np.ptp(theirs, axis=0)
        ).any():
            cause = "observes more than joint states can tell, such as forces"
        else:
            return
        raise AtpilError(f"'{name}' {cause}. Write a task for its model.")

    def _state(self) -> np.ndarray:
        state = np.pad(self._env.data.qpos, (0, self._env.model.nq))
        state[self._slots] = self._env.data.qvel
        return state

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
