"""Episodes of a real robot, as the learner sees them. It only listens, and commands nothing."""

import logging
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing
from functools import partial
from typing import Any

from sensor_msgs.msg import Image
from std_msgs.msg import Header

from atpil_ros.bags.messages import HEADER, IMAGE, JOINT_STATE, PLACE_TYPES
from atpil_ros.errors import AtpilError, warn_once
from atpil_ros.footage.assembly import Assembler
from atpil_ros.footage.framing import Framing
from atpil_ros.footage.matching import Sample
from atpil_ros.footage.take import Kind, Take, stamp_of
from atpil_ros.nodes import graph, messages
from atpil_ros.nodes.base import AtpilNode
from atpil_ros.nodes.following import LOOK_SECONDS, Follower
from atpil_ros.nodes.remote_selector import RemoteSelector
from atpil_ros.tasks.task import Actor


class LiveRig:
    """Waits for episodes for as long as the cameras run, since people take their time."""

    def __init__(self, node: AtpilNode, selector: RemoteSelector):
        self._node, self._selector = node, selector
        self._last_frame: dict[str, float] = {}
        self._had: set[str] = set()
        self.views = list(node.cameras)

    def record(
        self, kind: Kind, framings: Mapping[str, Framing], count: int, actor: Actor | None = None
    ) -> Iterator[Take]:
        node, wanted = self._node, "play" if kind == "preview" else kind
        assembler = Assembler(node.task, wanted, node.settings.clock, framings)
        self._last_frame = dict.fromkeys(framings, time.monotonic())
        with ExitStack() as stack:
            followers = [stack.enter_context(closing(f)) for f in self._follow(assembler, wanted)]
            stack.enter_context(self._selector.feeds(kind, framings, live=True))
            expected, looked = -1, 0.0
            while count > 0:
                if time.monotonic() > looked + LOOK_SECONDS:
                    looked = time.monotonic()
                    self._look(followers, wanted)
                    if looked > min(self._last_frame.values()) + node.settings.timeout:
                        self._give_up(wanted)
                        return
                # A person may start only once the markers have somewhere to go.
                if expected < assembler.episodes and followers[0].type:
                    expected = assembler.episodes
                    self._selector.expect(wanted)
                node.spin()
                for take in list(assembler.ready(time.time_ns()))[:count]:
                    self._had.add(wanted)
                    count -= 1
                    yield take

    def _follow(self, assembler: Assembler, kind: str) -> list[Follower]:
        node, settings = self._node, self._node.settings

        def mark(marker: Header, received: int) -> None:
            assembler.mark(marker.frame_id, Sample(received, stamp_of(marker)))

        def add_frame(image: Image, received: int) -> None:
            view, load = image.header.frame_id, partial(messages.from_image, image)
            if view in self._last_frame:
                self._last_frame[view] = time.monotonic()
                assembler.add_frame(view, Sample(received, stamp_of(image.header), load))

        def place(name: str, message: Any, _received: int) -> None:
            assembler.joints.place(name, message)

        followers = [
            Follower(node, settings.episodes_topic, [HEADER], mark),
            Follower(node, graph.FEED, [IMAGE], add_frame),
        ]
        # A person may drive the robot as the expert, and its joints are then the expert's states.
        if kind == "play":
            followers.append(
                Follower(node, settings.joint_states_topic, [JOINT_STATE], assembler.add_joints)
            )
            followers += [
                Follower(node, topic, PLACE_TYPES, partial(place, name), latched=True)
                for name, topic in settings.objects.items()
            ]
        return followers

    def _look(self, followers: list[Follower], kind: str) -> None:
        for follower in followers:
            follower.look()
        topic = self._node.settings.joint_states_topic
        if kind == "play" and self._node.count_publishers(topic) > 1:
            warn_once(f"{topic} has several publishers. Each joint must come from only one.")

    def _give_up(self, kind: str) -> None:
        """A camera has stopped, or a playback has ended. What came before is not thrown away."""
        cause = self._selector.explain_silence()
        if kind not in self._had:
            topic = self._node.settings.episodes_topic
            raise AtpilError(f"{cause} No whole {kind} episode was marked on {topic} before that.")
        logging.getLogger("atpil").warning(f"{cause} Going on with the {kind} episodes so far.")
