"""A run's policy on a real robot, one scored episode for each time that a person arms it."""

import time

import numpy as np

from atpil_ros.nodes.policy import PolicyNode
from atpil_ros.runs.evaluation import Result
from atpil_ros.runs.trials import Trial, score_trials


class TrialNode(PolicyNode):
    def __init__(self) -> None:
        self._trials: list[Trial] = []
        self._trial = Trial([], [])
        super().__init__()

    def run(self) -> Result:
        try:
            while len(self._trials) < self.settings.eval_episodes:
                self.spin()
        except KeyboardInterrupt:
            # Each episode was a person's work. The robot stops first, as scoring takes a while.
            self.gate.disarm("it was interrupted", time.monotonic())
            self._file()
            if not self._trials:
                raise
        return score_trials(self.task, self._trials)

    def act(self, state: np.ndarray) -> np.ndarray | None:
        self._trial.states.append(state.copy())
        if self._trial.is_over(self.task):
            done = f"episode {len(self._trials) + 1} of {self.settings.eval_episodes} is over"
            self.gate.disarm(done, time.monotonic())
            self._file()
            return None
        self._trial.actions.append(action := self.wanted(state))
        return action

    def tick(self) -> None:
        super().tick()
        if self.gate.mode != "armed":
            self._file()

    def _file(self) -> None:
        if self._trial.states:
            self._trials.append(self._trial)
            self._trial = Trial([], [])
