"""The learner: the learning loop, with the rest of the graph as its rig and its strategy."""

from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import ClassVar

from atpil_ros.errors import Stopped
from atpil_ros.footage.take import KINDS
from atpil_ros.learning.interfaces import Rig
from atpil_ros.nodes import graph
from atpil_ros.nodes.base import AtpilNode
from atpil_ros.nodes.remote_selector import RemoteSelector
from atpil_ros.nodes.requests import Restarted
from atpil_ros.nodes.world_rig import WorldRig
from atpil_ros.rigs.cameras import origin, origins
from atpil_ros.rigs.mixed import MixedRig
from atpil_ros.runs.folder import RunFolder, new_run_path
from atpil_ros.runs.training import Training, check_method

MOST_RESTARTS = 5
"""In a row with nothing gained, after which a node is taken to be crashing on its input."""


class LearnerNode(AtpilNode):
    own_parameters: ClassVar = {
        "out": "A new folder for the run.",
        "resume": "In place of that, the folder of a run to go on with.",
    }

    def __init__(self) -> None:
        super().__init__(graph.LEARNER)
        check_method(self.task, self.settings)
        self._resumed = self.get_parameter("resume").value
        out = self._resumed or new_run_path(self.settings, self.get_parameter("out").value)
        self._folder = RunFolder(Path(out))

    def run(self) -> RunFolder:
        """Train to the end. The executor spins whenever the loop waits for the graph."""
        settings, selector = self.settings, RemoteSelector(self)
        rigs: dict[str, Rig] = {}
        links: list[Callable[[], None]] = [selector.connect]
        if graph.WORLD in graph.node_names(settings):
            rigs["simulated"] = rigs["bags"] = world = WorldRig(self, selector)
            links = [world.meet, *links, world.connect]
        if "live" in origins(settings):
            # Imported here because rosbags and OpenCV are slow to load.
            from atpil_ros.nodes.live_rig import LiveRig

            rigs["live"] = LiveRig(self, selector)
        rig = MixedRig(self.cameras, {kind: rigs[origin(settings, kind)] for kind in KINDS})
        self.get_logger().info(f"in {self.get_namespace()}, with cameras {', '.join(rig.views)}")

        def attempt() -> None:
            for connect in links:
                connect()
            self.report("training")
            Training(self.task, settings, self.cameras, rig, selector, self._folder).run()

        if not (self._resumed and self._folder.finished):
            with self._folder.writing(settings, resume=bool(self._resumed)):
                self._until_done(attempt)
        return self._folder

    def _until_done(self, attempt: Callable[[], None]) -> None:
        """Heal as a resume does: from the last checkpoint, with the episodes that are on disk."""
        fruitless: Counter[object] = Counter()
        while True:
            try:
                return attempt()
            except Restarted as event:
                fruitless[progress := self._folder.progress()] += 1
                if fruitless[progress] == MOST_RESTARTS:
                    raise Stopped(f"{event}, {MOST_RESTARTS} times at the same place.") from None
                self.get_logger().warning(f"{event}. Going on from the last whole episode.")
                self.report(str(event), ok=False)
