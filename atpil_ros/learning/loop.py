"""The one learning loop: the paper's Algorithm 2."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import torch

from atpil_ros.errors import AtpilError, Stopped
from atpil_ros.footage.framing import Framing
from atpil_ros.footage.take import Take
from atpil_ros.learning.features import feature_expectation
from atpil_ros.learning.interfaces import (
    Discriminator,
    Episodes,
    Feedback,
    Purpose,
    Rig,
    State,
    Strategy,
)
from atpil_ros.learning.ppo import PPO
from atpil_ros.seeding import stream
from atpil_ros.settings import Settings
from atpil_ros.tasks.motion import EXACT, Deviation
from atpil_ros.tasks.task import Actor, Task

MATCH_EPISODES = 100
AT_ONCE = 10
"""Real demonstrations are taken in so few at a time that a moved camera wastes little of a person's
work, and that all cameras have had their turns if the bags run out. So are those from whose frames
a strategy learns."""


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
        robot: Deviation = EXACT,
    ):
        """`robot` is how the robot is known to differ from the task's model."""
        self._task, self._settings, self._rig = task, settings, rig
        self._strategy, self._discriminator = strategy, discriminator
        self._rng = stream(settings.seed, "learner")
        self.ppo = PPO(task, settings.ppo, self._rng)
        self._framings, self._robot = framings, robot
        self._exhausted = False
        self.demos = 0
        self.demos_by_view: Counter[str] = Counter()
        self.rewards_by_view: Counter[str] = Counter()
        """How many of the learner's episodes each view has rewarded."""

    def iterate(self, iteration: int) -> dict[str, float]:
        """Run lines 3 to 7 of Algorithm 2 once, and return figures for the log."""
        settings, discriminator = self._settings, self._discriminator
        before = self.demos_by_view.copy()
        wanted = min(self.demos + settings.demos_per_iteration, settings.max_demos)
        while self.demos < wanted and not self._exhausted:
            for views, count in self._choose_views(wanted - self.demos).items():
                self._watch(views, count)
        if not self.demos:
            raise AtpilError("no demonstration came through the chosen cameras.")

        figures: dict[str, float] = {}
        if discriminator.needs_frames:
            for view, count in (self.demos_by_view - before or self._revision()).items():
                (batch,) = self._film({view: np.ones(count)}, self.ppo.explorer(count))[1].values()
                figures |= discriminator.update(batch)
                if "resemblance" in self._strategy.needs:
                    self._report_resemblance(view, discriminator.rewards(batch, view))

        rounds = settings.ppo.rounds
        for done in range(iteration * rounds, (iteration + 1) * rounds):
            weights = self._reward_weights(settings.ppo.episodes)
            explorer = self.ppo.explorer(settings.ppo.episodes)
            if discriminator.needs_frames:
                episodes, filmed = self._film(weights, explorer)
            else:
                episodes, filmed = self._imagine(settings.ppo.episodes, explorer), {}
                figures |= discriminator.update(episodes)
            rewards = self._rewards(episodes, filmed, weights)
            figures["reward"] = float(rewards.mean())
            progress = done / (settings.iterations * rounds)
            figures |= self.ppo.update(explorer, episodes, rewards, progress)
            _check_finite(figures, iteration)
        return figures

    def regard(self, discriminator: Discriminator, demonstrations: Sequence[Take]) -> None:
        """Go on with a new discriminator, which is shown all that was watched so far."""
        self._discriminator = discriminator
        for view, seen in _by_view(demonstrations).items():
            discriminator.watch(view, seen)

    def match(self) -> dict[str, float]:
        """Say how alike the policy and the expert look in each view: 0 still, and 1 the same."""
        task = self._task
        starts = task.start(MATCH_EPISODES, stream(self._settings.seed, "match"))
        learner, still = (
            Episodes(*task.roll_out(starts, task.follow(behaviour), self._robot))
            for behaviour in (self.ppo.policy(), task.still)
        )
        return self._discriminator.match(learner, still)

    def state_dict(self) -> State:
        return {
            "ppo": self.ppo.state_dict(),
            "strategy": self._strategy.state_dict(),
            "discriminator": self._discriminator.state_dict(),
            "rng": self._rng.bit_generator.state,
            "torch_rng": torch.get_rng_state(),
            "counts": [self._exhausted, self.demos, self.demos_by_view, self.rewards_by_view],
        }

    def load_state_dict(self, state: State) -> None:
        self.ppo.load_state_dict(state["ppo"])
        self._strategy.load_state_dict(state["strategy"])
        self._discriminator.load_state_dict(state["discriminator"])
        self._rng.bit_generator.state = state["rng"]
        torch.set_rng_state(state["torch_rng"])
        self._exhausted, self.demos, *by_view = state["counts"]
        self.demos_by_view, self.rewards_by_view = map(Counter, by_view)

    def _choose(self, purpose: Purpose) -> str:
        if (view := self._strategy.choose(purpose)) not in self._rig.views:
            raise AtpilError(f"the strategy chose {view!r}, which is not one of the cameras.")
        return view

    def _choose_views(self, left: int) -> Counter[tuple[str, ...]]:
        """Choose for the next few demonstrations, and group those that are alike."""
        settings, strategy = self._settings, self._strategy
        plan: Counter[tuple[str, ...]] = Counter()
        wanted = left
        if settings.demos or not settings.simulate or "features" in strategy.needs:
            choices = math.ceil(AT_ONCE / settings.demos_per_choice)
            wanted = min(left, choices * settings.demos_per_choice)
        while count := min(settings.demos_per_choice, wanted - plan.total()):
            views = self._framings if settings.watch_all else [self._choose("demonstration")]
            plan[tuple(views)] += count
            for view in views:
                strategy.update(view, Feedback(demonstrations=count))
        return plan

    def _watch(self, views: Sequence[str], count: int) -> None:
        if self._exhausted:
            return
        takes = list(self._rig.record("demonstration", self._framed(views), count))
        # Those that a resumed run has on disk count, even if another view would be chosen now.
        for view, seen in _by_view(takes).items():
            self._discriminator.watch(view, seen)
            self.demos_by_view[view] += len(seen)
            if not self._discriminator.needs_frames:
                self._report_features(view, [take.clips[view].values for take in seen])
        self.demos += len(takes)
        self._exhausted = len(takes) < count

    def _revision(self) -> dict[str, int]:
        """With no new demonstrations, share an iteration's episodes among the watched views."""
        each = math.ceil(self._settings.demos_per_iteration / len(self.demos_by_view))
        return dict.fromkeys(self.demos_by_view, each)

    def _reward_weights(self, count: int) -> dict[str, np.ndarray]:
        """Return each view's share, (episode,), in the rewards of the next episodes."""
        if self._settings.reward_views == "all":
            watched = self.demos_by_view
            return {view: np.full(count, watched[view] / watched.total()) for view in watched}
        chosen = np.array([self._choose("reward") for _ in range(count)])
        return {view: chosen == view for view in dict.fromkeys(chosen.tolist())}

    def _imagine(self, count: int, actor: Actor) -> Episodes:
        starts = self._task.start(count, self._rng)
        deviation = self._robot.varied(self._settings.randomise, count, self._rng)
        return Episodes(*self._task.rough.roll_out(starts, actor, deviation))

    def _film(
        self, weights: Mapping[str, np.ndarray], actor: Actor
    ) -> tuple[Episodes, dict[str, Episodes]]:
        """Run the policy in front of the cameras. Return all episodes, and those of each view."""
        framings = [
            self._framed(view for view, share in zip(weights, shares, strict=True) if share)
            for shares in zip(*weights.values(), strict=True)
        ]
        takes = self._rig.practise(framings, actor)
        states = np.array([take.robot.values for take in takes if take.robot])
        actions = np.array([take.actions for take in takes])
        filmed, times = {}, self._task.times
        for view, shares in weights.items():
            mine = np.flatnonzero(shares)
            clips = [takes[episode].clips[view].nearest(times) for episode in mine]
            filmed[view] = Episodes(states[mine], actions[mine], {view: np.array(clips)})
            self._report_features(view, clips)
        return Episodes(states, actions), filmed

    def _rewards(
        self, episodes: Episodes, filmed: Mapping[str, Episodes], weights: Mapping[str, np.ndarray]
    ) -> np.ndarray:
        total = np.zeros(episodes.actions.shape[:2])
        for view, shares in weights.items():
            mine = np.flatnonzero(shares)
            if view in filmed:
                rewards = self._discriminator.rewards(filmed[view], view)
            else:
                rewards = self._discriminator.rewards(episodes, view)[mine]
                self._report_resemblance(view, rewards)
            total[mine] += shares[mine, None] * rewards
            self.rewards_by_view[view] += len(mine)
        return total

    def _report_resemblance(self, view: str, rewards: np.ndarray) -> None:
        """Only for episodes that the discriminator has just met: later ones learn to fool it."""
        if "resemblance" in self._strategy.needs:
            self._strategy.update(view, Feedback(resemblance=float(1 - np.exp(-rewards).mean())))

    def _report_features(self, view: str, clips: Sequence[np.ndarray]) -> None:
        if "features" in self._strategy.needs:
            features = feature_expectation(clips, self._settings.ppo.discount)
            self._strategy.update(view, Feedback(features=features))

    def _framed(self, views: Iterable[str]) -> dict[str, Framing]:
        return {view: self._framings.get(view, Framing()) for view in views}


def _by_view(takes: Sequence[Take]) -> dict[str, list[Take]]:
    views = dict.fromkeys(view for take in takes for view in take.clips)
    return {view: [take for take in takes if view in take.clips] for view in views}


def _check_finite(figures: Mapping[str, float], iteration: int) -> None:
    for name, value in figures.items():
        if not math.isfinite(value):
            raise Stopped(
                f"training diverged in iteration {iteration + 1}: '{name}' is {value}. "
                "Lower the learning rates in the run's config.yaml."
            )
