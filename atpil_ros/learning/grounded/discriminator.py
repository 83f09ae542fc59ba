"""A small discriminator for each view, on readings in place of pixels."""

from collections.abc import Sequence

import numpy as np
from torch import Tensor
from torch.nn.functional import softplus

from atpil_ros.footage.take import Take
from atpil_ros.learning.grounded.classifier import PairClassifier, pairs, unbroken_pairs
from atpil_ros.learning.interfaces import Discriminator, Episodes, Setup, State
from atpil_ros.tasks.task import over_time

DOUBT = 2.0
"""An encoder errs more on an expert than it did in play. A learner that was imagined with the
errors of play alone would make up the difference by moving less precisely."""
BIAS = 1.5
"""A noisy camera's encoder misplaces an expert in other light or paint, and always the same way.
Blurring that away costs precision, which a quiet camera is spared."""


class GroundedDiscriminator(Discriminator):
    """Compares encoded demonstrations with the learner's states, passed through a view model."""

    needs_frames = False

    def __init__(self, setup: Setup):
        super().__init__(setup)
        self._task, self._views, self._rng = setup.task, setup.grounded, setup.rng
        self._settings = setup.settings.grounded
        self._classifiers: dict[str, PairClassifier] = {}
        self._latest: tuple[Episodes, np.ndarray] | None = None

    def watch(self, view: str, takes: Sequence[Take]) -> None:
        if view not in self._views:
            return
        readings = self._views[view].read(takes, self._task.step_time)
        if self._task.can_end:
            readings = [_held(episode, self._task.horizon + 1) for episode in readings]
        seen = [unbroken_pairs(episode, self._task.shift) for episode in readings]
        if sum(map(len, seen)) > 1:
            self._classifier(view).add(seen)

    def update(self, learner: Episodes) -> dict[str, float]:
        return {
            f"accuracy/{view}": classifier.fit(
                self._imagine(learner, view, DOUBT).flatten(0, 1), self._settings.steps
            )
            for view, classifier in self._classifiers.items()
        }

    def rewards(self, learner: Episodes, view: str) -> np.ndarray:
        """Return -log D, where D = sigmoid(logit) is the probability of *learner*.

        These readings get no errors, which would only be noise in PPO's advantages.
        """
        if view not in self._classifiers:
            return np.full(learner.actions.shape[:2], np.log(2))
        readings = self._views[view].model.read(self._landmarks(learner))
        return softplus(-self._classifiers[view].logits(pairs(readings, self._task.shift))).numpy()

    def match(self, learner: Episodes, still: Episodes) -> dict[str, float]:
        ours, floor = (
            {
                view: classifier.distance(self._imagine(episodes, view))
                for view, classifier in self._classifiers.items()
            }
            for episodes in (learner, still)
        )
        return {view: 1 - ours[view] / floor[view] for view in ours}

    def state_dict(self) -> State:
        return {view: classifier.state_dict() for view, classifier in self._classifiers.items()}

    def load_state_dict(self, state: State) -> None:
        for view, kept in state.items():
            self._classifier(view).load_state_dict(kept)

    def _classifier(self, view: str) -> PairClassifier:
        if view not in self._classifiers:
            known = self._views[view]
            bias = BIAS * known.encoder.is_noisy
            self._classifiers[view] = PairClassifier(known.model.noise, self._settings, bias)
        return self._classifiers[view]

    def _imagine(self, learner: Episodes, view: str, doubt: float = 1) -> Tensor:
        readings = self._views[view].model.imagine(self._landmarks(learner), self._rng, doubt)
        return pairs(readings, self._task.shift)

    def _landmarks(self, learner: Episodes) -> np.ndarray:
        """Work them out once for all views, and for both the update and the rewards."""
        if self._latest is None or self._latest[0] is not learner:
            self._latest = learner, over_time(self._task.landmarks, learner.states)
        return self._latest[1]


def _held(readings: np.ndarray, length: int) -> np.ndarray:
    """Leave a demonstration that ended early where it ended, as the learner's episodes are."""
    known = np.flatnonzero(~np.isnan(readings[:, 0]))
    if not len(known):
        return readings
    return np.pad(readings[: known[-1] + 1], [(0, max(0, length - known[-1] - 1)), (0, 0)], "edge")
