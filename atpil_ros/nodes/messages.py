"""Between arrays and standard ROS messages, and the QoS that carries them."""

from array import array
from collections.abc import Collection

import numpy as np
from builtin_interfaces.msg import Time
from rclpy.qos import DurabilityPolicy, HistoryPolicy, QoSProfile
from sensor_msgs.msg import Image, JointState
from std_msgs.msg import Header

from atpil_ros.tasks.task import Task

LOSSLESS = QoSProfile(history=HistoryPolicy.KEEP_ALL)
"""Reliable, with no depth to overflow. One episode at most is ever in flight."""
RECENT = QoSProfile(depth=10)
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
BOUNDARIES = QoSProfile(depth=2, durability=DurabilityPolicy.TRANSIENT_LOCAL)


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
