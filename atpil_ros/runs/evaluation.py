"""Scores a policy by the true reward. Results go to reports, never back to training."""

from collections.abc import Callable

import numpy as np

from atpil_ros.seeding import stream
from atpil_ros.tasks.task import Task, over_time

Behaviour = Callable[[np.ndarray], np.ndarray]


class Evaluator:
    """Runs the policy, the expert and standing still from the same fresh starts."""

    def __init__(self, task: Task, episodes: int, seed: int):
        self._task = task
        self.starts = task.start(episodes, stream(seed, "evaluation"))
        self._expert = self._mean_return(task.expert)
        self._still = self._mean_return(lambda seen: np.zeros((len(seen), task.action_size)))

    def evaluate(self, policy: Behaviour) -> dict[str, float]:
        return self.score(self._mean_return(policy))

    def score(self, value: float) -> dict[str, float]:
        """Return the three mean returns, and the score: 0 for standing still, 1 for the expert."""
        return {
            "score": (value - self._still) / (self._expert - self._still),
            "return": value,
            "expert_return": self._expert,
            "still_return": self._still,
        }

    def _mean_return(self, policy: Behaviour) -> float:
        task = self._task
        states, actions = task.roll_out(self.starts, task.follow(policy))
        return float(over_time(task.reward, actions, states[:, 1:]).sum(axis=1).mean())
