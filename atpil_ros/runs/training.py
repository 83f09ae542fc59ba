"""A whole training run: grounding, the loop, and what is written about them."""

import time
from typing import Any

import torch
from safetensors.torch import save
from threadpoolctl import threadpool_limits
from torch.utils.tensorboard import SummaryWriter

from atpil_ros.errors import AtpilError
from atpil_ros.learning.grounded.discriminator import GroundedDiscriminator
from atpil_ros.learning.grounded.grounding import Grounding, ground
from atpil_ros.learning.grounded.view import GroundedView
from atpil_ros.learning.interfaces import Feedback, Rig, Strategy
from atpil_ros.learning.loop import Learner
from atpil_ros.learning.strategies import make_strategy
from atpil_ros.progress import track
from atpil_ros.rigs.cameras import origins, rig_cameras
from atpil_ros.rigs.direct import DirectRig
from atpil_ros.runs.evaluation import Evaluator
from atpil_ros.runs.folder import RunFolder
from atpil_ros.runs.video import save_video
from atpil_ros.seeding import stream
from atpil_ros.settings import Settings
from atpil_ros.tasks import make_task
from atpil_ros.tasks.task import Task

CURVE_EPISODES = 32
VIDEO_EPISODES = 3


def train_direct(settings: Settings, folder: RunFolder) -> None:
    """Train from bags or in the simulated world, with no ROS."""
    if "live" in origins(settings):
        raise AtpilError(
            "live topics need ROS. Leave out --direct, or give bags for both --play and --demos."
        )
    task = make_task(settings.task)
    rig = DirectRig(task, settings, rig_cameras(task, settings))
    train(task, settings, rig, make_strategy(settings, rig.views), folder)


def train(task: Task, settings: Settings, rig: Rig, strategy: Strategy, folder: RunFolder) -> None:
    """Learn the task and fill the run folder. The policy that is kept is the last one."""
    began = time.monotonic()
    device = _device(settings.device)
    # The matrices are too small to gain from threads, which only fight with other runs for cores.
    threadpool_limits(1)
    torch.set_num_threads(1)
    torch.manual_seed(settings.seed)
    folder.create(settings)
    try:
        rng = stream(settings.seed, "grounded")
        grounding = ground(task, rig, settings.grounded, device, rng)
    except BaseException:
        folder.release()
        raise
    views = grounding.views
    for name, view in views.items():
        strategy.update(name, Feedback(information=view.model.information))
    _save_encoders(grounding, folder)

    discriminator = GroundedDiscriminator(task, views, settings.grounded, rng)
    learner = Learner(task, settings, rig, strategy, discriminator, grounding.framings)
    _run_loop(learner, Evaluator(task, CURVE_EPISODES, settings.seed), settings, folder)

    policy = learner.ppo.policy()
    policy.save(folder.path / folder.POLICY)
    evaluator = Evaluator(task, settings.eval_episodes, settings.seed)
    save_video(task, policy, evaluator.starts[:VIDEO_EPISODES], folder.path / folder.VIDEO)
    summary: dict[str, Any] = {
        **evaluator.evaluate(policy),
        "demos": learner.demos,
        "demos_by_view": {name: learner.demos_by_view[name] for name in rig.views},
        "revealed": {name: _revealed(task, views.get(name)) for name in rig.views},
        "lags": {name: int(view.encoder.lag) / 1e9 for name, view in views.items()},
        "play_episodes": grounding.play_episodes,
        "seconds": time.monotonic() - began,
    }
    folder.finish(summary)


def _run_loop(learner: Learner, curve: Evaluator, settings: Settings, folder: RunFolder) -> None:
    with SummaryWriter(folder.path / folder.LOGS) as log:
        for iteration in track(range(settings.iterations), "learning"):
            groups: dict[str, Any] = {
                "learning": learner.iterate(iteration),
                "evaluation": curve.evaluate(learner.ppo.policy()),
                "demos": learner.demos_by_view,
            }
            for group, figures in groups.items():
                for name, value in figures.items():
                    log.add_scalar(f"{group}/{name}", value, iteration + 1)


def _device(name: str) -> torch.device:
    if name == "cuda" and not torch.cuda.is_available():
        raise AtpilError("device is 'cuda', but PyTorch finds no GPU. Set device to auto or cpu.")
    return torch.device("cuda" if name != "cpu" and torch.cuda.is_available() else "cpu")


def _save_encoders(grounding: Grounding, folder: RunFolder) -> None:
    encoders = {
        f"{name}.{key}": value.cpu().contiguous()
        for name, view in grounding.views.items()
        for key, value in view.encoder.state_dict().items()
    } | {
        f"{name}.framing": torch.tensor(grounding.framings[name], dtype=torch.float64)
        for name in grounding.views
    }
    (folder.path / folder.ENCODERS).write_bytes(save(encoders))


def _revealed(task: Task, view: GroundedView | None) -> dict[str, float]:
    if view is None:
        return {}
    return dict(zip(task.landmark_names, view.model.explained.tolist(), strict=True))
