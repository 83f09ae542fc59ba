"""Which cameras a run has, and where its play and its demonstrations come from."""

import re
from collections import Counter
from typing import Literal

from atpil_ros.errors import AtpilError, not_one_of
from atpil_ros.footage.take import KINDS, Kind
from atpil_ros.settings import Settings
from atpil_ros.settings.rig import Camera
from atpil_ros.tasks.task import Task

STATIC = "blank_static"


def bags_of(settings: Settings, kind: Kind) -> str:
    return settings.demos if kind == "demonstration" else settings.play


def origin(settings: Settings, kind: Kind) -> Literal["bags", "simulated", "live"]:
    if bags_of(settings, kind):
        return "bags"
    return "simulated" if settings.simulate else "live"


def origins(settings: Settings) -> set[str]:
    return {origin(settings, kind) for kind in KINDS}


def rig_cameras(task: Task, settings: Settings) -> dict[str, Camera]:
    """Return the config's cameras, or else the bags', or else the scenario's, all checked."""
    sources = origins(settings)
    cameras = dict(sorted(settings.cameras.items()))
    if "bags" in sources:
        # Imported here because rosbags and OpenCV are slow to load.
        from atpil_ros.rigs.bag_topics import recorded_cameras

        paths = [bags_of(settings, kind) for kind in KINDS]
        names = recorded_cameras([path for path in paths if path], cameras)
        simulated = _scenario(task, settings) if "simulated" in sources else {}
        cameras = cameras or {name: simulated.get(name, Camera()) for name in names}
    cameras = cameras or _scenario(task, settings)
    for name, camera in cameras.items():
        if fault := _fault(task, camera, sources):
            raise AtpilError(f"camera '{name}': {fault}")
    for name in settings.objects:
        if name not in task.fixed:
            raise AtpilError(not_one_of("object", name, task.fixed))
    if settings.faults.static and sources == {"simulated"}:
        cameras[STATIC] = Camera(perspective=task.perspectives[-1])
    return cameras


def check_expert(task: Task) -> None:
    if not task.has_expert:
        raise AtpilError(
            "the task has no expert to film. Set 'expert' to a module:function or an ONNX file, "
            "or 'demos' to bags."
        )


def topic_name(text: str) -> str:
    """Return the nearest name that can be part of a topic."""
    name = "_".join(re.findall("[A-Za-z0-9]+", text))
    return name if name[:1].isalpha() else f"camera_{name}".rstrip("_")


def _scenario(task: Task, settings: Settings) -> dict[str, Camera]:
    """Return the task's own rig. Copies of a camera are numbered from 2."""
    if settings.scenario not in task.scenarios:
        raise AtpilError(f"this task has no scenario '{settings.scenario}'. Name its 'cameras'.")
    return {
        topic_name(perspective) + (f"_{copy + 1}" if copy else ""): Camera(perspective=perspective)
        for perspective, count in Counter(task.scenarios[settings.scenario]).items()
        for copy in range(count)
    }


def _fault(task: Task, camera: Camera, sources: set[str]) -> str | None:
    if "live" in sources and not camera.topic:
        return "it has no topic to read live. Name each camera's topic under 'cameras'."
    if camera.encoding:
        from atpil_ros.cameras.decoding import ENCODINGS

        if camera.encoding not in ENCODINGS:
            return not_one_of("encoding", camera.encoding, ENCODINGS)
    if "simulated" not in sources:
        return None
    if not (camera.perspective or camera.pose):
        return (
            "the simulated world has no such camera. Give it a perspective or a pose or, for a "
            "real camera, give bags of both play and demonstrations, or set 'simulate' to false."
        )
    if camera.perspective and (camera.pose or camera.lookat or camera.fovy):
        return "it has a perspective, and so takes no pose, lookat or fovy."
    try:
        task.viewpoint(camera)
    except AtpilError as error:
        return str(error)
    unknown = [part for part in camera.hide if part not in task.parts]
    return not_one_of("part", unknown[0], task.parts) if unknown else None
