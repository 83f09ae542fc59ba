"""Between arrays and standard ROS messages, and the QoS that carries them."""

import struct
from array import array
from collections.abc import Collection, Iterator

import numpy as np
from builtin_interfaces.msg import Time
from rclpy.qos import DurabilityPolicy, HistoryPolicy, QoSProfile
from rclpy.serialization import serialize_message
from sensor_msgs.msg import Image, JointState
from std_msgs.msg import Header

from atpil_ros.footage.take import Track
from atpil_ros.tasks.task import Task

LOSSLESS = QoSProfile(history=HistoryPolicy.KEEP_ALL)
"""Reliable, with no depth to overflow. One episode at most is ever in flight."""
RECENT = QoSProfile(depth=10)
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
BOUNDARIES = QoSProfile(depth=2, durability=DurabilityPolicy.TRANSIENT_LOCAL)
STAMP = struct.Struct("<4siI")
"""How a serialised message with a header begins: the CDR prefix, seconds and nanoseconds."""
AFTER_HEADER = 28
"""Bytes from an rgb8 `Image`'s height to its pixels."""


def header(stamp: int, frame_id: str = "") -> Header:
    """Stamps are whole nanoseconds, so that they can be matched exactly."""
    seconds, rest = divmod(stamp, 10**9)
    return Header(stamp=Time(sec=seconds, nanosec=rest), frame_id=frame_id)


def to_image(frame: np.ndarray, stamp: int, camera: str) -> Image:
    height, width, _ = frame.shape
    return Image(
        header=header(stamp, camera),
        height=height,
        width=width,
        encoding="rgb8",
        step=3 * width,
        # rclpy takes an array.array as it is, and checks anything else byte by byte.
        data=array("B", frame.tobytes()),
    )


def from_image(image: Image) -> np.ndarray:
    """Read a frame that `to_image` made. Other people's go through the decoder."""
    return np.frombuffer(image.data, np.uint8).reshape(image.height, image.width, 3)


def to_images(clip: Track, camera: str) -> Iterator[bytes]:
    """Serialise a clip at a third of the cost: only the stamp and the pixels differ."""
    if not len(clip):
        return
    first = serialize_message(to_image(clip.values[0], 0, camera))
    begins = _pixels_at(camera)
    fields, padding = first[STAMP.size : begins], first[begins + clip.values[0].size :]
    for stamp, frame in clip:
        stamped = STAMP.pack(first, *divmod(stamp, 10**9))
        yield b"".join([stamped, fields, frame.tobytes(), padding])


def from_serialised(image: bytes) -> tuple[str, int, np.ndarray]:
    """Return the camera, stamp and frame of one of those, without building the message."""
    _, seconds, rest = STAMP.unpack_from(image)
    (length,) = struct.unpack_from("<I", image, STAMP.size)
    camera = image[STAMP.size + 4 : STAMP.size + 3 + length].decode()
    begins = _pixels_at(camera)
    height, width = struct.unpack_from("<II", image, begins - AFTER_HEADER)
    return camera, seconds * 10**9 + rest, np.ndarray((height, width, 3), np.uint8, image, begins)


def _pixels_at(camera: str) -> int:
    """The name follows the stamp: its length, its bytes and a zero, padded to a multiple of 4."""
    return STAMP.size + 4 + (len(camera.encode()) + 4) // 4 * 4 + AFTER_HEADER


def to_joint_state(
    task: Task, state: np.ndarray, stamp: int, only: Collection[str] = ()
) -> JointState:
    count = len(task.joints)
    told = [i for i, joint in enumerate(task.joints) if joint in only or not only]
    return JointState(
        header=header(stamp),
        name=[task.joints[i] for i in told],
        position=array("d", state[told]),
        velocity=array("d", state[count:][told] if len(state) > count else ()),
    )
