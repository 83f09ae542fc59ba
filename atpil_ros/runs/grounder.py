"""A run's grounding: from its first play, from the policy's own, or from disk."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from atpil_ros.errors import AtpilError, Stopped
from atpil_ros.footage.framing import Framing
from atpil_ros.learning.grounded.blind_spots import blind_directions, never_together
from atpil_ros.learning.grounded.filming import film_play
from atpil_ros.learning.grounded.grounding import Grounding, ground, refine
from atpil_ros.learning.grounded.play import InTurn
from atpil_ros.learning.interfaces import State
from atpil_ros.learning.loop import Learner
from atpil_ros.learning.model_check import Replay
from atpil_ros.progress import say
from atpil_ros.rigs.cameras import origin, origins
from atpil_ros.robot.limits import command_kind
from atpil_ros.runs.encoders import load_grounding, save_grounding
from atpil_ros.runs.folder import RunFolder
from atpil_ros.runs.journal import Journal
from atpil_ros.runs.summary import describe_blind_spots, describe_model
from atpil_ros.settings import Settings
from atpil_ros.settings.learning import LEAST_PLAY
from atpil_ros.tasks.motion import Deviation
from atpil_ros.tasks.task import Task

REFILM_AFTER = 0.4
"""The share of the iterations after which the policy is filmed."""


class Grounder:
    def __init__(
        self,
        task: Task,
        settings: Settings,
        journal: Journal,
        folder: RunFolder,
        device: torch.device,
        rng: np.random.Generator,
    ):
        self._task, self._settings, self._journal, self._folder = task, settings, journal, folder
        self._device, self._rng = device, rng
        self.grounding = Grounding({}, dict.fromkeys(journal.views, Framing()), 0)
        self._from_play: State = {"model_errors": {}, "model_fit": {}, "screened_out": []}
        self._kept_back = 0
        """Episodes of play that are still to be filmed with the policy."""

    def begin(self) -> None:
        """Have the robot play, learn what each camera reveals, and say what none does."""
        task, settings, own = self._task, self._settings, self._settings.grounded
        # A real robot never runs a half-learnt policy unasked.
        if origin(settings, "play") == "simulated":
            self._kept_back = min(
                int(own.refilm * own.play_episodes), own.play_episodes - LEAST_PLAY
            )
        # What a live rig filmed exists nowhere else, and what a resume found is not ours to delete.
        disposable = self._journal.is_empty() and "live" not in origins(settings)
        try:
            count = own.play_episodes - self._kept_back
            play = film_play(task, self._journal, count, own.most_cameras, self._rng)
            replay = Replay(task, play.takes, command_kind(task, settings.robot))
            self._from_play = {
                "model_errors": replay.errors(),
                "model_fit": replay.fit() if settings.randomise.fit else {},
                "screened_out": play.screened_out,
            }
            say(describe_model(self._from_play))
            self.grounding = ground(task, play, own.encoder_steps, self._device, self._rng)
        except AtpilError as error:
            if disposable and not isinstance(error, Stopped):
                self._folder.release()
            raise
        save_grounding(self.grounding, self._file())
        say(describe_blind_spots(self.findings()))

    @property
    def robot(self) -> Deviation:
        """How play has shown the robot to differ from its model."""
        return Deviation(**self._from_play["model_fit"])

    def is_due(self, iteration: int) -> bool:
        return self._kept_back > 0 and iteration >= int(REFILM_AFTER * self._settings.iterations)

    def refilm(self, learner: Learner) -> None:
        """Spend the rest of the play on the policy, which goes where the expert does."""
        journal, before, count = self._journal, self.grounding, self._kept_back
        previews = [take.framed(before.framings) for take in journal.kept("preview")]
        old = [*previews, *journal.kept("play")][-before.play_episodes :]
        watched = [view for view in before.views if view in learner.demos_by_view]
        framings = {view: before.framings[view] for view in watched or before.views}
        new = list(journal.record("play", framings, count, InTurn(learner.ppo.explorer(count))))
        steps = self._settings.grounded.encoder_steps // 2
        self.grounding, self._kept_back = refine(self._task, before, old, new, steps, self._rng), 0
        save_grounding(self.grounding, self._file())

    def findings(self) -> State:
        """Return what play has shown of the cameras and of the model, for the run's summary."""
        names, views = self._task.landmark_names, self.grounding.views
        revealed: dict[str, dict[str, float]] = {name: {} for name in self._journal.views}
        for name, view in views.items():
            revealed[name] = dict(zip(names, view.model.explained.tolist(), strict=True))
        informations: Sequence[np.ndarray] = [view.model.information for view in views.values()]
        return {
            "revealed": revealed,
            "blind": blind_directions(informations, names) if views else [],
            "never_together": never_together(informations, names) if views else [],
            "lags": {name: int(view.encoder.lag) / 1e9 for name, view in views.items()},
            **self._from_play,
            "play_episodes": self.grounding.play_episodes,
        }

    def state_dict(self) -> State:
        return {
            "grounded": list(self.grounding.views),
            "play_episodes": self.grounding.play_episodes,
            "kept_back": self._kept_back,
            "from_play": self._from_play,
        }

    def load_state_dict(self, state: State) -> None:
        # Format 2 has neither.
        self._kept_back = state.get("kept_back", 0)
        self._from_play = state.get("from_play", self._from_play)
        if state["grounded"]:
            self.grounding = load_grounding(
                self._task, self._file(), state["grounded"], state["play_episodes"], self._device
            )

    def _file(self) -> Path:
        """The first encoders have a file of their own, so a checkpoint never meets later ones."""
        folder = self._folder
        return folder.path / (folder.FIRST_ENCODERS if self._kept_back else folder.ENCODERS)
