"""The learner: the learning loop, with the rest of the graph as its rig and its strategy."""

from typing import ClassVar

from atpil_ros.learning.interfaces import Rig
from atpil_ros.nodes import graph
from atpil_ros.nodes.base import AtpilNode
from atpil_ros.nodes.remote_selector import RemoteSelector
from atpil_ros.nodes.world_rig import WorldRig
from atpil_ros.rigs.cameras import KINDS, origin, origins
from atpil_ros.rigs.mixed import MixedRig
from atpil_ros.runs.folder import RunFolder, new_run_path
from atpil_ros.runs.training import train


class LearnerNode(AtpilNode):
    own_parameters: ClassVar = {"out": "A new folder for the run."}

    def __init__(self) -> None:
        super().__init__(graph.LEARNER)
        self._folder = RunFolder(new_run_path(self.settings, self.get_parameter("out").value))

    def run(self) -> RunFolder:
        """Train to the end. The executor spins whenever the loop waits for the graph."""
        settings, selector = self.settings, RemoteSelector(self)
        rigs: dict[str, Rig] = {}
        if graph.WORLD in graph.node_names(settings):
            rigs["simulated"] = rigs["bags"] = world = WorldRig(self, selector)
            world.connect()
        if "live" in origins(settings):
            # Imported here because rosbags and OpenCV are slow to load.
            from atpil_ros.nodes.live_rig import LiveRig

            rigs["live"] = LiveRig(self, selector)
        rig = MixedRig(self.cameras, {kind: rigs[origin(settings, kind)] for kind in KINDS})
        self.get_logger().info(f"in {self.get_namespace()}, with cameras {', '.join(rig.views)}")
        train(self.task, settings, rig, selector, self._folder)
        return self._folder
