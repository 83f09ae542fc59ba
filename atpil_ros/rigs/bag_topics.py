"""Finds the cameras among a bag's topics."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from atpil_ros.bags.messages import CAMERA_TYPES
from atpil_ros.bags.reading import Bag, find_bags
from atpil_ros.errors import AtpilError
from atpil_ros.rigs.cameras import topic_name
from atpil_ros.settings.rig import Camera


def camera_name(topic: str) -> str:
    """Name a camera after its topic: `/left/image_raw/compressed` is `left`."""
    stem = re.sub(r"(/(image(_raw|_rect|_color)*|compressed))+$", "", f"/{topic.strip('/')}")
    return topic_name(stem)


def camera_topics(bag: Bag, cameras: Mapping[str, Camera]) -> dict[str, str]:
    """Return the topic of each of these cameras that the bag has, or of all if none is given."""
    images = [name for name, t in bag.topics.items() if t.type in CAMERA_TYPES and t.messages]
    # Where a camera has several topics, the shortest is the raw one.
    found = {camera_name(topic): topic for topic in sorted(images, key=len, reverse=True)}
    if not cameras:
        return dict(sorted(found.items()))
    topics = {
        name: find_topic(bag, camera.topic) if camera.topic else found.get(name)
        for name, camera in cameras.items()
    }
    return {name: topic for name, topic in topics.items() if topic in images}


def find_topic(bag: Bag, topic: str) -> str | None:
    """Return the bag's name for a topic, which may lack the leading slash."""
    return next((name for name in bag.topics if name.strip("/") == topic.strip("/")), None)


def recorded_cameras(paths: Sequence[str], cameras: Mapping[str, Camera]) -> list[str]:
    """Return the cameras that the first bag at every path has. Named ones must all be there."""
    shared: list[str] | None = None
    for path in dict.fromkeys(paths):
        with Bag(find_bags(Path(path).expanduser())[0]) as bag:
            found = camera_topics(bag, cameras)
            there = ", ".join(camera_topics(bag, {}).values()) or "none"
        for name in cameras.keys() - found.keys():
            raise AtpilError(
                f"camera '{name}' is not in {bag.path}, whose image topics are: {there}. "
                f"Set 'cameras.{name}.topic' to one of them."
            )
        shared = [name for name in found if shared is None or name in shared]
        if not shared:
            raise AtpilError(
                f"no camera is in all of the bags. The image topics of {bag.path} are: {there}."
            )
    return shared or []
