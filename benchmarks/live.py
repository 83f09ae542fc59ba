"""Do the selector and the learner keep up with four 640×480 cameras at 30 Hz?

The cameras, the selector and the learner's side of the graph are three processes on loopback.
"""

import os
import subprocess
import sys
import time
from array import array
from pathlib import Path

import numpy as np
import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import Image, JointState
from std_msgs.msg import Header

from atpil_ros.config import make_settings
from atpil_ros.footage.framing import Framing
from atpil_ros.nodes import graph, messages
from atpil_ros.nodes.base import AtpilNode
from atpil_ros.nodes.hosting import ros
from atpil_ros.nodes.live_rig import LiveRig
from atpil_ros.nodes.remote_selector import RemoteSelector

os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
ROOT = Path(__file__).resolve().parents[1]
VIEWS, PERIOD, FRAMES, EPISODES = "abcd", 10**9 // 30, 33, 25
JOINTS = ["joint0", "joint1", "target_x", "target_y"]


def publish(reliability):
    """Stamp frames on an exact grid, so that a lost one shows."""
    rclpy.init()
    node = rclpy.create_node("cameras")
    qos = QoSProfile(depth=10, reliability=ReliabilityPolicy[reliability.upper()])
    cameras = [node.create_publisher(Image, f"/{view}/image_raw", qos) for view in VIEWS]
    joints = node.create_publisher(JointState, "/joint_states", 10)
    markers = node.create_publisher(Header, "/episodes", 10)
    data = array("B", np.random.default_rng(0).bytes(480 * 640 * 3))
    image = Image(height=480, width=640, encoding="bgr8", step=640 * 3, data=data)
    for tick in range(time.time_ns() // PERIOD + 1, sys.maxsize):
        time.sleep(max(0, tick * PERIOD - time.time_ns()) / 1e9)
        image.header = messages.header(tick * PERIOD)
        if word := {0: "start", FRAMES - 1: "end"}.get(tick % FRAMES):
            markers.publish(messages.header(tick * PERIOD, f"play/{word}"))
        joints.publish(JointState(header=image.header, name=JOINTS, position=[0.0] * 4))
        for camera in cameras:
            camera.publish(image)


def measure(reliability, profile):
    cameras = {view: {"topic": f"/{view}/image_raw"} for view in VIEWS}
    settings = make_settings({"simulate": False, "clock": "header", "cameras": cameras})
    arguments = ["--ros-args", *graph.ros_arguments(settings)]
    selector = ROOT / "scripts" / graph.SELECTOR
    driver = os.environ | ({"FASTDDS_DEFAULT_PROFILES_FILE": str(profile)} if profile else {})
    others = [
        subprocess.Popen([sys.executable, __file__, reliability], env=driver),
        subprocess.Popen([sys.executable, selector, *arguments], stderr=subprocess.DEVNULL),
    ]
    try:
        with ros(arguments):
            node, executor = AtpilNode(graph.LEARNER), SingleThreadedExecutor()
            executor.add_node(node)
            framings = dict.fromkeys(VIEWS, Framing())
            # The first may have begun before every subscription had.
            selector = RemoteSelector(node)
            selector.connect()
            _, *takes = LiveRig(node, selector).record("play", framings, EPISODES + 1)
    finally:
        for process in others:
            process.kill()
            process.wait()
    came = sum(
        len(clip.between(0, take.duration)) for take in takes for clip in take.clips.values()
    )
    publisher = f"{reliability}, {profile.name if profile else 'default profile'}"
    print(f"{publisher}: {came} of {EPISODES * FRAMES * len(VIEWS)} frames arrived", flush=True)


if sys.argv[1:]:
    publish(sys.argv[1])
for profile in (ROOT / "config/large_frames.xml", None):
    for reliability in ("reliable", "best_effort"):
        measure(reliability, profile)
