"""A task as a Gymnasium environment."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box

from atpil_ros.errors import AtpilError, not_one_of
from atpil_ros.tasks import make_task


class TaskEnv(gymnasium.Env[np.ndarray, np.ndarray]):
    """One episode at a time, truncated at the task's horizon. `render` shows one perspective."""

    metadata: dict[str, Any] = {"render_modes": ["rgb_array"]}  # noqa: RUF012

    def __init__(self, task: str, render_mode: str | None = None, perspective: str = "top"):
        self._task = model = make_task(task)
        if perspective not in model.perspectives:
            raise AtpilError(not_one_of("perspective", perspective, model.perspectives))
        self.metadata = {**self.metadata, "render_fps": round(1 / model.period)}
        self.render_mode = render_mode
        self._renderer = model.renderer(perspective) if render_mode else None
        self.observation_space = Box(-np.inf, np.inf, (model.observation_size,), np.float64)
        limit = np.full(model.action_size, model.action_limit, np.float32)
        self.action_space = Box(-limit, limit)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        super().reset(seed=seed)
        self._states, self._steps = self._task.start(1, self.np_random), 0
        return self._task.observe(self._states)[0], {}

    def step(self, action: np.ndarray) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        task, actions = self._task, np.asarray(action, np.float64)[None]
        self._states = task.step(self._states, actions)
        self._steps += 1
        reward = float(task.reward(actions, self._states)[0])
        return task.observe(self._states)[0], reward, False, self._steps >= task.horizon, {}

    def render(self) -> Any:
        if self._renderer is None:
            return None
        return self._renderer.render(self._task.positions(self._states))[0]
