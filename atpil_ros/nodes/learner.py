"""The learner: the learning loop, with the rest of the graph as its rig and its strategy."""

from typing import ClassVar

from atpil_ros.nodes import graph
from atpil_ros.nodes.base import AtpilNode
from atpil_ros.nodes.remote import RemoteRig, RemoteSelector
from atpil_ros.runs.folder import RunFolder, new_run_path
from atpil_ros.runs.training import train


class LearnerNode(AtpilNode):
    own_parameters: ClassVar = {"out": "A new folder for the run."}

    def __init__(self) -> None:
        super().__init__(graph.LEARNER)
        self._folder = RunFolder(new_run_path(self.settings, self.get_parameter("out").value))
        self._selector = RemoteSelector(self)
        self._rig = RemoteRig(self, self._selector)

    def run(self) -> RunFolder:
        """Train to the end. The executor spins whenever the loop waits for the graph."""
        self._rig.connect()
        self.get_logger().info(f"connected in {self.get_namespace()}: {', '.join(self.views)}")
        train(self.task, self.settings, self._rig, self._selector, self._folder)
        return self._folder
