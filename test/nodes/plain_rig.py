"""A rig as a lab would write it, in real time. It imports nothing of ours.

A yellow square plays, or walks to a blue one, under a 30 Hz overhead camera. Usage:
plain_rig.py PREFIX reliable|best_effort markers|quiet
"""

import sys
import time
from array import array

import cv2
import numpy as np
import rclpy
from geometry_msgs.msg import PoseStamped
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CompressedImage, Image, JointState
from std_msgs.msg import Header

prefix, reliability, marking = sys.argv[1:]
rclpy.init()
node = rclpy.create_node("plain_rig", namespace=prefix)
qos = QoSProfile(depth=30, reliability=ReliabilityPolicy[reliability.upper()])
raw = node.create_publisher(Image, "top/image_raw", qos)
wall = node.create_publisher(CompressedImage, "wall/image_raw/compressed", qos)
joints = node.create_publisher(JointState, "joint_states", qos)
tag = node.create_publisher(PoseStamped, "tag", qos)
markers = node.create_publisher(Header, "episodes", qos)
grey = array("B", cv2.imencode(".jpg", np.full((120, 160, 3), 90, np.uint8))[1].tobytes())
rng = np.random.default_rng(0)


def header(frame_id=""):
    return Header(stamp=node.get_clock().now().to_msg(), frame_id=frame_id)


def publish(chaser, goal):
    frame = np.full((120, 160, 3), 40, np.uint8)
    for place, bgr in ((goal, (255, 0, 0)), (chaser, (0, 255, 255))):
        centre = np.rint(16 * ([80, 60] + 10 * place * [1, -1])).astype(int)
        cv2.circle(frame, centre.tolist(), 16 * 4, bgr, -1, cv2.LINE_AA, 4)
    data = array("B", frame.tobytes())
    raw.publish(Image(header=header(), height=120, width=160, encoding="bgr8", step=480, data=data))
    wall.publish(CompressedImage(header=header(), format="jpeg", data=grey))
    joints.publish(
        JointState(header=header(), name=["chaser_y", "chaser_x"], position=chaser[::-1].tolist())
    )
    pose = PoseStamped(header=header())
    pose.pose.position.x, pose.pose.position.y = goal.tolist()
    tag.publish(pose)
    time.sleep(1 / 30 - time.monotonic() % (1 / 30))


while True:
    # Like a person who reads the log: the joint states are wanted only during play.
    kind = "play" if joints.get_subscription_count() else "demonstration"
    chaser, goal, wander = rng.uniform(-4, 4, (3, 2))
    if marking == "markers":
        markers.publish(header(f"{kind}/start"))
    for step in range(16):
        heading = np.sin(wander + step / 2) * 0.3 if kind == "play" else np.sign(goal - chaser) / 30
        chaser = chaser + heading
        publish(chaser.clip(-5, 5), goal)
    if marking == "markers":
        markers.publish(header(f"{kind}/end"))
    for _ in range(2):
        publish(chaser.clip(-5, 5), goal)
