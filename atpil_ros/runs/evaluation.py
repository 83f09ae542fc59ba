"""Scores a policy by the true reward. Results go to reports, never back to training."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from atpil_ros.seeding import stream
from atpil_ros.settings import Settings
from atpil_ros.tasks.motion import EXACT, Deviation
from atpil_ros.tasks.task import Behaviour, Task

Result = dict[str, Any]
"""`score`, `return`, `expert_return` and `still_return`, each None if it cannot be known."""


class Evaluator:
    """Runs the policy, the expert and standing still from the same starts, in simulation."""

    def __init__(self, task: Task, starts: np.ndarray, world: Deviation = EXACT, steps: int = 0):
        self._task, self.starts, self._world = task, starts, world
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
        expert, still, score = self._expert, self._still, None
        if value is not None and still is not None and expert is not None and expert != still:
            score = (value - still) / (expert - still)
        returns = {"return": value, "expert_return": expert, "still_return": still}
        return {"score": score, **returns, "measured_on": "simulation"}

    def returns(self, policy: Behaviour) -> np.ndarray:
        task = self._task
        episodes = task.roll_out(self.starts, task.follow(policy), self._world, self.steps)
        return task.rewards(*episodes).sum(axis=1)

    def _mean_return(self, policy: Behaviour) -> float | None:
        return float(self.returns(policy).mean()) if self._task.has_reward else None


class Trial(NamedTuple):
    """An episode that happens in real time."""

    states: list[np.ndarray]
    actions: list[np.ndarray]

    def is_over(self, task: Task) -> bool:
        if len(self.states) > (task.scored_steps or task.horizon):
            return True
        return task.can_end and len(self.states) > 1 and bool(task.ended(self.states[-1][None])[0])

    def earned(self, task: Task) -> float:
        return float(task.rewards(np.array([self.states]), np.array([self.actions])).sum())


def score_trials(task: Task, trials: Sequence[Trial]) -> Result:
    """Score a real robot against the model's expert, from the starts that the robot had.

    An episode that was stopped earns what standing still does, and is counted.
    """
    evaluator = Evaluator(task, np.array([trial.states[0] for trial in trials]))
    returns, stopped = evaluator.returns(task.still), 0
    for i, trial in enumerate(trials):
        if len(trial.states) > len(trial.actions):
            returns[i] = trial.earned(task)
        else:
            stopped += 1
    return evaluator.score(float(returns.mean())) | {
        "measured_on": "robot",
        "episodes": len(trials),
        "stopped": stopped,
    }
