"""Feeds a survey from the live graph."""

import os
import time
from collections.abc import Mapping
from importlib import import_module
from typing import Any

from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.subscription import Subscription

from atpil_ros.bags import messages
from atpil_ros.bags.contact_sheet import ContactSheet
from atpil_ros.bags.reading import Topic, describe_qos
from atpil_ros.bags.survey import Report, Survey, check_overrides, is_camera
from atpil_ros.errors import AtpilError

DISCOVERY_SECONDS = 1.0
LOOK_SECONDS = 0.25
"""How often to look for new topics and publishers."""
DEPTH = 100
OWN_TOPICS = ("/parameter_events", "/rosout")


def message_class(type_name: str) -> Any:
    module, _, name = type_name.replace("/", ".").rpartition(".")
    try:
        return getattr(import_module(module), name)
    except (ImportError, AttributeError, ValueError):
        raise AtpilError(
            f"the message type '{type_name}' is not installed. Source the workspace that has it."
        ) from None


class Inspector(Node):
    """Listens only to the types that training uses, since a subscriber can wake a costly sensor."""

    def __init__(self, survey: Survey):
        super().__init__("atpil_inspector", enable_rosout=False, start_parameter_services=False)
        self.survey = survey
        self.found: dict[str, Topic] = {}
        self._links: dict[str, Subscription] = {}

    def look(self) -> None:
        for name, types in self.get_topic_names_and_types():
            if name in OWN_TOPICS:
                continue
            publishers = self.get_publishers_info_by_topic(name)
            kind = publishers[0].topic_type if publishers else types[0]
            topic = self.found.setdefault(name, Topic(kind, kind))
            # A publisher that has left still explains the messages that it sent.
            if len(publishers) >= len(topic.qos):
                topic.qos = [describe_qos(publisher.qos_profile) for publisher in publishers]
            used = topic.type in messages.SENSOR_TYPES or messages.is_episode_topic(name, kind)
            if used and publishers:
                self._listen(name, topic)

    def _listen(self, name: str, topic: Topic) -> None:
        # Best effort matches any publisher, but loses large frames that reliable would deliver.
        reliable = all(qos["reliability"] == "reliable" for qos in topic.qos)
        policy = ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT
        if link := self._links.get(name):
            if link.qos_profile.reliability == policy:
                return
            self.destroy_subscription(link)
        watched = self.survey.topics.get(name) or self.survey.watch(name, topic)

        def take(raw: bytes, info: Any) -> None:
            # The middleware's time leaves out how long the message waited for us.
            watched.add(info["received_timestamp"] or time.time_ns(), raw)

        qos = QoSProfile(depth=DEPTH, reliability=policy)
        self._links[name] = self.create_subscription(
            message_class(topic.type), name, take, qos, raw=True
        )


def survey_graph(
    seconds: float, encodings: Mapping[str, str], sheet: ContactSheet | None
) -> Report:
    survey = Survey(encodings, sheet)
    node, executor = Inspector(survey), SingleThreadedExecutor()
    executor.add_node(node)
    try:
        time.sleep(DISCOVERY_SECONDS)
        start, deadline = time.time_ns(), time.monotonic() + seconds
        while (now := time.monotonic()) < deadline:
            node.look()
            pause = min(deadline, now + LOOK_SECONDS)
            while (left := pause - time.monotonic()) > 0:
                executor.spin_once(timeout_sec=left)
        end = time.time_ns()
    finally:
        node.destroy_node()
    check_overrides(encodings, {name: topic.type for name, topic in node.found.items()})
    report = survey.report("live graph", start, end)
    for name, topic in sorted(node.found.items()):
        if name not in survey.topics:
            report["topics"][name] = {"type": topic.type, "messages": None, "qos": topic.qos}
            if topic.type in messages.SENSOR_TYPES:
                report["warnings"].append(f"{name}: has subscribers, but no publisher.")
    if not any(is_camera(watched.topic.type) for watched in survey.topics.values()):
        report["warnings"].append(
            f"No camera publishes in ROS_DOMAIN_ID {os.environ.get('ROS_DOMAIN_ID', 0)}. For one "
            "on another computer, set ROS_AUTOMATIC_DISCOVERY_RANGE=SUBNET."
        )
    return report
