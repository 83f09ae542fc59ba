"""Scores episodes that a robot performs in real time."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from atpil_ros.runs.evaluation import Evaluator, Result
from atpil_ros.tasks.task import Task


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
