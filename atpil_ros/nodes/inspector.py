"""Feeds a survey from the live graph."""

import os
import time
from collections.abc import Mapping
from functools import partial

from rclpy.node import Node

from atpil_ros.bags import messages
from atpil_ros.bags.contact_sheet import ContactSheet
from atpil_ros.bags.reading import Topic, describe_qos
from atpil_ros.bags.survey import Report, Survey, check_overrides, is_camera
from atpil_ros.nodes.following import DISCOVERY_SECONDS, LOOK_SECONDS, Follower
from atpil_ros.nodes.hosting import spinning

OWN_TOPICS = ("/parameter_events", "/rosout")


class Inspector(Node):
    """Listens only to the types that training uses, since a subscriber can wake a costly sensor."""

    def __init__(self, survey: Survey):
        super().__init__("atpil_inspector", enable_rosout=False, start_parameter_services=False)
        self.survey = survey
        self.found: dict[str, Topic] = {}
        self._followers: dict[str, Follower] = {}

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
        if name not in self._followers:
            watched = self.survey.watch(name, topic)
            self._followers[name] = Follower(
                self, name, [topic.type], lambda raw, received: watched.add(received, raw), raw=True
            )
        self._followers[name].look()


def survey_graph(
    seconds: float, encodings: Mapping[str, str], sheet: ContactSheet | None
) -> Report:
    survey = Survey(encodings, sheet)
    with spinning(partial(Inspector, survey)) as (node,):
        time.sleep(DISCOVERY_SECONDS)
        start, deadline = time.time_ns(), time.monotonic() + seconds
        while (now := time.monotonic()) < deadline:
            node.look()
            pause = min(deadline, now + LOOK_SECONDS)
            while (left := pause - time.monotonic()) > 0:
                node.executor.spin_once(timeout_sec=left)
        end = time.time_ns()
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
