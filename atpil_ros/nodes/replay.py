"""Publishes a bag's messages, byte for byte, at the pace at which they were recorded."""

import logging
import time
from collections import Counter
from collections.abc import Sequence
from typing import Any

from rclpy.duration import Duration
from rclpy.exceptions import InvalidTopicNameException
from rclpy.node import Node
from rclpy.publisher import Publisher
from rclpy.qos import DurabilityPolicy, QoSProfile

from atpil_ros.bags import messages
from atpil_ros.bags.playlist import choose_topics
from atpil_ros.bags.reading import Bag
from atpil_ros.errors import AtpilError
from atpil_ros.nodes.following import ANNOUNCED_SECONDS, DISCOVERY_SECONDS, message_class

STREAM = QoSProfile(depth=100)
"""Reliable, which matches both kinds of subscriber."""
LATCHED = QoSProfile(depth=10, durability=DurabilityPolicy.TRANSIENT_LOCAL)
MATCH_SECONDS = 2.5
SETTLE_SECONDS = 0.3
"""A subscriber learns of a match a little after the publisher does."""
LOOP_PAUSE_SECONDS = 0.1

log = logging.getLogger("atpil")


def replay(bag: Bag, named: Sequence[str], rate: float, loop: bool) -> dict[str, Any]:
    """Publish the `named` topics, or else the safe ones. Return what was and was not sent."""
    topics, left_out = choose_topics(bag, named)
    node = Node("atpil_replay", enable_rosout=False, start_parameter_services=False)
    try:
        # Old joint states or detections among a running robot's own would mislead it.
        harmless = (*messages.CAMERA_TYPES, messages.HEADER)
        risky = [] if named else [name for name in topics if bag.topics[name].type not in harmless]
        time.sleep(ANNOUNCED_SECONDS if risky else DISCOVERY_SECONDS)
        left_out |= {
            name: "already has a publisher" for name in risky if node.count_publishers(name)
        }
        for why in dict.fromkeys(left_out.values()):
            names = " ".join(name for name in left_out if left_out[name] == why)
            log.warning("Left out (%s): %s. Only --topics publishes these.", why, names)
        publishers = {name: _advertise(node, bag, name) for name in topics if name not in left_out}
        if not publishers:
            cause = "those topics are empty" if named else "name topics with --topics"
            raise AtpilError(f"{bag.path}: nothing to replay; {cause}.")

        _await_subscribers(node, publishers)
        sent = _play(bag, publishers, rate)
        while loop:
            time.sleep(LOOP_PAUSE_SECONDS)
            _play(bag, publishers, rate)
        for publisher in publishers.values():
            publisher.wait_for_all_acked(Duration(seconds=MATCH_SECONDS))
    finally:
        node.destroy_node()
    return {"published": dict(sent), "left_out": left_out}


def _advertise(node: Node, bag: Bag, name: str) -> Publisher:
    topic = bag.topics[name]
    # A transient-local subscriber matches no volatile publisher.
    latched = messages.is_episode_topic(name, topic.type) or any(
        qos["durability"] == "transient_local" for qos in topic.qos
    )
    try:
        return node.create_publisher(
            message_class(topic.type), name, LATCHED if latched else STREAM
        )
    except (AtpilError, InvalidTopicNameException) as error:
        raise AtpilError(f"cannot publish {name}: {error}") from None


def _await_subscribers(node: Node, publishers: dict[str, Publisher]) -> None:
    """Discovery is slow on a busy machine. If it finds nobody, play on, as a camera would."""
    deadline = time.monotonic() + MATCH_SECONDS
    while time.monotonic() < deadline:
        matched = {name: each.get_subscription_count() for name, each in publishers.items()}
        if any(matched.values()) and all(matched[n] >= node.count_subscribers(n) for n in matched):
            break
        time.sleep(0.02)
    time.sleep(SETTLE_SECONDS)


def _play(bag: Bag, publishers: dict[str, Publisher], rate: float) -> Counter[str]:
    sent: Counter[str] = Counter()
    origin = None
    for name, log_time, raw in bag.messages(publishers):
        due = (log_time - bag.start) / 1e9 / rate
        if origin is None:
            origin = time.monotonic() - due
        time.sleep(max(0, origin + due - time.monotonic()))
        publishers[name].publish(bytes(raw))
        sent[name] += 1
    return sent
