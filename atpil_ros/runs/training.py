"""A whole training run: grounding, the loop, and what is written about them."""

import time
from typing import Any

import torch
from safetensors.torch import save
from torch.utils.tensorboard import SummaryWriter

from atpil_ros.errors import AtpilError
from atpil_ros.learning.grounded.discriminator import GroundedDiscriminator
from atpil_ros.learning.grounded.grounding import GroundedView, ground
from atpil_ros.learning.interfaces import Feedback, Rig, Strategy
from atpil_ros.learning.loop import Learner
from atpil_ros.learning.strategies import make_strategy
from atpil_ros.progress import track
from atpil_ros.runs.evaluation import Evaluator
from atpil_ros.runs.folder import RunFolder
from atpil_ros.runs.simulated_rig import SimulatedRig
from atpil_ros.runs.video import save_video
from atpil_ros.seeding import stream
from atpil_ros.settings import Settings
from atpil_ros.tasks import make_task
from atpil_ros.tasks.task import Task
from atpil_ros.tasks.world import SimulatedWorld

CURVE_EPISODES = 32
VIDEO_EPISODES = 3


def train_direct(settings: Settings, folder: RunFolder) -> None:
    """Train in the simulated world, with no ROS."""
    task = make_task(settings.task)
    rig = SimulatedRig(SimulatedWorld(task, settings))
    train(task, settings, rig, make_strategy(settings, rig.views), folder)


def train(task: Task, settings: Settings, rig: Rig, strategy: Strategy, folder: RunFolder) -> None:
    """Learn the task and fill the run folder. The policy that is kept is the last one."""
    began = time.monotonic()
    device = _device(settings.device)
    # The networks are too small to gain from threads, and one thread makes runs repeatable.
    torch.set_num_threads(1)
    torch.manual_seed(settings.seed)
    folder.create(settings)
    try:
        rng = stream(settings.seed, "grounded")
        views = ground(task, rig, settings.grounded, device, rng)
    except BaseException:
        folder.release()
        raise
    for name, view in views.items():
        strategy.update(name, Feedback(information=view.model.information))
    _save_encoders(views, folder)

    discriminator = GroundedDiscriminator(task, views, settings.grounded, rng)
    learner = Learner(task, settings, rig, strategy, discriminator)
    _run_loop(learner, Evaluator(task, CURVE_EPISODES, settings.seed), settings, folder)

    policy = learner.ppo.policy()
    policy.save(folder.path / folder.POLICY)
    evaluator = Evaluator(task, settings.eval_episodes, settings.seed)
    save_video(task, policy, evaluator.starts[:VIDEO_EPISODES], folder.path / folder.VIDEO)
    summary: dict[str, Any] = {
        **evaluator.evaluate(policy),
        "demos": learner.demos.total(),
        "demos_by_view": {name: learner.demos[name] for name in rig.views},
        "revealed": {name: _revealed(task, views.get(name)) for name in rig.views},
        "play_episodes": settings.grounded.play_episodes,
        "seconds": time.monotonic() - began,
    }
    folder.finish(summary)


def _run_loop(learner: Learner, curve: Evaluator, settings: Settings, folder: RunFolder) -> None:
    with SummaryWriter(folder.path / folder.LOGS) as log:
        for iteration in track(range(settings.iterations), "learning"):
            groups: dict[str, Any] = {
                "learning": learner.iterate(iteration),
                "evaluation": curve.evaluate(learner.ppo.policy()),
                "demos": learner.demos,
            }
            for group, figures in groups.items():
                for name, value in figures.items():
                    log.add_scalar(f"{group}/{name}", value, iteration + 1)


def _device(name: str) -> torch.device:
    if name == "cuda" and not torch.cuda.is_available():
        raise AtpilError("device is 'cuda', but PyTorch finds no GPU. Set device to auto or cpu.")
    return torch.device("cuda" if name != "cpu" and torch.cuda.is_available() else "cpu")


def _save_encoders(views: dict[str, GroundedView], folder: RunFolder) -> None:
    encoders = {
        f"{name}.{key}": value.cpu().contiguous()
        for name, view in views.items()
        for key, value in view.encoder.state_dict().items()
    }
    (folder.path / folder.ENCODERS).write_bytes(save(encoders))


def _revealed(task: Task, view: GroundedView | None) -> dict[str, float]:
    if view is None:
        return {}
    return dict(zip(task.landmark_names, view.model.explained.tolist(), strict=True))
