"""What our nodes share: settings as ROS parameters, and links that are cheap to spin."""

from array import array
from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import cached_property
from typing import Any, ClassVar

from rcl_interfaces.msg import ParameterDescriptor
from rclpy.event_handler import PublisherEventCallbacks, SubscriptionEventCallbacks
from rclpy.node import Node
from rclpy.publisher import Publisher
from rclpy.qos import QoSProfile
from rclpy.subscription import Subscription

from atpil_ros.config import fields, flatten, make_settings
from atpil_ros.errors import AtpilError
from atpil_ros.nodes import graph
from atpil_ros.nodes.diagnostics import Diagnostics
from atpil_ros.rigs.cameras import rig_cameras
from atpil_ros.settings.rig import Camera
from atpil_ros.tasks import task_of

NOT_SETTINGS = (
    "use_sim_time",
    "start_type_description_service",
    "out",
    "resume",
    "pin",
    "run",
)
"""Parameters of ROS itself, and of single nodes."""


class AtpilNode(Node):
    """Checks its parameters as the CLI does, and shows every setting as a read-only parameter."""

    own_parameters: ClassVar[dict[str, str]] = {}
    """Text parameters of this node alone, with their descriptions."""

    def __init__(self, name: str):
        self.closing = ExitStack()
        """What must happen while the node can still publish."""
        super().__init__(name, automatically_declare_parameters_from_overrides=True)
        given = {
            key: list(parameter.value) if isinstance(parameter.value, array) else parameter.value
            for key, parameter in self.get_parameters_by_prefix("").items()
            if key not in NOT_SETTINGS
        }
        self.settings = make_settings(given)
        self.task = task_of(self.settings)

        descriptions = {key: field.description for key, field in fields()}
        for key, value in flatten(self.settings.model_dump()).items():
            self._declare(key, value, descriptions.get(key) or "", read_only=True)
        for key, description in self.own_parameters.items():
            value = self.get_parameter(key).value if self.has_parameter(key) else ""
            self._declare(key, str(value), description, read_only=False)

        self._diagnostics = self.closing.enter_context(closing(Diagnostics(self)))

    @cached_property
    def cameras(self) -> dict[str, Camera]:
        return rig_cameras(self.task, self.settings)

    def simulated_commands(self) -> str:
        """Return the simulated robot's topic. It needs no arming, so it must lead nowhere else."""
        own = self.resolve_topic_name(graph.COMMANDS, only_expand=True)
        if (remapped := self.resolve_topic_name(graph.COMMANDS)) != own:
            raise AtpilError(
                f"{own} is remapped to {remapped}, which would move a robot with no limits. "
                "For a real one, set robot.command_topic."
            )
        return own

    def report(self, message: str, ok: bool = True) -> None:
        self._diagnostics.report(message, ok)

    def destroy_node(self) -> None:
        self.closing.close()
        super().destroy_node()

    def run(self) -> Any:
        """Serve until interrupted."""
        while True:
            self.spin()

    def spin(self, seconds: float = 0.05) -> None:
        """Serve this node, and any other on its executor, for a moment."""
        assert self.executor is not None
        self.executor.spin_once(timeout_sec=seconds)

    def advertise(self, kind: Any, topic: str, qos: QoSProfile) -> Publisher:
        """Create a publisher without rclpy's default event handlers, which slow every spin."""
        events = PublisherEventCallbacks(use_default_callbacks=False)
        return self.create_publisher(kind, topic, qos, event_callbacks=events)

    def subscribe(
        self,
        kind: Any,
        topic: str,
        callback: Callable[[Any], None],
        qos: QoSProfile,
        raw: bool = False,
    ) -> Subscription:
        """Likewise, and take all waiting messages in one spin: it costs more than a frame does."""

        def drain(first: Any) -> None:
            callback(first)
            with subscription.handle:
                while taken := subscription.handle.take_message(kind, raw):
                    callback(taken[0])

        events = SubscriptionEventCallbacks(use_default_callbacks=False)
        subscription = self.create_subscription(
            kind, topic, drain, qos, event_callbacks=events, raw=raw
        )
        return subscription

    def _declare(self, key: str, value: Any, description: str, read_only: bool) -> None:
        if self.has_parameter(key):
            self.undeclare_parameter(key)
        descriptor = ParameterDescriptor(description=description, read_only=read_only)
        self.declare_parameter(key, value, descriptor, ignore_override=True)
