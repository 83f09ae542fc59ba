"""A whole training run: grounding, the loop and its checkpoints."""

import time
from collections import Counter
from collections.abc import Mapping

import torch
from torch.utils.tensorboard import SummaryWriter

from atpil_ros.errors import AtpilError, warn_once
from atpil_ros.footage.framing import Framing
from atpil_ros.learning.discriminators import discriminator_class
from atpil_ros.learning.grounded.view import UnfamiliarScene
from atpil_ros.learning.interfaces import Discriminator, Feedback, Rig, Setup, State, Strategy
from atpil_ros.learning.loop import Learner
from atpil_ros.learning.strategies import make_strategy, strategy_class
from atpil_ros.packing import pack
from atpil_ros.progress import track
from atpil_ros.rigs.cameras import check_expert, origin, origins, rig_cameras
from atpil_ros.rigs.direct import DirectRig
from atpil_ros.rigs.stand_ins import StandIns
from atpil_ros.runs.evaluation import Evaluator
from atpil_ros.runs.files import read_packed, write_whole
from atpil_ros.runs.folder import RunFolder
from atpil_ros.runs.grounder import Grounder
from atpil_ros.runs.journal import Journal
from atpil_ros.runs.machine import device_of, tune_process
from atpil_ros.runs.results import effort, explain_with_picture, save_policy
from atpil_ros.seeding import stream
from atpil_ros.settings import Settings
from atpil_ros.settings.rig import Camera
from atpil_ros.tasks import task_of
from atpil_ros.tasks.task import Task

CURVE_EPISODES = 32


def train_direct(settings: Settings, folder: RunFolder, resume: bool = False) -> None:
    """Train from bags or in the simulated world, with no ROS."""
    if "live" in origins(settings):
        raise AtpilError(
            "live topics need ROS. Leave out --direct, or give bags for both --play and --demos."
        )
    task = task_of(settings)
    check_method(task, settings)
    cameras = rig_cameras(task, settings)
    rig, strategy = DirectRig(task, settings, cameras), make_strategy(settings, list(cameras))
    with folder.writing(settings, resume, direct=True):
        Training(task, settings, cameras, rig, strategy, folder).run()


def check_method(task: Task, settings: Settings) -> None:
    """Refuse, before anything is filmed, a method that cannot be loaded or cannot work."""
    strategy_class(settings.strategy)
    device_of(settings.device)
    if origin(settings, "demonstration") == "simulated":
        check_expert(task)
    watched = settings.iterations * settings.demos_per_iteration
    if settings.max_demos > max(watched, Settings().max_demos):
        warn_once(f"iterations × demos_per_iteration reaches only {watched} of max_demos.")
    filmed = discriminator_class(settings.discriminator).needs_frames
    if filmed and origins(settings) != {"simulated"}:
        raise AtpilError(
            f"the discriminator '{settings.discriminator}' would compare real frames of the expert "
            "with rendered ones of the learner, and learn only that difference. With bags or live "
            "cameras, use 'grounded'."
        )


class Training:
    """Goes on from whatever the folder holds. The policy that is kept is the last one."""

    def __init__(
        self,
        task: Task,
        settings: Settings,
        cameras: Mapping[str, Camera],
        rig: Rig,
        strategy: Strategy,
        folder: RunFolder,
    ):
        self._task, self._settings, self._cameras = task, settings, cameras
        self._strategy, self._folder = strategy, folder
        self._journal = Journal(rig, folder.path / folder.EPISODES)
        self._checkpoint = folder.path / folder.CHECKPOINT
        self._device = device_of(settings.device)
        self._rng = stream(settings.seed, "grounded")
        self._kind = discriminator_class(settings.discriminator)
        self._began = time.monotonic()
        # Encoders see so few pixels that a GPU would only wait for the interpreter.
        encoding = device_of("cpu" if settings.device == "auto" else settings.device)
        self._grounder = Grounder(task, settings, self._journal, folder, encoding, self._rng)
        self._accepted = 0
        """Demonstrations before the present iteration."""
        self._curve: list[dict[str, float]] = []

    def run(self) -> None:
        tune_process()
        torch.manual_seed(self._settings.seed)
        if self._checkpoint.exists():
            self._restore(read_packed(self._checkpoint))
        else:
            self._begin()
        try:
            self._learn()
        except UnfamiliarScene as error:
            self._journal.set_aside(error.view, self._accepted)
            raise explain_with_picture(error, self._folder) from None
        task, folder, learner = self._task, self._folder, self._learner
        summary = save_policy(task, self._scored_in(), learner, folder)
        summary |= effort(list(self._cameras), learner) | self._grounder.findings()
        folder.write_json(folder.CURVE, self._curve)
        folder.finish(summary | {"seconds": time.monotonic() - self._began})

    def _begin(self) -> None:
        if not self._kind.needs_frames or "information" in self._strategy.needs:
            self._grounder.begin()
        self._inform()
        self._learner = self._make_learner()
        self._save()

    def _refilm(self) -> None:
        self._grounder.refilm(self._learner)
        self._inform()
        if not self._kind.needs_frames:
            self._learner.regard(self._make_discriminator(), self._journal.kept("demonstration"))

    def _inform(self) -> None:
        for name, view in self._grounder.grounding.views.items():
            self._strategy.update(name, Feedback(information=view.model.information))

    def _make_learner(self) -> Learner:
        grounding, judge = self._grounder.grounding, self._make_discriminator()
        rig, framings = StandIns(self._journal, grounding), grounding.framings
        if judge.needs_frames:
            framings = dict.fromkeys(framings, Framing())
        return Learner(
            self._task,
            self._settings,
            rig,
            self._strategy,
            judge,
            framings,
            self._grounder.robot,
        )

    def _make_discriminator(self) -> Discriminator:
        views = self._grounder.grounding.views
        return self._kind(
            Setup(self._task, self._settings, self._cameras, self._device, self._rng, views)
        )

    def _learn(self) -> None:
        settings, learner, done = self._settings, self._learner, len(self._curve)
        evaluator = Evaluator.of(self._task, self._scored_in(), CURVE_EPISODES, self._task.horizon)
        with SummaryWriter(self._folder.path / self._folder.LOGS, purge_step=done + 1) as log:
            for iteration in track(range(done, settings.iterations), "learning"):
                self._accepted = self._journal.done["demonstration"]
                if self._grounder.is_due(iteration):
                    self._refilm()
                groups: State = {
                    "learning": learner.iterate(iteration),
                    "evaluation": evaluator.evaluate(learner.ppo.policy()),
                    "demos": learner.demos_by_view,
                }
                for group, figures in groups.items():
                    for name, value in figures.items():
                        if isinstance(value, int | float):
                            log.add_scalar(f"{group}/{name}", value, iteration + 1)
                spent = {"demos": learner.demos, "seconds": time.monotonic() - self._began}
                self._curve.append(spent | groups["evaluation"])
                self._save()

    def _scored_in(self) -> Settings:
        return self._settings.fitted(self._grounder.findings()["model_fit"])

    def _save(self) -> None:
        state = {
            "learner": self._learner.state_dict(),
            **self._grounder.state_dict(),
            "episodes": self._journal.done,
            "rng": self._rng.bit_generator.state,
            "curve": self._curve,
            "seconds": time.monotonic() - self._began,
        }
        write_whole(self._checkpoint, pack(state))

    def _restore(self, state: State) -> None:
        self._grounder.load_state_dict(state)
        self._learner = self._make_learner()
        self._learner.load_state_dict(state["learner"])
        self._journal.done = Counter(state["episodes"])
        self._rng.bit_generator.state = state["rng"]
        self._curve = state["curve"]
        self._began -= state["seconds"]
