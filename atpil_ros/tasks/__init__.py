"""Batched physics, observations and experts. Importing this registers the Gymnasium ids."""

from importlib import import_module
from typing import Any

import gymnasium

from atpil_ros.settings import Settings
from atpil_ros.tasks.task import Task

TASKS = {"point": "Point", "reacher": "Reacher"}


def make_task(name: str, **options: Any) -> Task:
    """Build a task, importing its simulator only now."""
    task: Task = getattr(import_module(f"{__name__}.{name}"), TASKS[name])(**options)
    return task


def task_of(settings: Settings) -> Task:
    if settings.task == "point":
        return make_task("point", whole_pixels=settings.whole_pixels)
    return make_task(settings.task)


for _name, _title in TASKS.items():
    gymnasium.register(f"atpil/{_title}-v0", f"{__name__}.env:TaskEnv", kwargs={"task": _name})
