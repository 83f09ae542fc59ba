"""The one learning loop: the paper's Algorithm 2."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from atpil_ros.errors import AtpilError
from atpil_ros.footage.framing import Framing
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
        framings: Mapping[str, Framing],
    ):
        self._task, self._settings, self._rig = task, settings, rig
        self._strategy, self._discriminator = strategy, discriminator
        self._rng = stream(settings.seed, "learner")
        self.ppo = PPO(task, settings.ppo, self._rng)
        self._framings = framings
        self._budget = settings.max_demos
        self.demos = 0
        self.demos_by_view: Counter[str] = Counter()

    def iterate(self, iteration: int) -> dict[str, float]:
        """Run lines 3 to 7 of Algorithm 2 once, and return figures for the log."""
        settings = self._settings
        for views, count in self._choose_views().items():
            self._watch(views, count)
        if not self.demos:
            raise AtpilError("no demonstration came through the chosen cameras.")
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

    def _choose_views(self) -> Counter[tuple[str, ...]]:
        """Choose for each of this iteration's demonstrations, and group those that are alike."""
        settings, strategy = self._settings, self._strategy
        plan: Counter[tuple[str, ...]] = Counter()
        for _ in range(min(settings.demos_per_iteration, self._budget - self.demos)):
            views = self._framings if settings.watch_all else [strategy.choose("demonstration")]
            plan[tuple(views)] += 1
            for view in views:
                strategy.update(view, Feedback(demonstrations=1))
        return plan

    def _watch(self, views: Sequence[str], count: int) -> None:
        if self.demos == self._budget:
            return
        takes = list(self._rig.record("demonstration", self._framed(views), count))
        for view in views:
            if seen := [take for take in takes if view in take.clips]:
                self._discriminator.watch(view, seen)
                self.demos_by_view[view] += len(seen)
        self.demos += len(takes)
        if len(takes) < count:
            self._budget = self.demos

    def _reward_weights(self, count: int) -> dict[str, np.ndarray]:
        """Return each view's share, (episode,), in the rewards of the next episodes."""
        if self._settings.reward_views == "all":
            watched = self.demos_by_view
            return {view: np.full(count, watched[view] / watched.total()) for view in watched}
        chosen = [self._strategy.choose("reward") for _ in range(count)]
        return {view: np.equal(chosen, view) for view in dict.fromkeys(chosen)}

    def _practise(self, count: int, views: Sequence[str]) -> Episodes:
        """Run the policy: in front of the cameras if need be, else in the learner's simulator."""
        task, actor = self._task, self.ppo.explorer(count)
        if not self._discriminator.needs_frames:
            return Episodes(*task.roll_out(task.start(count, self._rng), actor))
        takes = list(self._rig.record("play", self._framed(views), count, actor))
        return Episodes(
            np.array([take.robot.values for take in takes if take.robot]),
            np.array([take.actions for take in takes]),
            {view: np.array([t.clips[view].nearest(task.times) for t in takes]) for view in views},
        )

    def _framed(self, views: Iterable[str]) -> dict[str, Framing]:
        return {view: self._framings.get(view, Framing()) for view in views}
