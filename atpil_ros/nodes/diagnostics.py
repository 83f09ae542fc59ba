"""A node's status on `/diagnostics`."""

import threading

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rclpy.event_handler import PublisherEventCallbacks
from rclpy.node import Node

PERIOD = 1.0


class Diagnostics:
    """Publishes from a thread, since the learner does not spin while it computes."""

    def __init__(self, node: Node):
        self._node = node
        events = PublisherEventCallbacks(use_default_callbacks=False)
        self._publisher = node.create_publisher(
            DiagnosticArray, "/diagnostics", 10, event_callbacks=events
        )
        self._status = "started", True
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._beat, daemon=True)
        self._thread.start()

    def report(self, message: str, ok: bool = True) -> None:
        """Set the status. A change to or from trouble is published at once."""
        before, self._status = self._status, (message, ok)
        if self._status != before and not (ok and before[1]):
            self._publish()

    def close(self) -> None:
        self._closed.set()
        self._thread.join()

    def _beat(self) -> None:
        while not self._closed.wait(PERIOD) and self._node.context.ok():
            self._publish()

    def _publish(self) -> None:
        message, ok = self._status
        status = DiagnosticStatus(
            level=DiagnosticStatus.OK if ok else DiagnosticStatus.WARN,
            name=self._node.get_fully_qualified_name(),
            message=message,
            hardware_id="atpil_ros",
        )
        array = DiagnosticArray(status=[status])
        array.header.stamp = self._node.get_clock().now().to_msg()
        self._publisher.publish(array)
