"""The one frame decoder: sensor_msgs Image and CompressedImage to RGB."""

import struct
from typing import Any, NamedTuple

import cv2
import numpy as np

from atpil_ros.errors import AtpilError, not_one_of

MAX_PIXELS = 50_000_000
"""Half as much again as 8K video. A few kilobytes of PNG can claim gigabytes of pixels."""
JPEG = b"\xff\xd8\xff"
JPEG_END = b"\xff\xd9"
JPEG_FRAME_MARKERS = frozenset(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
PNG = b"\x89PNG\r\n\x1a\n"


class FrameError(AtpilError):
    """A frame that cannot be decoded. The message is the cause; the caller knows the topic."""


class Layout(NamedTuple):
    channels: int
    depth: int
    """Bytes in a channel."""
    to_rgb: int | None
    """OpenCV's conversion code."""


COLOURS = {
    "rgb": (3, None),
    "bgr": (3, cv2.COLOR_BGR2RGB),
    "rgba": (4, cv2.COLOR_RGBA2RGB),
    "bgra": (4, cv2.COLOR_BGRA2RGB),
    "mono": (1, cv2.COLOR_GRAY2RGB),
    # ROS names a mosaic by its first row, and OpenCV's two-letter names by its second.
    "bayer_rggb": (1, cv2.COLOR_BayerBG2RGB),
    "bayer_bggr": (1, cv2.COLOR_BayerRG2RGB),
    "bayer_gbrg": (1, cv2.COLOR_BayerGR2RGB),
    "bayer_grbg": (1, cv2.COLOR_BayerGB2RGB),
}
LAYOUTS = {
    f"{name}{8 * depth}": Layout(channels, depth, code)
    for name, (channels, code) in COLOURS.items()
    for depth in (1, 2)
}
LAYOUTS |= dict.fromkeys(("yuv422", "uyvy"), Layout(2, 1, cv2.COLOR_YUV2RGB_UYVY))
LAYOUTS |= dict.fromkeys(("yuv422_yuy2", "yuyv"), Layout(2, 1, cv2.COLOR_YUV2RGB_YUY2))
# These labels come from OpenCV matrices, so they are taken to have OpenCV's channel order.
LAYOUTS |= {
    "8UC1": LAYOUTS["mono8"],
    "8UC3": LAYOUTS["bgr8"],
    "8UC4": LAYOUTS["bgra8"],
    "16UC1": LAYOUTS["mono16"],
}
ENCODINGS = tuple(LAYOUTS)


def decode(message: Any, encoding: str = "") -> np.ndarray:
    """Return (height, width, 3) uint8 RGB, which may be a read-only view of the message.

    `message` is rclpy's or rosbags'. `encoding` overrides what the message says of itself.
    """
    if encoding:
        check_encoding(encoding)
    data = np.frombuffer(message.data, np.uint8)
    try:
        if hasattr(message, "format"):
            return _decode_compressed(data, message.format, encoding)
        # Drivers in MJPEG pass-through mode leave the label and the buffer's size as they were.
        if data[:3].tobytes() == JPEG and _jpeg_header(data.data):
            return _decode_compressed(data, "", "")
        return _decode_raw(data, message, encoding or message.encoding)
    except cv2.error as error:
        raise FrameError(f"OpenCV cannot decode the frame: {error.err}") from None


def check_encoding(encoding: str) -> None:
    if encoding == "32FC1":
        raise FrameError("32FC1 is a depth image. Use the camera's colour or grey topic.")
    if encoding not in LAYOUTS:
        raise FrameError(not_one_of("encoding", encoding, ENCODINGS))


def _decode_raw(data: np.ndarray, image: Any, encoding: str) -> np.ndarray:
    check_encoding(encoding)
    channels, depth, to_rgb = LAYOUTS[encoding]
    height, width, step = image.height, image.width, image.step
    _check_size(width, height)
    row = width * channels * depth
    if step < row:
        raise FrameError(f"step is {step} bytes, but a row of {width} {encoding} pixels has {row}")
    if data.size != height * step:
        raise FrameError(
            f"expected {height * step} bytes ({height} rows of {step}), but got {data.size}"
        )
    if channels == 2 and width % 2:
        raise FrameError(f"{encoding} stores pixels in pairs, but the width is {width}")
    if encoding.startswith("bayer") and min(width, height) < 3:
        raise FrameError(f"a {width}×{height} mosaic is too small to demosaic")

    pixels = data.reshape(height, step)[:, :row]
    if depth == 2:
        words = pixels.view(">u2" if image.is_bigendian else "<u2")
        pixels = _to_8_bits(np.require(words, np.uint16, ["C", "A"]))
    pixels = pixels.reshape(height, width, channels)
    return pixels if to_rgb is None else cv2.cvtColor(pixels, to_rgb)


def _decode_compressed(data: np.ndarray, label: str, encoding: str) -> np.ndarray:
    if "compresseddepth" in label.lower():
        raise FrameError(f"'{label}' is a depth image. Use the camera's colour or grey topic.")
    codec = _check_payload(data.data, label)
    # image_transport writes "<source>; <codec> compressed <what OpenCV was given>".
    exchanged = encoding.startswith("bgr") if encoding else "compressed rgb" in label
    order = cv2.IMREAD_COLOR_BGR if exchanged else cv2.IMREAD_COLOR_RGB
    pixels = cv2.imdecode(data, order | cv2.IMREAD_ANYDEPTH | cv2.IMREAD_IGNORE_ORIENTATION)
    if pixels is None:
        raise FrameError(f"the {codec} of {data.size} bytes is corrupt")
    if pixels.dtype == np.uint16:
        pixels = _to_8_bits(pixels)

    source = encoding or label.partition(";")[0].strip()
    if source.startswith("bayer") and source in LAYOUTS and "compressed bgr" not in label:
        demosaic = LAYOUTS[source].to_rgb
        assert demosaic is not None
        return cv2.cvtColor(pixels[..., 0], demosaic)
    return pixels


def _check_payload(data: memoryview, label: str) -> str:
    """Name the codec from the bytes, and refuse what OpenCV would inflate or half decode."""
    if data[:3] == JPEG:
        header = _jpeg_header(data)
        if not header or (data[-2:] != JPEG_END and JPEG_END not in bytes(data[header[2] :])):
            raise FrameError(f"the JPEG is cut short after {len(data)} bytes")
        _check_size(*header[:2])
        return "JPEG"
    if data[:8] == PNG and len(data) >= 24:
        _check_size(*struct.unpack_from(">II", data, 16))
        return "PNG"
    raise FrameError(
        f"the {len(data)} bytes labelled '{label}' are neither JPEG nor PNG. "
        "Use the camera's raw topic, or have it compress to one of those."
    )


def _jpeg_header(data: memoryview) -> tuple[int, int, int] | None:
    """Return a JPEG's width, its height and where they stand, if its segments lead there."""
    at = 2
    while at + 10 <= len(data) and data[at] == 0xFF:
        marker, length, bits, height, width, parts = struct.unpack_from(">xBHBHHB", data, at)
        if marker in JPEG_FRAME_MARKERS:
            return (width, height, at) if bits == 8 and length == 8 + 3 * parts else None
        at += 1 if marker == 0xFF else 2 + length
    return None


def _check_size(width: int, height: int) -> None:
    if not 0 < width * height <= MAX_PIXELS:
        raise FrameError(f"the frame is {width}×{height}; it must have 1 to {MAX_PIXELS:,} pixels")


def _to_8_bits(pixels: np.ndarray) -> np.ndarray:
    """Map 65535 to 255 whatever the frame holds, so that frames stay comparable."""
    return cv2.convertScaleAbs(pixels, alpha=255 / 65535)
