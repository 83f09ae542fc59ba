"""The rig of `--direct`, and of the world node: bags where they are given, else simulation."""

from collections.abc import Mapping

from atpil_ros.footage.take import KINDS, Kind
from atpil_ros.learning.interfaces import Rig
from atpil_ros.rigs.cameras import bags_of
from atpil_ros.rigs.mixed import MixedRig
from atpil_ros.rigs.simulated import SimulatedRig
from atpil_ros.settings import Settings
from atpil_ros.settings.rig import Camera
from atpil_ros.tasks.task import Task


class DirectRig(MixedRig):
    def __init__(self, task: Task, settings: Settings, cameras: Mapping[str, Camera]):
        self.simulated = SimulatedRig(task, settings, cameras)
        sources: dict[Kind, Rig] = dict.fromkeys(KINDS, self.simulated)
        for kind in KINDS:
            if path := bags_of(settings, kind):
                # Imported here because rosbags and OpenCV are slow to load.
                from atpil_ros.rigs.recorded import RecordedRig

                sources[kind] = RecordedRig(task, settings, cameras, kind, path)
        super().__init__(cameras, sources)
