"""What is written about a run when it ends."""

from collections.abc import Sequence
from typing import Any

from PIL import Image

from atpil_ros.errors import Stopped
from atpil_ros.learning.grounded.view import UnfamiliarScene
from atpil_ros.learning.loop import Learner
from atpil_ros.runs.evaluation import Evaluator
from atpil_ros.runs.files import write_whole
from atpil_ros.runs.folder import RunFolder
from atpil_ros.runs.video import make_video
from atpil_ros.settings import Settings
from atpil_ros.tasks.task import Task

VIDEO_EPISODES = 3


def save_policy(
    task: Task, settings: Settings, learner: Learner, folder: RunFolder
) -> dict[str, Any]:
    """Write the policy and its video, and return its score."""
    policy = learner.ppo.policy()
    write_whole(folder.path / folder.POLICY, policy.to_bytes())
    evaluator = Evaluator.of(task, settings)
    video = make_video(task, policy, evaluator.starts[:VIDEO_EPISODES], evaluator.world)
    write_whole(folder.path / folder.VIDEO, video)
    return evaluator.evaluate(policy)


def effort(views: Sequence[str], learner: Learner) -> dict[str, Any]:
    """Say what was watched, and how like the expert the learner has come to look there."""
    return {
        "match": learner.match(),
        "demos": learner.demos,
        "demos_by_view": {name: learner.demos_by_view[name] for name in views},
        "rewards_by_view": {name: learner.rewards_by_view[name] for name in views},
    }


def explain_with_picture(error: UnfamiliarScene, folder: RunFolder) -> Stopped:
    path = folder.path / folder.REFUSED
    Image.fromarray(error.picture.repeat(4, axis=0).repeat(4, axis=1)).save(path)
    return Stopped(f"{error} {path} shows play, a demonstration, and in red where they differ.")
