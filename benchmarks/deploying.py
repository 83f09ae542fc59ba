"""A deployed policy's score beside `atpil eval`, and its delay beside a bare rclpy echo node's."""

import argparse
import json
import os
import subprocess
import sys
import time
from array import array
from pathlib import Path

import numpy as np
from harness import train

os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
ECHO = """
import rclpy
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray

rclpy.init()
node = rclpy.create_node("echo", namespace="echo")
commands = node.create_publisher(Float64MultiArray, "commands", 10)
answer = lambda state: commands.publish(Float64MultiArray(data=state.position[:2]))
node.create_subscription(JointState, "joint_states", answer, qos_profile_sensor_data)
rclpy.spin(node)
"""


def score(*arguments):
    command = [sys.executable, "-m", "atpil_ros", *map(str, arguments), "--json"]
    return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)["score"]


def scores(run, episodes):
    deploy = ["deploy", run, f"--set=eval_episodes={episodes}"]
    print(f"atpil eval {score('eval', run, f'--episodes={episodes}'):.3f}", end="; ")
    print(f"deployed {score(*deploy):.3f}", end="; ", flush=True)
    print(f"with the goal from the cameras {score(*deploy, '--set=robot.look=true'):.3f}")


def delays(run, samples):
    """Both get Reacher's 50 states a second, in turn, from this process."""
    import rclpy
    from rclpy.executors import SingleThreadedExecutor
    from sensor_msgs.msg import JointState
    from std_msgs.msg import Float64MultiArray

    from atpil_ros.nodes import graph
    from atpil_ros.runs.deployment import deployment_settings
    from atpil_ros.runs.folder import RunFolder
    from atpil_ros.tasks import make_task

    settings = deployment_settings(RunFolder(run), "", {"namespace": "ours", "robot.max_age": 5})
    policy = [Path(__file__).parents[1] / "scripts/policy", "--ros-args"]
    commands = [*policy, *graph.ros_arguments(settings, run=run)], ["-c", ECHO]
    processes = [subprocess.Popen([sys.executable, *command]) for command in commands]
    rclpy.init()
    node, executor, answers = rclpy.create_node("stopwatch"), SingleThreadedExecutor(), []
    executor.add_node(node)
    sides = {name: node.create_publisher(JointState, f"{name}/joint_states", 10) for name in NAMES}
    for name in sides:
        node.create_subscription(
            Float64MultiArray,
            f"{name}/commands",
            lambda _, info: answers.append(info["source_timestamp"]),
            10,
        )
    task, measured = make_task("reacher"), {name: [] for name in sides}
    try:
        while not all(publisher.get_subscription_count() for publisher in sides.values()):
            time.sleep(0.1)
        time.sleep(2)
        for state in task.start(samples, np.random.default_rng(0)):
            message = JointState(name=task.joints, position=array("d", state[:4]))
            message.velocity = array("d", state[4:])
            for name, publisher in sides.items():
                message.header.stamp, began = node.get_clock().now().to_msg(), time.time_ns()
                publisher.publish(message)
                time.sleep(task.period / 2)
                while not answers:
                    assert time.time_ns() < began + 5e9, f"{name} gave no answer"
                    executor.spin_once(timeout_sec=1)
                measured[name].append((answers.pop() - began) / 1000)
    finally:
        for process in processes:
            process.kill()
    for share in (50, 99):
        ours, echo = (np.percentile(measured[name], share) for name in NAMES)
        print(f"{share}th percentile: ours {ours:.0f} µs, echo {echo:.0f} µs: {ours / echo:.2f}×")


NAMES = ("ours", "echo")
parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--run", type=Path, help="a Reacher run; by default one is trained")
parser.add_argument("--episodes", type=int, default=60)
parser.add_argument("--samples", type=int, default=2000)
args = parser.parse_args()
folder = args.run or Path(train("reacher_active", 1, "--direct")["run"])
if args.episodes:
    scores(folder, args.episodes)
if args.samples:
    delays(folder.absolute(), args.samples)
