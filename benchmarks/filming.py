"""Writes Reacher bags as a real rig would: cameras that run at their own rate, without a break."""

import cv2
import numpy as np

from atpil_ros.bags import messages, writing
from atpil_ros.cameras.faults import degrade, deliver
from atpil_ros.footage.take import SECOND, Track
from atpil_ros.learning.grounded.play import Play
from atpil_ros.tasks import make_task

task = make_task("reacher")
PAUSE = SECOND // 5
"""The arm rests at its start for this long before each episode."""


def as_jpeg(frame, stamp):
    data = cv2.imencode(".jpg", frame[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 80])[1]
    return "image_raw/compressed", messages.compressed_image(data.tobytes(), stamp)


def as_raw(frame, stamp):
    return "image_raw", messages.image(frame, stamp)


def write_bag(path, kind, count, renderers, faults, encode, rng):
    """Write one bag with markers. Play also has arm-only joint states, and the goal on /tag."""
    actor = Play(task, count, rng) if kind == "play" else task.follow(task.expert)
    episodes = task.positions(task.roll_out(task.start(count, rng), actor)[0])
    length = PAUSE + task.duration
    clocks = {
        view: np.arange(rng.integers(SECOND // 30), count * length, SECOND // 30)
        for view in renderers
    }
    with writing.BagWriter(path) as bag:
        for number, positions in enumerate(episodes):
            start = 1_800_000_000 * SECOND + number * length + PAUSE
            entries = [
                (stamp, "/episodes", messages.header(stamp, f"{kind}/{word}"))
                for stamp, word in ((start, "start"), (start + task.duration, "end"))
            ]
            for view, renderer in renderers.items():
                times = clocks[view] - number * length - PAUSE
                times = times[(times >= -PAUSE) & (times < task.duration)]
                frames = renderer.render(Track(task.times, positions).at(times.clip(0)))
                arrived, stamps = deliver(start + times, faults, rng)
                for stamp, frame in Track.ordered(stamps, degrade(frames, faults, rng)[arrived]):
                    topic, message = encode(frame, stamp)
                    entries.append((stamp, f"/{view}/{topic}", message))
            if kind == "play":
                entries.append(
                    (start, "/tag", messages.point_stamped([*positions[0, 2:], 0], start))
                )
                entries += [
                    (
                        stamp,
                        "/joint_states",
                        messages.joint_state(task.joints[:2], angles, [], stamp),
                    )
                    for stamp, angles in Track(start + task.times, positions[:, :2])
                ]
            for stamp, topic, message in sorted(entries, key=lambda entry: entry[0]):
                bag.write(topic, stamp, message)
