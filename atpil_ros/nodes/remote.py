"""The selector and the world, as the learning loop sees them from across the graph."""

import json
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any
from uuid import uuid4

import numpy as np
from rclpy.client import Client
from sensor_msgs.msg import Image, JointState
from std_msgs.msg import Float64MultiArray, Header, String
from std_srvs.srv import Trigger

from atpil_ros.errors import AtpilError
from atpil_ros.learning.interfaces import Episodes, Feedback, Purpose
from atpil_ros.nodes import graph, messages
from atpil_ros.nodes.base import AtpilNode
from atpil_ros.tasks.task import Actor


def wait(node: AtpilNode, done: Callable[[], object], awaited: str) -> None:
    """Spin the node's executor, and any other node in it, until something is done."""
    executor, seconds = node.executor, node.settings.timeout
    assert executor is not None
    deadline = time.monotonic() + seconds
    while not done():
        if time.monotonic() > deadline:
            raise AtpilError(
                f"waited {seconds:g} s for {awaited}. Check that it runs in namespace "
                f"{node.get_namespace()} on this ROS_DOMAIN_ID, or raise the 'timeout' setting."
            )
        executor.spin_once(timeout_sec=0.05)


class RemoteSelector:
    """A `Strategy` that runs in the selector node, and the switch for that node's feeds."""

    def __init__(self, node: AtpilNode):
        self._node = node
        self._reply: dict[str, Any] = {}
        self._requests = node.advertise(String, graph.REQUESTS, messages.LATCHED)
        node.subscribe(String, graph.REPLIES, self._receive, messages.LATCHED)

    def connect(self) -> None:
        self._ask(open=[])

    def choose(self, purpose: Purpose) -> str:
        return str(self._ask(choose=purpose)["view"])

    def update(self, view: str, feedback: Feedback) -> None:
        matrix = None if feedback.information is None else feedback.information.tolist()
        self._ask(update=view, demonstrations=feedback.demonstrations, information=matrix)

    @contextmanager
    def feeds(self, views: Sequence[str]) -> Iterator[None]:
        topics = ", ".join(map(graph.camera_topic, views))
        self._ask(f"a first frame on each of {topics}", open=list(views))
        yield
        self._ask(open=[])

    def _ask(self, awaited: str = f"the {graph.SELECTOR} node", **request: Any) -> dict[str, Any]:
        token = uuid4().hex
        self._requests.publish(String(data=json.dumps({"id": token, **request})))
        wait(self._node, lambda: self._reply.get("id") == token, awaited)
        return self._reply

    def _receive(self, message: String) -> None:
        self._reply = json.loads(message.data)


class RemoteRig:
    """A `Rig` that gets its pixels from the selector, and matches them to episodes by stamp."""

    def __init__(self, node: AtpilNode, selector: RemoteSelector):
        self._node, self._selector, self._task = node, selector, node.task
        self.views: Sequence[str] = node.views
        self._frames: dict[tuple[str, int], np.ndarray] = {}
        self._states: dict[int, np.ndarray] = {}
        self._latest_start = -1
        self._commands = node.advertise(Float64MultiArray, graph.COMMANDS, messages.RECENT)
        self._demonstrate: Client = node.create_client(Trigger, graph.DEMONSTRATE)
        self._reset: Client = node.create_client(Trigger, graph.RESET)
        node.subscribe(Image, graph.FEED, self._take_frame, messages.LOSSLESS)
        node.subscribe(JointState, graph.JOINT_STATES, self._take_state, messages.RECENT)
        node.subscribe(Header, graph.EPISODES, self._take_boundary, messages.BOUNDARIES)

    def connect(self) -> None:
        """Wait until every link has been seen to work. Nothing that is sent later can be lost."""
        clients = self._demonstrate, self._reset
        wait(
            self._node,
            lambda: (
                self._states
                and self._commands.get_subscription_count()
                and all(client.service_is_ready() for client in clients)
            ),
            f"the {graph.WORLD} node",
        )
        self._selector.connect()
        with self._selector.feeds(self.views):
            wait(self._node, lambda: self._frames, f"a frame on {graph.FEED}")

    def watch(self, view: str, count: int) -> np.ndarray:
        with self._selector.feeds([view]):
            return np.stack(
                [self._collect(view, self._begin(self._demonstrate)) for _ in range(count)]
            )

    def film(self, actor: Actor, count: int, views: Sequence[str]) -> Episodes:
        states, actions, frames = [], [], []
        with self._selector.feeds(views):
            for episode in range(count):
                stamps = self._begin(self._reset)
                actions.append(self._drive(actor, slice(episode, episode + 1), stamps))
                states.append([self._state(stamp) for stamp in stamps])
                frames.append({view: self._collect(view, stamps) for view in views})
        by_view = {view: np.stack([episode[view] for episode in frames]) for view in views}
        return Episodes(np.array(states), np.array(actions), by_view)

    def _begin(self, client: Client) -> range:
        """Ask the world for an episode, and return the stamps that its frames will have."""
        node = self._node
        if node.count_publishers(graph.EPISODES) > 1 or node.count_publishers(graph.FEED) > 1:
            raise AtpilError(
                f"two graphs share the namespace {node.get_namespace()}, and would mix their "
                "frames. Give each its own 'namespace' setting."
            )
        self._frames.clear()
        self._states.clear()
        before = self._latest_start
        client.call_async(Trigger.Request())
        wait(node, lambda: self._latest_start != before, f"the {graph.WORLD} node")
        start, step = self._latest_start, messages.step_nanoseconds(self._task)
        return range(start, start + self._task.horizon * step + 1, step)

    def _drive(self, actor: Actor, episode: slice, stamps: range) -> list[np.ndarray]:
        actions = []
        for step, stamp in enumerate(stamps[:-1]):
            actions.append(actor(self._state(stamp)[None], episode, step)[0])
            self._commands.publish(Float64MultiArray(data=actions[-1].tolist()))
        return actions

    def _state(self, stamp: int) -> np.ndarray:
        wait(self._node, lambda: stamp in self._states, f"the {graph.WORLD} node's joints")
        return self._states[stamp]

    def _collect(self, view: str, stamps: range) -> np.ndarray:
        """Return the episode's frames: all of them, or an error."""
        for stamp in stamps:
            wait(
                self._node,
                partial(self._frames.__contains__, (view, stamp)),
                f"a frame of camera '{view}' ({graph.camera_topic(view)})",
            )
        return np.stack([self._frames[view, stamp] for stamp in stamps])

    def _take_frame(self, image: Image) -> None:
        key = image.header.frame_id, messages.stamp_of(image.header)
        self._frames[key] = messages.from_image(image)

    def _take_state(self, message: JointState) -> None:
        stamp = messages.stamp_of(message.header)
        self._states[stamp] = messages.from_joint_state(self._task, message)

    def _take_boundary(self, boundary: Header) -> None:
        if boundary.frame_id.endswith("/start"):
            self._latest_start = messages.stamp_of(boundary)
