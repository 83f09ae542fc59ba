"""Requests between our nodes, as JSON on topics: no standard service carries text both ways."""

import json
import time
from collections.abc import Callable
from typing import Any
from uuid import uuid4

from std_msgs.msg import String

from atpil_ros.errors import AtpilError
from atpil_ros.nodes import messages
from atpil_ros.nodes.base import AtpilNode


def wait(
    node: AtpilNode,
    done: Callable[[], object],
    awaited: str,
    busy: Callable[[], object] = lambda: False,
) -> None:
    """Spin until something is done. The timeout does not run while its maker is `busy`."""
    seconds = node.settings.timeout
    deadline = time.monotonic() + seconds
    while not done():
        if busy():
            deadline = time.monotonic() + seconds
        if time.monotonic() > deadline:
            raise AtpilError(
                f"waited {seconds:g} s for {awaited}. Check that it runs in namespace "
                f"{node.get_namespace()} on this ROS_DOMAIN_ID, or raise the 'timeout' setting."
            )
        node.spin()


class Asker:
    """Asks one other node, one request at a time."""

    def __init__(self, node: AtpilNode, other: str):
        self._node, self._other = node, other
        self._token = ""
        self._reply: dict[str, Any] = {}
        self._requests = node.advertise(String, f"{other}/requests", messages.LATCHED)
        node.subscribe(String, f"{other}/replies", self._receive, messages.LATCHED)

    def ask(self, **request: Any) -> dict[str, Any]:
        self.send(**request)
        return self.reply()

    def send(self, **request: Any) -> None:
        if self._node.count_publishers(f"{self._other}/replies") > 1:
            raise AtpilError(
                f"two graphs share the namespace {self._node.get_namespace()}, and would mix "
                "their frames. Give each its own 'namespace' setting."
            )
        self._token = uuid4().hex
        self._requests.publish(String(data=json.dumps({"id": self._token, **request})))

    def reply(self, awaited: str = "", patient: bool = False) -> dict[str, Any]:
        """Wait for the reply: if `patient`, for as long as the other node is there."""
        wait(
            self._node,
            lambda: self._reply.get("id") == self._token,
            awaited or f"the {self._other} node",
            lambda: patient and self._requests.get_subscription_count(),
        )
        return self._reply

    def _receive(self, message: String) -> None:
        self._reply = json.loads(message.data)


class Answerer:
    """Hands each request to `serve`. The reply may follow at any later time."""

    def __init__(self, node: AtpilNode, serve: Callable[[dict[str, Any]], None]):
        self._serve, self._token = serve, ""
        self._replies = node.advertise(String, "~/replies", messages.LATCHED)
        node.subscribe(String, "~/requests", self._receive, messages.LATCHED)

    def reply(self, **values: Any) -> None:
        self._replies.publish(String(data=json.dumps({"id": self._token, **values})))

    def _receive(self, message: String) -> None:
        request = json.loads(message.data)
        self._token = request["id"]
        self._serve(request)
