"""Finds the task's objects in the cameras' frames, for a deployed policy."""

import time
from functools import partial
from typing import Any, ClassVar

import numpy as np
import torch
from geometry_msgs.msg import Point, PointStamped

from atpil_ros.bags.messages import CAMERA_TYPES
from atpil_ros.footage.frames import FrameReader
from atpil_ros.footage.take import stamp_of
from atpil_ros.nodes import graph, messages
from atpil_ros.nodes.base import AtpilNode
from atpil_ros.nodes.following import DISCOVERY_SECONDS, LOOK_SECONDS, Follower
from atpil_ros.robot.looking import Sightings
from atpil_ros.runs.deployment import RUN, deployed_run, lookouts
from atpil_ros.runs.encoders import load_encoder


class LookoutNode(AtpilNode):
    """Falls silent when a coordinate has no camera left, which stops the policy's gate."""

    own_parameters: ClassVar = RUN

    def __init__(self) -> None:
        super().__init__(graph.LOOKOUT)
        torch.set_num_threads(1)
        task, settings = self.task, self.settings
        run = deployed_run(self.get_parameter("run").value, settings)
        self._sees = lookouts(run, task, settings)
        self._sightings = {i: Sightings() for seen in self._sees.values() for i in seen}
        self._last_frame = dict.fromkeys(self._sees, -np.inf)
        self._stamps = dict.fromkeys(self._sees, -1)
        self._places = {
            name: self.advertise(PointStamped, graph.object_topic(name), messages.RECENT)
            for name in task.fixed
        }
        self._encoders, self._readers, self._followers = {}, {}, {}
        for view in self._sees:
            camera = self.cameras[view]
            self._readers[view] = FrameReader(view, camera)
            self._readers[view].framing, self._encoders[view] = load_encoder(
                task, run.path / run.ENCODERS, view
            )
            topic = graph.camera_topic(view) if settings.simulate else camera.topic
            self._followers[view] = Follower(
                self, topic, CAMERA_TYPES, partial(self._take, view), reliability=camera.reliability
            )
        self._began = time.monotonic()
        self.create_timer(LOOK_SECONDS, self._look)

    def _take(self, view: str, message: Any, received: int) -> None:
        stamp, max_age = stamp_of(message.header), self.settings.robot.max_object_age
        # A camera that has hung may repeat its last frame, and one that has queued up is old.
        if (stamp and stamp == self._stamps[view]) or time.time_ns() - received > max_age * 1e9:
            return
        self._stamps[view] = stamp
        if (frame := self._readers[view].read(message)) is None:
            return
        encoder = self._encoders[view]
        if not encoder.foreground.is_same_scene(frame[None]):
            self._warn(f"camera '{view}' does not show the scene that it showed in play.")
            return
        self._last_frame[view] = time.monotonic()
        (found,), (error,) = encoder.sight(frame[None])
        for index in self._sees[view]:
            self._sightings[index].add(found[index], error[index])
        if {i for view in self._fresh() for i in self._sees[view]} == self._sightings.keys():
            self._publish()

    def _publish(self) -> None:
        values = [self._sightings[index].value for index in sorted(self._sightings)]
        header = messages.header(self.get_clock().now().nanoseconds)
        for name, publisher in self._places.items():
            point = Point(**{axis: values.pop(0) for axis in "xyz"[: len(self.task.fixed[name])]})
            publisher.publish(PointStamped(header=header, point=point))

    def _fresh(self) -> list[str]:
        oldest = time.monotonic() - self.settings.robot.max_object_age
        return [view for view, last in self._last_frame.items() if last > oldest]

    def _look(self) -> None:
        for follower in self._followers.values():
            follower.look()
        if not (silent := [view for view in self._sees if view not in self._fresh()]):
            self.report("looking")
        elif time.monotonic() > self._began + DISCOVERY_SECONDS * 3:
            cause = self._followers[silent[0]].explain_silence()
            self._warn(f"camera '{silent[0]}' gives no usable frame. {cause}")

    def _warn(self, message: str) -> None:
        self.report(message, ok=False)
        self.get_logger().warning(message, throttle_duration_sec=5)
