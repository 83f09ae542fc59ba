"""The settings with which a run's policy is put on a robot."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from atpil_ros.config import anchored, flatten, make_settings, read_config
from atpil_ros.errors import AtpilError
from atpil_ros.learning.grounded.view_model import REVEALED
from atpil_ros.rigs.cameras import rig_cameras
from atpil_ros.robot.limits import Limits
from atpil_ros.runs.folder import RunFolder
from atpil_ros.settings import Settings
from atpil_ros.tasks import task_of
from atpil_ros.tasks.task import Task

RUN = {"run": "The folder of the run whose policy is deployed."}
FROM_THE_RUN = {
    "task",
    "model",
    "expert",
    "horizon",
    "mismatch",
    "scenario",
    "cameras",
    "whole_pixels",
    "faults",
    "seed",
}
"""Never `robot`: only the user's own config can aim a policy at a real one."""
EPISODES = 20


def deployment_settings(
    run: RunFolder, config: str, overrides: Mapping[str, Any], trusted: Collection[str] = ()
) -> Settings:
    """Lay the user's config and overrides over the run's task and cameras, and check them all."""
    given = (read_config(config) if config else {}) | anchored(overrides)
    kept = flatten(run.task_settings(trusted, given).model_dump(include=FROM_THE_RUN))
    if any(key.startswith("cameras.") for key in given):
        kept = {key: value for key, value in kept.items() if not key.startswith("cameras.")}
    real = bool(given.get("robot.command_topic"))
    if not real and given.get("simulate") is False:
        raise AtpilError("simulate is false, but robot.command_topic names no robot to command.")
    whatever_is_given = {"simulate": not real, "demos": "", "play": ""}
    settings = make_settings(kept | {"eval_episodes": EPISODES} | given | whatever_is_given)
    deployed_run(str(run.path), settings)
    task = task_of(settings)
    Limits.of(task, settings.robot)
    if settings.robot.look:
        lookouts(run, task, settings)
    return settings


def deployed_run(path: str, settings: Settings) -> RunFolder:
    run = RunFolder(Path(path).expanduser())
    # Its file may have moved, as to the robot's own computer.
    if Path(learnt := run.settings().task).name != Path(settings.task).name:
        raise AtpilError(f"{run.path} learnt the task '{learnt}', not '{settings.task}'.")
    return run


def lookouts(run: RunFolder, task: Task, settings: Settings) -> dict[str, list[int]]:
    """Return the run's cameras that reveal an object, by name, and which landmarks each does."""
    names = task.landmark_names
    wanted = range(task.moving_landmarks, len(names))
    sees = {
        view: seen
        for view, explained in run.summary()["revealed"].items()
        if (seen := [i for i in wanted if explained.get(names[i], 0) >= REVEALED])
    }
    if unseen := [names[i] for i in wanted if not any(i in seen for seen in sees.values())]:
        raise AtpilError(
            f"{run.path} has no encoder that reveals {', '.join(unseen)}: robot.look needs one."
        )
    if missing := sees.keys() - rig_cameras(task, settings).keys():
        raise AtpilError(f"the run looks through camera '{min(missing)}', which 'cameras' lacks.")
    return sees
