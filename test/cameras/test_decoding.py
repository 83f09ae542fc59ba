import os
import pickle
import struct
import subprocess
from array import array
from pathlib import Path
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sensor_msgs.msg import CompressedImage, Image

from atpil_ros.cameras.decoding import ENCODINGS, FrameError, decode

COLOUR = (200, 90, 30)
ALIASES = {"8UC1": "mono8", "8UC3": "bgr8", "8UC4": "bgra8", "16UC1": "mono16"}
ALIASES |= {"yuv422": "uyvy", "yuv422_yuy2": "yuyv"}
GREY = {"mono8", "mono16", "8UC1", "16UC1"}
SHARED = sorted(set(ENCODINGS) - {"8UC1", "8UC3", "8UC4", "16UC1", "uyvy", "yuyv", "yuv422_yuy2"})
"""What Debian's cv_bridge can turn into rgb8."""


def patch(colour=COLOUR, height=8, width=12):
    return np.full((height, width, 3), colour, np.uint8)


def noise(height=8, width=12):
    return np.random.default_rng(0).integers(0, 256, (height, width, 3), np.uint8)


def pixels_of(rgb, encoding):
    """What a camera would send, from the encodings' definitions and without OpenCV."""
    name = ALIASES.get(encoding, encoding)
    planes = dict(zip("rgb", np.moveaxis(rgb, 2, 0), strict=True))
    if name in ("uyvy", "yuyv"):
        bt601 = [[65.481, 128.553, 24.966], [-37.797, -74.203, 112], [112, -93.786, -18.214]]
        y, u, v = np.moveaxis(rgb / 255 @ np.transpose(bt601) + (16, 128, 128), 2, 0).round()
        u[:, 1::2] = v[:, ::2]
        return np.dstack((u, y) if name == "uyvy" else (y, u)).astype(np.uint8)
    order = name.rstrip("168").removeprefix("bayer_")
    if name.startswith("bayer"):
        pixels = np.empty(rgb.shape[:2], np.uint8)
        for index, colour in enumerate(order):
            site = np.s_[index // 2 :: 2, index % 2 :: 2]
            pixels[site] = planes[colour][site]
    elif order == "mono":
        pixels = planes["r"]
    else:
        pixels = np.dstack(
            [planes.get(colour, np.full(rgb.shape[:2], 7, "u1")) for colour in order]
        )
    # The low byte differs from the high one, so that a wrong byte order shows.
    return pixels * np.uint16(257) ^ 64 if name.endswith("16") else pixels


def raw(rgb, encoding, padding=0, big_endian=False, **changes):
    pixels = pixels_of(rgb, encoding)
    pixels = np.ascontiguousarray(pixels, pixels.dtype.newbyteorder(">" if big_endian else "<"))
    rows = pixels.reshape(len(rgb), -1).view(np.uint8)
    rows = np.pad(rows, ((0, 0), (0, padding)), constant_values=99)
    fields = {"height": len(rgb), "width": rgb.shape[1], "step": rows.shape[1]}
    fields |= {"encoding": encoding, "is_bigendian": int(big_endian), "data": rows.tobytes()}
    return SimpleNamespace(**fields | changes)


def packed(pixels, codec=".png"):
    return cv2.imencode(codec, pixels)[1].tobytes()


def compressed(data, label="png"):
    return CompressedImage(format=label, data=array("B", data))


def assert_close(frame, expected, tolerance=0):
    assert frame.dtype == np.uint8
    assert frame.shape == np.shape(expected)
    assert np.abs(frame.astype(int) - expected).max() <= tolerance


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("colour", [(255, 0, 0), COLOUR])
def test_a_patch_keeps_its_colour_in_every_encoding(encoding, colour):
    expected = patch(colour[0] if encoding in GREY else colour)
    tolerance = 2 if "y" in encoding.replace("bayer", "") else 0
    assert_close(decode(raw(patch(colour), encoding)), expected, tolerance)


@given(
    st.sampled_from(ENCODINGS),
    st.integers(3, 9),
    st.integers(2, 9),
    st.integers(0, 7),
    st.booleans(),
)
def test_padding_and_byte_order_change_no_pixel(encoding, height, pairs, padding, big_endian):
    scene = noise(height, 2 * pairs)
    assert_close(decode(raw(scene, encoding, padding, big_endian)), decode(raw(scene, encoding)))


@given(
    st.sampled_from(ENCODINGS),
    st.integers(0, 5),
    st.integers(0, 5),
    st.integers(0, 40),
    st.sampled_from([0, 0, 0, -1, 1]),
)
def test_any_geometry_gives_a_frame_of_the_stated_size_or_a_frame_error(
    encoding, height, width, step, surplus
):
    data = bytes(max(0, height * step + surplus))
    message = raw(patch(), encoding, height=height, width=width, step=step, data=data)
    try:
        frame = decode(message)
    except FrameError:
        return
    assert (frame.shape, surplus) == ((height, width, 3), 0)


@given(st.sampled_from([".jpg", ".png"]), st.floats(0, 1, exclude_max=True))
def test_a_compressed_frame_that_is_cut_short_is_never_half_decoded(codec, share):
    data = packed(noise(32, 32), codec)
    with pytest.raises(FrameError):
        decode(compressed(data[: int(share * (len(data) - 16))]))


def test_plain_rgb8_from_rclpy_is_not_copied():
    message = Image(**vars(raw(noise(), "rgb8")) | {"data": array("B", noise().tobytes())})
    frame = decode(message)
    assert_close(frame, noise())
    assert np.shares_memory(frame, np.frombuffer(message.data, np.uint8))


@pytest.mark.parametrize(
    ("true", "label"), [("yuyv", "yuv422"), ("rgb8", "8UC3"), ("rgb8", "bgr8")]
)
def test_an_override_mends_a_wrong_label(true, label):
    message = raw(patch(), true)
    message.encoding = label
    assert np.abs(decode(message)[0, 0] - np.array(COLOUR)).max() > 50
    assert_close(decode(message, true), patch(), 2)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"data": bytes(300)}, r"expected 288 bytes \(8 rows of 36\), but got 300"),
        ({"data": bytes(30)}, "expected 288 bytes .* got 30"),
        ({"step": 12, "data": bytes(96)}, "step is 12 bytes, but a row of 12 rgb8 pixels has 36"),
        ({"height": 0, "data": b""}, "12×0"),
        ({"height": 10**5, "width": 10**5}, "50,000,000 pixels"),
    ],
)
def test_a_frame_whose_numbers_disagree_is_refused_with_them(changes, cause):
    with pytest.raises(FrameError, match=cause):
        decode(raw(patch(), "rgb8", **changes))


@pytest.mark.parametrize(("name", "cause"), [("rbg8", "Did you mean 'rgb8'"), ("32FC1", "depth")])
def test_an_unknown_encoding_is_named_as_a_label_and_as_an_override(name, cause):
    message = raw(patch(), "rgb8")
    with pytest.raises(FrameError, match=cause):
        decode(compressed(packed(patch())), name)
    message.encoding = name
    with pytest.raises(FrameError, match=cause):
        decode(message)


def test_16_bits_scale_alike_raw_and_compressed():
    grey = np.array([[0, 128, 129, 1000, 32896, 65535]], np.uint16)
    expected = np.dstack([[[0, 0, 1, 4, 128, 255]]] * 3)
    message = raw(patch(height=1, width=6), "mono16", data=grey.astype("<u2").tobytes())
    assert_close(decode(message), expected)
    assert_close(decode(compressed(packed(grey), "mono16; png compressed ")), expected)


@pytest.mark.parametrize("label", ["rgb8", "yuyv", "mjpeg"])
def test_a_jpeg_in_a_full_size_raw_buffer_is_decoded_as_a_jpeg(label):
    scene = patch(height=48, width=64)
    message = raw(scene, "rgb8", data=packed(scene[..., ::-1], ".jpg").ljust(scene.size, b"\0"))
    message.encoding = label
    assert_close(decode(message), scene, 3)


def test_pixels_that_begin_like_a_jpeg_stay_pixels():
    pink = patch((0xFF, 0xD8, 0xFF), 200, 200)
    assert_close(decode(raw(pink, "rgb8")), pink)


@pytest.mark.parametrize("codec", [".jpg", ".png"])
@pytest.mark.parametrize(
    "label",
    ["jpeg", "jpg", "png", "", "rgb8; jpeg compressed bgr8", "bgra8; png compressed bgr8"],
)
def test_the_codec_comes_from_the_bytes_whatever_the_label(codec, label):
    assert_close(decode(compressed(packed(patch()[..., ::-1], codec), label)), patch(), 3)


def test_a_frame_compressed_with_red_and_blue_exchanged_is_put_right():
    data = packed(noise())
    assert_close(decode(compressed(data, "rgb8; png compressed rgb8")), noise())
    assert_close(decode(compressed(data), "bgr8"), noise())
    assert_close(decode(compressed(data), "rgb8"), noise()[..., ::-1])


def test_a_compressed_mosaic_is_demosaiced():
    data = packed(pixels_of(patch(), "bayer_grbg8"))
    assert_close(decode(compressed(data, "bayer_grbg8; png compressed ")), patch())
    assert_close(decode(compressed(data), "bayer_grbg8"), patch())


@pytest.mark.parametrize(
    ("label", "data", "cause"),
    [
        ("16UC1; compressedDepth png", bytes(12) + packed(patch()), "depth image"),
        ("h264", b"\0\0\0\1" + bytes(50), "'h264' are neither JPEG nor PNG"),
        ("png", packed(patch())[:16] + struct.pack(">II", 30000, 30000), "30000×30000"),
    ],
    ids=["depth", "video", "huge"],
)
def test_what_is_not_a_plain_picture_is_refused_by_name(label, data, cause):
    with pytest.raises(FrameError, match=cause):
        decode(compressed(data, label))


def test_decoding_works_where_cv_bridge_cannot_be_imported(spawn):
    code = (
        "import sys, types; sys.modules['cv_bridge'] = None\n"
        "from atpil_ros.cameras.decoding import decode\n"
        "print(decode(types.SimpleNamespace(height=1, width=1, step=3, encoding='bgr8', "
        "data=bytes([1, 2, 3]))))"
    )
    assert spawn("-c", code).communicate() == ("[[[3 2 1]]]\n", "")


def our_message(name):
    if name in SHARED:
        return raw(noise(), name)
    return SimpleNamespace(format=name, data=packed(noise(), f".{name}"))


@pytest.fixture(scope="module")
def cv_bridge():
    """Its reading of our messages, and its own messages with its reading of them."""
    # The venv's ROS libraries must not reach the system's Python.
    options = {"capture_output": True, "env": {"PATH": os.defpath}}
    python = "/usr/bin/python3"
    found = Path(python).exists()
    if not found or subprocess.run([python, "-c", "import cv_bridge"], **options).returncode:
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop("needs Debian's python3-cv-bridge and python3-sensor-msgs")
    to_read = {name: vars(our_message(name)) for name in [*SHARED, "jpg", "png"]}
    pixels = {name: pixels_of(noise(), name) for name in SHARED} | {"jpg": noise(), "png": noise()}
    to_write = {name: (each.tolist(), each.dtype.name, name) for name, each in pixels.items()}
    script = Path(__file__).with_name("cv_bridge_reference.py")
    done = subprocess.run([python, script], input=pickle.dumps((to_read, to_write)), **options)
    assert not done.returncode, done.stderr.decode()
    return pickle.loads(done.stdout)


@pytest.mark.parametrize("name", [*SHARED, "jpg", "png"])
def test_cv_bridge_agrees_on_our_messages_and_on_its_own(cv_bridge, name):
    of_ours, its_own = cv_bridge
    # It demosaics before it drops to 8 bits, and so rounds in another place.
    tolerance = int(name.startswith("bayer") and name.endswith("16"))
    assert_close(decode(our_message(name)), of_ours[name], tolerance)
    fields, expected = its_own[name]
    assert_close(decode(SimpleNamespace(**fields)), expected, tolerance)
