"""The services with which a person marks episodes."""

from functools import partial

from std_msgs.msg import Header, String
from std_srvs.srv import Trigger

from atpil_ros.nodes import graph, messages
from atpil_ros.nodes.base import AtpilNode


class Buttons:
    """`~/start`, `~/save` and `~/discard`. They refuse whenever an episode would be lost."""

    def __init__(self, node: AtpilNode):
        self._node = node
        self._markers = node.advertise(Header, graph.MARKS, messages.RECENT)
        self._expecting = node.advertise(String, graph.EXPECTING, messages.LATCHED)
        self._kind, self._running = "", False
        for button in ("start", "save", "discard"):
            node.create_service(Trigger, f"~/{button}", partial(self._press, button))

    def expect(self, kind: str, cameras: str) -> None:
        """Allow one episode of this kind, and say so."""
        self._kind = kind
        self._expecting.publish(String(data=f"{kind} {self._node.get_fully_qualified_name()}"))
        self._node.get_logger().info(
            f"ready for a {kind} episode through {cameras}: call "
            f"{self._node.get_fully_qualified_name()}/start, and then save or discard"
        )

    def withdraw(self) -> None:
        if self._running:
            self._mark("discard")
        self._expecting.publish(String())
        self._kind, self._running = "", False

    def _press(
        self, button: str, _request: Trigger.Request, reply: Trigger.Response
    ) -> Trigger.Response:
        if not self._kind:
            reply.message = "nothing is being recorded just now; wait for 'ready' in the log"
        elif self._running == (button == "start"):
            reply.message = "an episode is running" if self._running else "no episode is running"
        else:
            self._mark("end" if button == "save" else button)
            reply.success, reply.message = True, self._kind
            self._running = button == "start"
            if button == "save":
                self.withdraw()
        return reply

    def _mark(self, boundary: str) -> None:
        now = self._node.get_clock().now().nanoseconds
        self._markers.publish(messages.header(now, f"{self._kind}/{boundary}"))
