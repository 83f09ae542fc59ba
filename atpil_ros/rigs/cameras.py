"""Which cameras a run has, and where its play and its demonstrations come from."""

from collections import Counter
from typing import Literal

from atpil_ros.errors import AtpilError, not_one_of
from atpil_ros.footage.take import Kind
from atpil_ros.settings import Settings
from atpil_ros.settings.rig import Camera
from atpil_ros.tasks.task import Task

STATIC = "blank_static"
KINDS: tuple[Kind, ...] = ("play", "demonstration")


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
        simulated = _scenario(task, settings)
        cameras = cameras or {name: simulated.get(name, Camera()) for name in names}
    cameras = cameras or _scenario(task, settings)
    for name, camera in cameras.items():
        if fault := _fault(task, camera, sources):
            raise AtpilError(f"camera '{name}': {fault}")
    for name in settings.objects:
        if name not in task.fixed:
            raise AtpilError(not_one_of("object", name, task.fixed))
    if settings.faults.static and sources == {"simulated"}:
        cameras[STATIC] = Camera(perspective="blank")
    return cameras


def _scenario(task: Task, settings: Settings) -> dict[str, Camera]:
    """Return the paper's rig. Copies of a camera are numbered from 2."""
    return {
        perspective + (f"_{copy + 1}" if copy else ""): Camera(perspective=perspective)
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
    if not camera.perspective:
        return (
            "the simulated world has no such camera. Give it a perspective or, for a real camera, "
            "give bags of both play and demonstrations, or set 'simulate' to false."
        )
    if camera.perspective not in task.perspectives:
        return not_one_of("perspective", camera.perspective, task.perspectives)
    unknown = [part for part in camera.hide if part not in task.parts]
    return not_one_of("part", unknown[0], task.parts) if unknown else None
