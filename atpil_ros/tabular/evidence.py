"""All that a learner has seen of the expert."""

import numpy as np

from atpil_ros.tabular.options import Targets
from atpil_ros.tabular.perspectives import Perspectives
from atpil_ros.tabular.ridge import RidgeEstimate


class Evidence:
    """Demonstrations so far, each seen through one perspective only."""

    def __init__(self, perspectives: Perspectives) -> None:
        self._perspectives = perspectives
        self._sums = [np.zeros(len(matrix)) for matrix in perspectives]
        self._rows = [len(matrix) for matrix in perspectives]
        self.counts = np.zeros(len(perspectives), dtype=int)
        self.ridge = RidgeEstimate(perspectives[0].shape[1])

    def watch(self, view: int, demo: np.ndarray) -> None:
        """Keep what perspective number `view` shows of a demonstration's (feature,) sums."""
        observation = self._perspectives[view] @ demo
        self.ridge.update(self._perspectives[view], observation)
        self._sums[view] += observation
        self.counts[view] += 1

    def targets(self, kind: Targets) -> np.ndarray:
        """Return Ψ̂ᵢ of equation 9 for all perspectives, end to end.

        `mean` is each perspective's own mean observation. `ridge` is what the ridge estimate, which
        draws on every demonstration, predicts for it.
        """
        if kind == "ridge":
            return np.concatenate(self._perspectives) @ self.ridge.mean
        return np.concatenate(self._sums) / np.repeat(self.counts.clip(min=1), self._rows)
