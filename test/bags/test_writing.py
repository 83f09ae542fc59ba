import signal

import numpy as np
import pytest
from geometry_msgs.msg import PointStamped
from rclpy.serialization import deserialize_message
from rosbags.rosbag2 import Reader
from rosbags.rosbag2.storage_mcap import McapWriter
from ruamel.yaml import YAML
from sensor_msgs.msg import CompressedImage, Image, JointState
from std_msgs.msg import Header

from atpil_ros.bags import messages
from atpil_ros.bags.reading import BagError
from atpil_ros.bags.writing import BagWriter

STAMP = 1_700_000_000_123_456_789


def stored(path):
    with Reader(path) as reader:
        return [(link.topic, link.msgtype, time, raw) for link, time, raw in reader.messages()]


def test_rclpy_reads_what_the_builders_make():
    def parse(kind, message):
        assert message[0] == f"{kind.__module__.split('.')[0]}/msg/{kind.__name__}"
        return deserialize_message(message[1], kind)

    header = parse(Header, messages.header(STAMP, "a"))
    assert (header.stamp.sec, header.stamp.nanosec) == (1_700_000_000, 123_456_789)
    frame = np.arange(36, dtype=np.uint8).reshape(2, 6, 3)[:, ::2]
    image = parse(Image, messages.image(frame, STAMP, "a"))
    assert (image.height, image.width, image.step, image.encoding) == (2, 3, 9, "rgb8")
    assert (image.header, bytes(image.data)) == (header, frame.tobytes())
    jpeg = parse(CompressedImage, messages.compressed_image(b"abc", STAMP, "a"))
    assert (jpeg.header, jpeg.format, bytes(jpeg.data)) == (header, "jpeg", b"abc")
    joints = parse(JointState, messages.joint_state(("j", "k"), np.float32([1, 2]), [], STAMP))
    assert (joints.name, list(joints.position), list(joints.velocity)) == (["j", "k"], [1, 2], [])
    point = parse(PointStamped, messages.point_stamped((1, 2, 3), STAMP, "a"))
    assert (point.header, point.point.x, point.point.z) == (header, 1, 3)


def test_the_metadata_has_the_form_that_every_rosbag2_release_parses(tmp_path):
    with BagWriter(tmp_path) as writer:
        writer.write("/marks", STAMP, messages.header(1))
    metadata = YAML(typ="safe").load(tmp_path / "metadata.yaml")["rosbag2_bagfile_information"]
    assert (metadata["storage_identifier"], metadata["message_count"]) == ("mcap", 1)
    assert metadata["topics_with_message_count"][0]["topic_metadata"]["offered_qos_profiles"] == ""
    assert stored(tmp_path) == [("/marks", "std_msgs/msg/Header", STAMP, messages.header(1)[1])]


def test_ctrl_c_in_the_middle_of_a_write_leaves_a_whole_bag(tmp_path, monkeypatch):
    close_chunk = McapWriter.close_chunk

    def interrupted(self):
        signal.raise_signal(signal.SIGINT)
        close_chunk(self)

    monkeypatch.setattr(McapWriter, "close_chunk", interrupted)
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt), BagWriter(tmp_path) as writer:
        for time in range(9):
            writer.write("/camera", time, messages.compressed_image(bytes(600_000), time))
    signal.signal(signal.SIGINT, previous)
    assert [time for _, _, time, _ in stored(tmp_path)] == [0, 1]
    assert "message_count: 2" in (tmp_path / "metadata.yaml").read_text()


@pytest.mark.parametrize(
    ("name", "cause"),
    [("", "never overwritten"), ("mine", "never overwritten"), ("mine/a", "write")],
)
def test_what_is_there_is_never_overwritten(tmp_path, name, cause):
    (tmp_path / "mine").write_text("keep")
    with pytest.raises(BagError, match=cause):
        BagWriter(tmp_path / name)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["keep"]


def test_a_topic_keeps_one_type(tmp_path):
    with BagWriter(tmp_path) as writer, pytest.raises(BagError, match="/a carries std_msgs"):
        writer.write("/a", 0, messages.header(0))
        writer.write("/a", 1, messages.point_stamped((0, 0, 0), 1))
