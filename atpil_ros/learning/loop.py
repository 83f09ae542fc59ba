"""The one learning loop: the paper's Algorithm 2."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from atpil_ros.learning.interfaces import Discriminator, Episodes, Feedback, Rig, Strategy
from atpil_ros.learning.ppo import PPO
from atpil_ros.seeding import stream
from atpil_ros.settings import Settings
from atpil_ros.tasks.task import Task


class Learner:
    """Sees the expert only through the rig's pixels, and never calls the task's true reward."""

    def __init__(
        self,
        task: Task,
        settings: Settings,
        rig: Rig,
        strategy: Strategy,
        discriminator: Discriminator,
    ):
        self._task, self._settings, self._rig = task, settings, rig
        self._strategy, self._discriminator = strategy, discriminator
        self._rng = stream(settings.seed, "learner")
        self.ppo = PPO(task, settings.ppo, self._rng)
        self.demos: Counter[str] = Counter()
        """Demonstrations watched through each view."""

    def iterate(self, iteration: int) -> dict[str, float]:
        """Run lines 3 to 7 of Algorithm 2 once, and return figures for the log."""
        settings = self._settings
        self._watch()
        rounds = settings.ppo.rounds
        for done in range(iteration * rounds, (iteration + 1) * rounds):
            weights = self._reward_weights(settings.ppo.episodes)
            episodes = self._practise(settings.ppo.episodes, list(weights))
            figures = self._discriminator.update(episodes)
            rewards = np.sum(
                [w[:, None] * self._discriminator.rewards(episodes, v) for v, w in weights.items()],
                axis=0,
            )
            progress = done / (settings.iterations * rounds)
            figures |= self.ppo.update(episodes.states, episodes.actions, rewards, progress)
        return figures | {"reward": float(rewards.mean())}

    def _watch(self) -> None:
        """Watch the expert through the view that the strategy chooses, while the budget lasts."""
        settings = self._settings
        if count := min(settings.demos_per_iteration, settings.max_demos - self.demos.total()):
            view = self._strategy.choose("demonstration")
            self._discriminator.watch(view, self._rig.watch(view, count))
            self._strategy.update(view, Feedback(demonstrations=count))
            self.demos[view] += count

    def _reward_weights(self, count: int) -> dict[str, np.ndarray]:
        """Return each view's share, (episode,), in the rewards of the next episodes."""
        if self._settings.reward_views == "all":
            total = self.demos.total()
            return {view: np.full(count, demos / total) for view, demos in self.demos.items()}
        chosen = [self._strategy.choose("reward") for _ in range(count)]
        return {view: np.equal(chosen, view) for view in dict.fromkeys(chosen)}

    def _practise(self, count: int, views: Sequence[str]) -> Episodes:
        """Run the policy: in front of the cameras if need be, else in the learner's simulator."""
        actor = self.ppo.explorer(count)
        if self._discriminator.needs_frames:
            return self._rig.film(actor, count, views)
        return Episodes(*self._task.roll_out(self._task.start(count, self._rng), actor))
