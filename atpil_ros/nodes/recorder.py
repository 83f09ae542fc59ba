"""Writes a live rig's topics into a bag, as they are."""

import shutil
import time
from functools import partial
from pathlib import Path
from typing import Any

from atpil_ros.bags import messages
from atpil_ros.bags.writing import BagWriter
from atpil_ros.errors import AtpilError
from atpil_ros.footage.matching import HOLD
from atpil_ros.nodes import graph
from atpil_ros.nodes.base import AtpilNode
from atpil_ros.nodes.buttons import Buttons
from atpil_ros.nodes.following import LOOK_SECONDS, Follower
from atpil_ros.robot.playing import homing_steps


class RecorderNode(AtpilNode):
    """Episodes are marked with its services, or by anyone else on the markers' topic."""

    def __init__(self, kind: str):
        super().__init__("recorder")
        self._kind, self._buttons = kind, Buttons(self)
        self._followers: dict[str, Follower] = {}
        self._markers = graph.MARKS, self.settings.episodes_topic
        self._marked = self._running = False
        self.saved = 0

    def record(self, count: int, path: Path) -> None:
        """Return once so many episodes are saved."""
        with BagWriter(path) as bag:
            self._follow_all(bag)
            while (before := self.saved) < count:
                if cause := self._silence():
                    break
                self._buttons.expect(self._kind, ", ".join(self.cameras))
                while self.saved == before:
                    self.spin()
            # The last frames are still on their way.
            deadline = time.time_ns() + HOLD
            while time.time_ns() < deadline:
                self.spin()
        if self.saved < count:
            if self._marked:
                raise AtpilError(f"{cause} {path} has the {self.saved} episodes so far.")
            shutil.rmtree(path)
            raise AtpilError(cause)
        if self._kind == "play" and graph.players(self.settings):
            # The player ends with us, and is still on its way home.
            time.sleep(homing_steps(self.task) * self.task.period)

    def _follow_all(self, bag: BagWriter) -> None:
        settings = self.settings

        def follow(topic: str, *types: str, **options: Any) -> None:
            write = partial(self._write, bag, topic)
            self._followers[topic] = Follower(self, topic, types, write, raw=True, **options)

        for topic in self._markers:
            follow(topic, messages.HEADER)
        for camera in self.cameras.values():
            follow(camera.topic, *messages.CAMERA_TYPES, reliability=camera.reliability)
        # A demonstration's bag gets no joint states: they would be the expert's.
        if self._kind == "play":
            follow(settings.joint_states_topic, messages.JOINT_STATE)
            follow(settings.play_commands, messages.COMMAND, optional=True)
            for topic in settings.objects.values():
                follow(topic, *messages.PLACE_TYPES, latched=True)
        self.create_timer(LOOK_SECONDS, self._look)

    def _look(self) -> None:
        for follower in self._followers.values():
            follower.look()

    def _silence(self) -> str:
        """Wait for news on each topic that runs by itself, so that nobody performs for a dead one.

        Return why one has none in time, if so. An object's place need be given only once.
        """
        settings, deadline = self.settings, time.monotonic() + self.settings.timeout
        had = {
            follower: 0 if topic in settings.objects.values() else follower.received
            for topic, follower in self._followers.items()
            if topic not in (*self._markers, settings.play_commands)
        }
        while silent := [follower for follower in had if follower.received == had[follower]]:
            if time.monotonic() > deadline:
                return silent[0].explain_silence()
            self.spin()
        return ""

    def _write(self, bag: BagWriter, topic: str, raw: bytes, received: int) -> None:
        name = self.settings.episodes_topic if topic in self._markers else topic
        bag.write(f"/{name.lstrip('/')}", received, (self._followers[topic].type, raw))
        if topic in self._markers:
            self._marked = True
            boundary = messages.deserialize(messages.HEADER, raw).frame_id
            self.saved += self._running and boundary == f"{self._kind}/end"
            self._running = boundary == f"{self._kind}/start"
