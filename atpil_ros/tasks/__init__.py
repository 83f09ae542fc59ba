"""Batched physics, observations and experts. Importing this registers the Gymnasium ids."""

import pkgutil
from typing import Any

import gymnasium

from atpil_ros.errors import AtpilError
from atpil_ros.plugins import load_class
from atpil_ros.settings import TASKS, Settings
from atpil_ros.settings.section import is_gymnasium_id
from atpil_ros.tasks.checks import check_lengths, check_task
from atpil_ros.tasks.experts import load_expert
from atpil_ros.tasks.task import Task


def make_task(name: str, *arguments: Any) -> Task:
    """Build a task, importing its simulator only now."""
    if name in TASKS:
        kind = pkgutil.resolve_name(f"{__name__}.{name}:{name.title()}")
    elif is_gymnasium_id(name):
        kind, arguments = pkgutil.resolve_name(f"{__name__}.by_id:GymnasiumTask"), (name,)
    else:
        kind = load_class(name, Task)
    task: Task = kind(*arguments)
    return task


def task_of(settings: Settings) -> Task:
    name = settings.task
    if settings.model and (name == "point" or is_gymnasium_id(name)):
        raise AtpilError(f"the task '{name}' takes no 'model'. Name your own task under 'task'.")
    argument = settings.whole_pixels if name == "point" else settings.model
    task = make_task(name, argument) if argument else make_task(name)
    if settings.expert:
        task.expert = load_expert(settings.expert, task)  # type: ignore[method-assign, assignment]
    check_lengths(task, settings.horizon)
    if settings.expert or settings.model or name not in TASKS:
        check_task(task)
    task.horizon = settings.horizon or task.horizon
    return task


for _name in TASKS:
    gymnasium.register(
        f"atpil/{_name.title()}-v0", f"{__name__}.env:TaskEnv", kwargs={"task": _name}
    )
