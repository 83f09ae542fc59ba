"""The selector's subscriptions to real cameras."""

import time
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from sensor_msgs.msg import Image

from atpil_ros.bags.messages import CAMERA_TYPES
from atpil_ros.footage.frames import FrameReader
from atpil_ros.footage.framing import Framing
from atpil_ros.footage.take import stamp_of
from atpil_ros.nodes import messages
from atpil_ros.nodes.base import AtpilNode
from atpil_ros.nodes.buttons import Buttons
from atpil_ros.nodes.following import LOOK_SECONDS, Follower


class LiveFeeds:
    """Decodes and shrinks the open feeds, and lets a person start an episode once all deliver."""

    def __init__(self, node: AtpilNode, forward: Callable[[Image], None]):
        self._node, self._forward = node, forward
        self._readers = {name: FrameReader(name, camera) for name, camera in node.cameras.items()}
        self._followers: dict[str, Follower] = {}
        self._last_frame: dict[str, float] = {}
        self._opened, self._expected = 0.0, ""
        self._buttons = Buttons(node)
        node.create_timer(LOOK_SECONDS, self._look)

    def open(self, framings: Mapping[str, Framing]) -> None:
        self._buttons.withdraw()
        for follower in self._followers.values():
            follower.close()
        self._followers, self._last_frame = {}, {}
        self._opened, self._expected = time.monotonic(), ""
        for view, framing in framings.items():
            camera, take = self._node.cameras[view], partial(self._take, view)
            self._readers[view].framing = framing
            self._followers[view] = Follower(
                self._node, camera.topic, CAMERA_TYPES, take, reliability=camera.reliability
            )
        self._look()

    def expect(self, kind: str) -> None:
        self._expected = kind
        self._look()

    def give_up(self, view: str) -> None:
        self._followers.pop(view).close()
        self._last_frame.pop(view, None)

    def explain_silence(self, view: str) -> str:
        seconds = time.monotonic() - self._last_frame.get(view, self._opened)
        reader, follower = self._readers[view], self._followers[view]
        cause = follower.explain_silence()
        if reader.dropped >= follower.received > 0:
            cause = f"All on {follower.topic} were bad: {reader.last_fault}"
        return f"camera '{view}': no frame for {seconds:.0f} s. {cause}"

    def _look(self) -> None:
        for follower in self._followers.values():
            follower.look()
        if self._expected and self._last_frame.keys() == self._followers.keys():
            self._buttons.expect(self._expected, ", ".join(self._followers))
            self._expected = ""

    def _take(self, view: str, message: Any, _received: int) -> None:
        if (frame := self._readers[view].read(message)) is not None:
            self._last_frame[view] = time.monotonic()
            self._forward(messages.to_image(frame, stamp_of(message.header), view))
