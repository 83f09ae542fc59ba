"""Answers pickled requests with cv_bridge. Runs under the system's Python, beside its NumPy 1.

Frames cross as nested lists, because the two sides cannot read each other's arrays.
"""

import pickle
import sys

import numpy as np
from cv_bridge import CvBridge
from sensor_msgs.msg import CompressedImage, Image

FIELDS = ("height", "width", "encoding", "is_bigendian", "step")
bridge = CvBridge()


def read(fields):
    if "format" in fields:
        return bridge.compressed_imgmsg_to_cv2(CompressedImage(**fields), "rgb8").tolist()
    return bridge.imgmsg_to_cv2(Image(**fields), "rgb8").tolist()


def write(pixels, dtype, encoding):
    pixels = np.array(pixels, dtype)
    if encoding in ("jpg", "png"):
        message = bridge.cv2_to_compressed_imgmsg(pixels, encoding)
        fields = {"format": message.format}
    else:
        message = bridge.cv2_to_imgmsg(pixels, encoding)
        fields = {name: getattr(message, name) for name in FIELDS}
    return fields | {"data": bytes(message.data)}


if __name__ == "__main__":
    to_read, to_write = pickle.load(sys.stdin.buffer)
    written = {name: write(*request) for name, request in to_write.items()}
    answers = {name: read(fields) for name, fields in to_read.items()}
    round_trips = {name: (fields, read(fields)) for name, fields in written.items()}
    pickle.dump((answers, round_trips), sys.stdout.buffer)
