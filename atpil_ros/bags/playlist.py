"""Which of a bag's topics are safe to publish unasked.

A type does not tell a measurement from a command: a PoseStamped may be a tag's pose or a
navigation goal, and a JointState may drive an arm. So the name must say that it is a measurement.
"""

import re
from collections.abc import Sequence

from atpil_ros.bags import messages
from atpil_ros.bags.reading import Bag

COMMAND = re.compile(
    "cmd|command|goal|target|setpoint|set_point|desired|reference|request|control|servo"
    "|teleop|leader|master|gello|follow|clicked|waypoint|mavros"
)
"""A leader arm's joint states are its follower's commands."""
DETECTION = re.compile(
    r"(?<![a-z])(tags?|apriltags?|(ch)?aruco|fiducials?|detect\w*|measured)(?![a-z])"
)


def why_left_out(name: str, type_name: str) -> str | None:
    if type_name in messages.CAMERA_TYPES or messages.is_episode_topic(name, type_name):
        return None
    if type_name not in messages.SENSOR_TYPES:
        return "not a camera, joint state or detection"
    name = name.lower()
    if type_name == messages.JOINT_STATE:
        measured = name.rpartition("/")[2] == "joint_states"
    else:
        measured = bool(DETECTION.search(name))
    return None if measured and not COMMAND.search(name) else "could be a command"


def choose_topics(bag: Bag, named: Sequence[str]) -> tuple[list[str], dict[str, str]]:
    """Return the topics to publish, and why each of the others is left out unasked."""
    if named:
        chosen = [f"/{name}" if f"/{name}" in bag.topics else name for name in named]
        return [name for name in dict.fromkeys(chosen) if bag.require(name).messages], {}
    recorded = {name: topic.type for name, topic in bag.topics.items() if topic.messages}
    left_out = {name: why for name, kind in recorded.items() if (why := why_left_out(name, kind))}
    return [name for name in recorded if name not in left_out], left_out
