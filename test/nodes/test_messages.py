import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from rclpy.serialization import deserialize_message, serialize_message
from sensor_msgs.msg import Image

from atpil_ros.footage.take import Track
from atpil_ros.nodes import messages

SIDES = st.integers(1, 9)


@given(st.from_regex("[a-z_0-9]{1,9}", fullmatch=True), SIDES, SIDES, st.integers(0, 2 * 10**18))
def test_quickly_serialised_frames_are_those_of_rclpy(camera, height, width, start):
    frames = np.random.default_rng(0).integers(256, size=(3, height, width, 3), dtype=np.uint8)
    clip = Track(start + np.arange(3) * 600_000_007, frames)
    for (stamp, frame), ours in zip(clip, messages.to_images(clip, camera), strict=True):
        theirs = messages.to_image(frame, stamp, camera)
        assert deserialize_message(ours, Image) == theirs
        name, time, pixels = messages.from_serialised(serialize_message(theirs))
        assert (name, time, pixels.tolist()) == (camera, stamp, frame.tolist())
