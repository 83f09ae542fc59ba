"""Batched physics, observations and experts. Importing this registers the Gymnasium ids."""

from importlib import import_module

import gymnasium

from atpil_ros.tasks.task import Task

TASKS = {"point": "Point", "reacher": "Reacher"}


def make_task(name: str) -> Task:
    """Build a task, importing its simulator only now."""
    task: Task = getattr(import_module(f"{__name__}.{name}"), TASKS[name])()
    return task


for _name, _title in TASKS.items():
    gymnasium.register(f"atpil/{_title}-v0", f"{__name__}.env:TaskEnv", kwargs={"task": _name})
