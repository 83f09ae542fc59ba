import json
from array import array

import cv2
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import Image, JointState
from std_msgs.msg import String


def test_a_live_graph_is_surveyed_whatever_its_qos(observer, namespace, spawn, tmp_path):
    node = observer.node
    cameras = [
        node.create_publisher(Image, "reliable", 10),
        node.create_publisher(Image, "best_effort", qos_profile_sensor_data),
    ]
    node.create_publisher(Image, "silent", qos_profile_sensor_data)
    node.create_publisher(String, "chatter", 10)
    node.create_subscription(Image, "misspelt", print, 10)
    arms = {name: node.create_publisher(JointState, "joint_states", 10) for name in "ab"}

    def publish():
        image = Image(height=1, width=1, step=3, encoding="bgr8", data=array("B", [1, 2, 3]))
        image.header.stamp = node.get_clock().now().to_msg()
        image.header.stamp.sec -= 100
        for camera in cameras:
            camera.publish(image)
        for name, arm in arms.items():
            arm.publish(JointState(name=[name], position=[0.0]))

    node.create_timer(0.05, publish)
    process = spawn(
        "-m", "atpil_ros", "inspect", "--live", "--seconds=3", "--json", "--sheet=a.png"
    )
    observer.until(lambda: process.poll() is not None)
    out, err = process.communicate()
    assert process.returncode == 0, err
    report = json.loads(out.replace(f"/{namespace}/", ""))
    topics, warnings = report["topics"], " ".join(report["warnings"])
    for name in ("reliable", "best_effort"):
        assert topics[name]["first_frame_mean_rgb"] == [3, 2, 1]
        assert topics[name]["qos"] == [{"reliability": name, "durability": "volatile"}]
        assert round(topics[name]["stamps"]["offset_seconds"], -1) == 100
    assert sorted(topics["joint_states"]["joint_names"]) == ["a", "b"]
    assert topics["chatter"]["messages"] is None
    assert "joint_states: 2 publishers" in warnings
    assert "silent: no message from a best-effort publisher" in warnings
    assert "misspelt: has subscribers, but no publisher" in warnings
    assert cv2.imread(str(tmp_path / "a.png"))[100, 100].tolist() == [1, 2, 3]
