"""The standard message types, to and from raw CDR. Stamps are whole nanoseconds."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from rosbags.serde import SerdeError
from rosbags.typesys import Stores, get_typestore
from rosbags.typesys.store import Typestore

from atpil_ros.bags.storage import BagError, Raw

HEADER = "std_msgs/msg/Header"
IMAGE = "sensor_msgs/msg/Image"
COMPRESSED_IMAGE = "sensor_msgs/msg/CompressedImage"
JOINT_STATE = "sensor_msgs/msg/JointState"
POINT_STAMPED = "geometry_msgs/msg/PointStamped"
POSE_STAMPED = "geometry_msgs/msg/PoseStamped"
COMMAND = "std_msgs/msg/Float64MultiArray"
CAMERA_TYPES = (IMAGE, COMPRESSED_IMAGE)
PLACE_TYPES = (POINT_STAMPED, POSE_STAMPED)
SENSOR_TYPES = (*CAMERA_TYPES, JOINT_STATE, *PLACE_TYPES)
SIMULATED_COMMANDS = "/simulated_robot/recorded_commands"
"""Where a bag of simulated play has its commands: a topic that no real controller follows."""

Message = tuple[str, bytes]
"""A type's name, and raw CDR."""


@cache
def typestore() -> Typestore:
    """One store for all bags. The types that we use are the same in every ROS 2 release."""
    return get_typestore(Stores.LATEST)


def full_type_name(name: str) -> str:
    """Early recorders wrote `sensor_msgs/Image` for `sensor_msgs/msg/Image`."""
    return name.replace("/", "/msg/") if name.count("/") == 1 else name


def has_header(type_name: str) -> bool:
    """Whether this is a standard type that is a header, or has one."""
    known = typestore().fielddefs.get(type_name)
    return type_name == HEADER or (known is not None and "header" in dict(known[1]))


def is_episode_topic(name: str, type_name: str) -> bool:
    return type_name == HEADER and name.rpartition("/")[2] in ("episodes", "marks")


def deserialize(type_name: str, raw: Raw) -> Any:
    """Return the message. Its arrays are read-only views of `raw`."""
    if type_name not in typestore().types:
        raise BagError(f"'{type_name}' is not a standard message type")
    try:
        return typestore().deserialize_cdr(memoryview(raw), type_name)
    except (SerdeError, AssertionError, IndexError) as error:
        raise BagError(f"{len(raw)} bytes are not a valid {type_name} ({error})") from None


def header(stamp: int, frame_id: str = "") -> Message:
    return _serialize(_header(stamp, frame_id))


def image(frame_rgb: np.ndarray, stamp: int, frame_id: str = "") -> Message:
    """`frame_rgb`: (height, width, 3), uint8."""
    height, width, _ = frame_rgb.shape
    fields = height, width, "rgb8", 0, 3 * width, frame_rgb.ravel()
    return _serialize(_make(IMAGE, _header(stamp, frame_id), *fields))


def compressed_image(jpeg_bytes: bytes, stamp: int, frame_id: str = "") -> Message:
    data = np.frombuffer(jpeg_bytes, np.uint8)
    return _serialize(_make(COMPRESSED_IMAGE, _header(stamp, frame_id), "jpeg", data))


def joint_state(
    names: Sequence[str], positions: ArrayLike, velocities: ArrayLike, stamp: int
) -> Message:
    arrays = [np.ascontiguousarray(part, np.float64) for part in (positions, velocities, ())]
    return _serialize(_make(JOINT_STATE, _header(stamp, ""), list(names), *arrays))


def command(values: ArrayLike) -> Message:
    layout = _make("std_msgs/msg/MultiArrayLayout", [], 0)
    return _serialize(_make(COMMAND, layout, np.ascontiguousarray(values, np.float64)))


def point_stamped(xyz: ArrayLike, stamp: int, frame_id: str = "") -> Message:
    point = _make("geometry_msgs/msg/Point", *np.asarray(xyz, np.float64).tolist())
    return _serialize(_make(POINT_STAMPED, _header(stamp, frame_id), point))


def _header(stamp: int, frame_id: str) -> Any:
    time = _make("builtin_interfaces/msg/Time", *divmod(int(stamp), 10**9))
    return _make(HEADER, time, frame_id)


def _make(type_name: str, *fields: Any) -> Any:
    return typestore().types[type_name](*fields)


def _serialize(message: Any) -> Message:
    type_name = message.__msgtype__
    return type_name, bytes(typestore().serialize_cdr(message, type_name))
