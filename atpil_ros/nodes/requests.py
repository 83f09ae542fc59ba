"""Requests between our nodes, as JSON on topics: no standard service carries text both ways."""

import json
import time
from collections.abc import Callable
from itertools import product
from typing import Any
from uuid import uuid4

from std_msgs.msg import String

from atpil_ros.errors import AtpilError, Stopped
from atpil_ros.nodes import graph, messages
from atpil_ros.nodes.base import AtpilNode

LEASE = 25.0
"""Seconds for which the middleware may go on listing a node that was killed."""


class Restarted(Exception):
    """Another node has started afresh, and knows nothing of what it was asked before."""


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
            raise Stopped(
                f"waited {seconds:g} s for {awaited}. Check that it runs in namespace "
                f"{node.get_namespace()} on this ROS_DOMAIN_ID, or raise the 'timeout' setting."
            )
        node.spin()


class Asker:
    """Asks one other node, one request at a time. Any spin may raise `Restarted`."""

    def __init__(self, node: AtpilNode, other: str):
        self._node, self._other = node, other
        self._token = ""
        self._lives: list[str] = []
        """Those of the other node's processes that have been heard, the present one last."""
        self._reply: dict[str, Any] = {}
        self._requests = node.advertise(String, f"{other}/requests", messages.LATCHED)
        node.subscribe(String, f"{other}/replies", self._receive, messages.LATCHED)

    def meet(self) -> None:
        """Wait for the other node, and for the middleware to forget any that it or we replace.

        Until then, frames would pile up for a reader that is no longer there.
        """
        node = self._node
        wait(node, lambda: self._lives, f"the {self._other} node")
        deadline = time.monotonic() + LEASE
        # Whoever is still alive answers a ping, and so gives itself away.
        while self.ask(ping=True)["crowded"] or _is_crowded(node):
            if time.monotonic() > deadline:
                raise self._two_graphs()
            time.sleep(0.05)

    def ask(self, **request: Any) -> dict[str, Any]:
        self.send(**request)
        return self.reply()

    def send(self, **request: Any) -> None:
        self._token = uuid4().hex
        header = {"id": self._token, "life": self._lives[-1]}
        self._requests.publish(String(data=json.dumps(header | request)))

    def reply(self, awaited: str = "", patient: bool = False) -> dict[str, Any]:
        """Wait for the reply: if `patient`, for as long as the other node is there."""
        wait(
            self._node,
            lambda: self._reply.get("id") == self._token,
            awaited or f"the {self._other} node",
            lambda: patient and self._requests.get_subscription_count(),
        )
        if "error" in self._reply:
            raise AtpilError(self._reply["error"])
        return self._reply

    def _receive(self, message: String) -> None:
        self._reply = json.loads(message.data)
        life = self._reply["life"]
        if life in self._lives[:-1]:
            raise self._two_graphs()
        if life not in self._lives:
            self._lives.append(life)
            if len(self._lives) > 1:
                raise Restarted(f"the {self._other} node has started again")

    def _two_graphs(self) -> AtpilError:
        return Stopped(
            f"two graphs share the namespace {self._node.get_namespace()}, and would mix "
            "their frames. Give each its own 'namespace' setting."
        )


class Answerer:
    """Hands each request to `serve`. The reply may follow at any later time."""

    def __init__(self, node: AtpilNode, serve: Callable[[dict[str, Any]], None]):
        self._node, self._serve = node, serve
        self._token, self._life = "", uuid4().hex
        self._replies = node.advertise(String, "~/replies", messages.LATCHED)
        node.subscribe(String, "~/requests", self._receive, messages.LATCHED)
        self.reply()

    def reply(self, **values: Any) -> None:
        header = {"id": self._token, "life": self._life}
        self._replies.publish(String(data=json.dumps(header | values)))

    def _receive(self, message: String) -> None:
        request = json.loads(message.data)
        if request["life"] != self._life:
            self.reply()
            return
        self._token = request["id"]
        if "ping" in request:
            self.reply(crowded=_is_crowded(self._node))
            return
        try:
            self._serve(request)
        except AtpilError as error:
            self.reply(error=str(error))


def _is_crowded(node: AtpilNode) -> bool:
    """Say whether this node knows of two learners, two selectors or two worlds."""
    ends = product((graph.WORLD, graph.SELECTOR), ("requests", "replies"))
    return any(node.count_publishers(f"{name}/{end}") > 1 for name, end in ends)
