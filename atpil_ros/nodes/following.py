"""Subscribes to other people's topics in whatever way they are published."""

import time
from collections.abc import Callable, Collection
from difflib import get_close_matches
from importlib import import_module
from typing import Any

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.subscription import Subscription

from atpil_ros.errors import AtpilError

DISCOVERY_SECONDS = 1.0
ANNOUNCED_SECONDS = 3.5
"""A busy machine may miss a node's first announcements. Fast DDS repeats them every 3 s."""
LOOK_SECONDS = 0.1
"""How often to look for new topics and publishers."""
DEPTH = 100


def message_class(type_name: str) -> Any:
    module, _, name = type_name.replace("/", ".").rpartition(".")
    try:
        return getattr(import_module(module), name)
    except (ImportError, AttributeError, ValueError):
        raise AtpilError(
            f"the message type '{type_name}' is not installed. Source the workspace that has it."
        ) from None


class Follower:
    """Hands each message and its receive time to `take`. Call `look` from time to time."""

    def __init__(
        self,
        node: Node,
        topic: str,
        types: Collection[str],
        take: Callable[[Any, int], None],
        *,
        reliability: str = "auto",
        latched: bool = False,
        optional: bool = False,
        raw: bool = False,
    ):
        """If `latched`, also take the last message from before, where its publisher kept it.

        If `optional`, a topic of another type is somebody else's, and is left alone.
        """
        self._optional = optional
        self._node, self._types, self._take = node, types, take
        self._reliability, self._latched, self._raw = reliability, latched, raw
        self._link: Subscription | None = None
        self._policies: dict[str, Any] = {}
        self.topic = node.resolve_topic_name(topic)
        self.type = ""
        self.received = 0

    def look(self) -> None:
        """Subscribe once there is a publisher, and again if a new one needs another QoS."""
        publishers = self._node.get_publishers_info_by_topic(self.topic)
        if not publishers or (self._optional and publishers[0].topic_type not in self._types):
            return
        self.type = publishers[0].topic_type
        if self.type not in self._types:
            raise AtpilError(f"{self.topic} carries {self.type}, not {' or '.join(self._types)}.")
        offers = [publisher.qos_profile for publisher in publishers]
        # Best effort matches any publisher, but loses large frames that reliable would deliver.
        reliable = self._reliability == "reliable" or (
            self._reliability == "auto"
            and all(offer.reliability == ReliabilityPolicy.RELIABLE for offer in offers)
        )
        kept = self._latched and all(
            offer.durability == DurabilityPolicy.TRANSIENT_LOCAL for offer in offers
        )
        policies: dict[str, Any] = {
            "reliability": ReliabilityPolicy["RELIABLE" if reliable else "BEST_EFFORT"],
            "durability": DurabilityPolicy["TRANSIENT_LOCAL" if kept else "VOLATILE"],
        }
        if policies != self._policies:
            self.close()
            self._policies, qos = policies, QoSProfile(depth=DEPTH, **policies)
            self._link = self._node.create_subscription(
                message_class(self.type), self.topic, self._receive, qos, raw=self._raw
            )

    def close(self) -> None:
        if self._link is not None:
            self._node.destroy_subscription(self._link)
        self._link, self._policies = None, {}

    def explain_silence(self) -> str:
        node = self._node
        publishers = node.get_publishers_info_by_topic(self.topic)
        if not publishers:
            names = [name for name, _ in node.get_topic_names_and_types()]
            close = get_close_matches(self.topic, [n for n in names if node.count_publishers(n)], 1)
            hint = "For another computer, set ROS_AUTOMATIC_DISCOVERY_RANGE=SUBNET."
            hint = f"Did you mean {close[0]}?" if close else hint
            return f"{self.topic} has no publisher. {hint}"
        offers = ", ".join(p.qos_profile.reliability.name.lower() for p in publishers)
        ours = self._policies["reliability"].name.lower() if self._policies else "none"
        return (
            f"{self.topic} is published as {offers} and read as {ours}, and {self.received} "
            "messages have come. A reliable reader gets nothing from a best_effort publisher, and "
            "best_effort can lose every large frame: publish reliably, with 'reliability' on auto. "
            "On Fast DDS, also give the camera's driver the profile config/large_frames.xml."
        )

    def _receive(self, message: Any, info: Any) -> None:
        self.received += 1
        # The middleware's time leaves out how long the message waited for us.
        self._take(message, info["received_timestamp"] or time.time_ns())
