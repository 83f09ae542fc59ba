"""Scores a policy by the true reward. Results go to reports, never back to training."""

from typing import Any

import numpy as np

from atpil_ros.seeding import stream
from atpil_ros.settings import Settings
from atpil_ros.tasks.motion import EXACT, Deviation
from atpil_ros.tasks.task import Behaviour, Task

Result = dict[str, Any]
"""`score`, `return`, `expert_return` and `still_return`, each None if it cannot be known."""


def score_of(value: float | None, expert: float | None, still: float | None) -> float | None:
    if value is None or expert is None or still is None or expert == still:
        return None
    return (value - still) / (expert - still)


class Evaluator:
    """Runs the policy, the expert and standing still from the same starts, in simulation."""

    def __init__(self, task: Task, starts: np.ndarray, world: Deviation = EXACT, steps: int = 0):
        self._task, self.starts, self.world = task, starts, world
        self.steps = steps or task.scored_steps or task.horizon
        self._expert = self._mean_return(task.expert) if task.has_expert else None
        self._still = self._mean_return(task.still)

    @classmethod
    def of(cls, task: Task, settings: Settings, episodes: int = 0, steps: int = 0) -> "Evaluator":
        """Return one with fresh starts, in the simulated world of these settings."""
        starts = task.start(episodes or settings.eval_episodes, stream(settings.seed, "evaluation"))
        return cls(task, starts, Deviation.of(settings.mismatch), steps)

    def evaluate(self, policy: Behaviour) -> Result:
        return self.score(self._mean_return(policy))

    def score(self, value: float | None) -> Result:
        """Return the three mean returns, and the score: 0 for standing still, 1 for the expert."""
        expert, still = self._expert, self._still
        score = score_of(value, expert, still)
        returns = {"return": value, "expert_return": expert, "still_return": still}
        return {"score": score, **returns, "measured_on": "simulation"}

    def returns(self, policy: Behaviour) -> np.ndarray:
        task = self._task
        episodes = task.roll_out(self.starts, task.follow(policy), self.world, self.steps)
        return task.rewards(*episodes).sum(axis=1)

    def _mean_return(self, policy: Behaviour) -> float | None:
        return float(self.returns(policy).mean()) if self._task.has_reward else None
