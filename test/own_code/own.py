"""A user's own strategies and discriminators."""

import numpy as np

from atpil_ros.learning.interfaces import Discriminator, Strategy


class First(Strategy):
    def choose(self, purpose):
        return self.views[0]


class Lost(Strategy):
    def choose(self, purpose):
        return "nowhere"


class FailsOnSeed2(First):
    def choose(self, purpose):
        if self.settings.seed == 2:
            raise RuntimeError("<b>unlucky</b>")
        return super().choose(purpose)


class YellowOnTheRight(Discriminator):
    """Its reward can only come from the learner's frames."""

    watched = 0

    def watch(self, view, takes):
        self.watched += len(takes)

    def update(self, learner):
        return {}

    def rewards(self, learner, view):
        return learner.frames[view][:, 1:, 0, :, 0] @ np.arange(32.0)

    def state_dict(self):
        return {"watched": self.watched}

    def load_state_dict(self, state):
        self.watched = state["watched"]


class DivergesAfter8(YellowOnTheRight):
    def rewards(self, learner, view):
        return super().rewards(learner, view) * (np.nan if self.watched > 8 else 1)
